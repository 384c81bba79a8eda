"""Writes expected.txt: inputs, and what three independent programs make of them.

Needs scikit-fuzzy (pip), and Debian's r-cran-e1071 and fuzzylite.
Each block of the file is a line "name rows columns", then the rows.
"""

import importlib
import io
import subprocess
import tempfile
from pathlib import Path
from typing import Any

numpy = importlib.import_module("numpy")
skfuzzy = importlib.import_module("skfuzzy")
Matrix = Any

FUZZIFIERS = ["1.3", "2"]

# The same terms and rules as in rules_test.cpp. An output is a conclusion's share of the strength.
RULES = {
    "length is long and contrast is high": "reject",
    "length is short and contrast is not high": "tolerate",
    "length is medium or length is long and contrast is low": "review",
    "length is medium and contrast is high": "reject",
}
CONCLUSIONS = ["reject", "tolerate", "review"]
INPUTS = """Engine: grading
InputVariable: length
  range: 0 30
  term: short Trapezoid -inf -inf 2 8
  term: medium Triangle 3 9 16
  term: long Trapezoid 10 18 inf inf
InputVariable: contrast
  range: 0 1
  term: low Gaussian 0.1 0.15
  term: high Trapezoid 0.2 0.6 0.9 1.2
"""
OUTPUT = """OutputVariable: {name}
  range: 0 1
  aggregation: none
  defuzzifier: WeightedAverage TakagiSugeno
  default: 0
  term: no Constant 0
  term: yes Constant 1
"""


def run(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def by_e1071(samples: Matrix, centres: Matrix, m: str, folder: Path) -> tuple[Matrix, Matrix]:
    numpy.savetxt(folder / "samples", samples)
    numpy.savetxt(folder / "centres", centres)
    script = """
        args <- commandArgs(TRUE)
        load <- function(name) as.matrix(read.table(file.path(args[1], name)))
        fit <- e1071::cmeans(load("samples"), load("centres"), iter.max = 1000, m = as.numeric(args[2]),
                             control = list(reltol = 1e-16))
        write.table(rbind(fit$centers, fit$membership), row.names = FALSE, col.names = FALSE)
    """
    (folder / "fit.R").write_text(script)
    rows = run("Rscript", str(folder / "fit.R"), str(folder), m).splitlines()
    return numpy.loadtxt(rows[: len(centres)]), numpy.loadtxt(rows[len(centres):])


def by_fuzzylite(inputs: Matrix, conjunction: str, folder: Path) -> Matrix:
    engine = INPUTS + "".join(OUTPUT.format(name=name) for name in CONCLUSIONS)
    engine += f"RuleBlock: rules\n  conjunction: {conjunction}\n  disjunction: Maximum\n  activation: General\n"
    for conditions, conclusion in RULES.items():
        votes = " and ".join(f"{name} is {'yes' if name == conclusion else 'no'}" for name in CONCLUSIONS)
        engine += f"  rule: if {conditions} then {votes}\n"
    (folder / "engine.fll").write_text(engine)
    numpy.savetxt(folder / "inputs.fld", inputs, fmt="%.3f")
    table = run("fuzzylite", "-i", str(folder / "engine.fll"), "-if", "fll", "-of", "fld", "-decimals", "9",
                "-d", str(folder / "inputs.fld"), "-dheader", "false", "-dinputs", "false")
    return numpy.loadtxt(io.StringIO(table))


def expected(folder: Path) -> dict[str, Matrix]:
    random = numpy.random.default_rng(1)
    means = numpy.array([[0, 0, 0], [3, 1, 0], [0, 4, 2]])
    samples = (numpy.repeat(means, 12, axis=0) + random.normal(size=(36, 3))).round(3)
    memberships = random.dirichlet(numpy.ones(3), size=len(samples)).round(3)
    memberships[:, -1] = (1 - memberships[:, :-1].sum(axis=1)).clip(0)
    centres = samples[[0, 12, 24]] + 0.25
    blocks = {"samples": samples, "first_memberships": memberships, "first_centres": centres}

    for m in FUZZIFIERS:
        # Five steps, so that the path is compared and not only its end.
        found, degrees, *_, coefficient = skfuzzy.cmeans(samples.T, 3, float(m), 0, 5, init=memberships.T.copy())
        blocks[f"skfuzzy_centres_{m}"] = found
        blocks[f"skfuzzy_memberships_{m}"] = degrees.T
        blocks[f"skfuzzy_partition_coefficient_{m}"] = numpy.array([[coefficient]])
        blocks[f"e1071_centres_{m}"], blocks[f"e1071_memberships_{m}"] = by_e1071(samples, centres, m, folder)

    inputs = (random.random((30, 2)) * [24, 1]).round(3)
    blocks["rule_inputs"] = inputs
    blocks["fuzzylite_min"] = by_fuzzylite(inputs, "Minimum", folder)
    blocks["fuzzylite_product"] = by_fuzzylite(inputs, "AlgebraicProduct", folder)
    return blocks


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Path(__file__).with_name("expected.txt").open("w") as out:
        for name, matrix in expected(Path(folder)).items():
            print(name, *matrix.shape, file=out)
            numpy.savetxt(out, matrix, fmt="%.9g")


if __name__ == "__main__":
    main()
