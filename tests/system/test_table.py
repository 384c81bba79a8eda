"""`kilnsight table`, as a user runs it."""

import csv
import io
import json
import math
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
FIRING = CHECKOUT / "samples/tables/firing.csv"


@pytest.fixture
def table(kilnsight):
    return lambda *arguments: json.loads(kilnsight("table", *arguments, "--format", "json").stdout)


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


def accuracy(result):
    return 1 - sum(band["wrong"] for band in result["bands"]) / sum(band["labelled"] for band in result["bands"])


@pytest.mark.parametrize("method", ["fcm", "afc", "pcm"])
@pytest.mark.parametrize("scaling", ["zscore", "minmax"])
def test_auto_finds_the_three_firings_in_their_own_units(table, method, scaling):
    result = table("cluster", FIRING, "--clusters", "auto", "--ignore", "humidity", "--method", method,
                   "--normalize", scaling)
    assert result["features"] == ["peak", "soak", "shrinkage"]
    assert sorted(centre[0] for centre in result["centres"]) == pytest.approx([1150, 1185, 1222], abs=8)
    assert result["rows"][0]["tile"] == "t001"


def test_the_json_figures_follow_from_one_another(table, write):
    data = write("line.csv", "x\n0\n1\n5\n9\n10\n")
    result = table("cluster", data, "--centres", write("start.csv", "x\n8\n2\n"), "--normalize", "none")
    (high,), (low,) = result["centres"]
    degrees = result["memberships"]
    objective = sum(u[0] ** 2 * (x - high) ** 2 + u[1] ** 2 * (x - low) ** 2 for x, u in zip([0, 1, 5, 9, 10], degrees))
    assert high > low
    assert result["objective"] == pytest.approx(objective)
    assert result["partition_coefficient"] == pytest.approx(sum(math.hypot(*u) ** 2 for u in degrees) / 5)
    assert result["xie_beni"] == pytest.approx(objective / (5 * (high - low) ** 2))


def test_an_outlier_is_listed(table, write):
    data = write("odd.csv", FIRING.read_text() + "odd,1150,60,7.9,45,\n")
    assert table("cluster", data, "--clusters", 3)["outliers"][0] == 121


def test_names_stay_text_in_csv_and_plot(kilnsight, write, tmp_path):
    data = write("names.csv", "tile,<b>&,y\n=1+1,0,0\nb,0,1\nc,9,9\nd,9,8\n")
    output = kilnsight("table", "cluster", data, "--format", "csv", "--plot", tmp_path / "plot.svg").stdout
    assert next(csv.DictReader(io.StringIO(output)))["tile"] == "'=1+1"
    assert "<b>&" in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()


def test_merged_centres_get_a_warning(kilnsight, write, tmp_path):
    data = write("same.csv", "a,b,c\n" + "1,2,3\n" * 9)
    done = kilnsight("table", "cluster", data, "--clusters", 2, "--plot", tmp_path / "plot.svg")
    assert "centres 1 and 2 have merged" in done.stderr
    assert "nan" not in done.stdout + (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize("arguments, words", [
    (["cluster", "--clusters", 121], "121 clusters were asked of 120 samples"),
    (["cluster", "--fuzzifier", 1], "must be above 1"),
    (["cluster", "--clusters", "many"], "neither a positive number nor auto"),
    (["cluster", "--features", "peek"], "the nearest is 'peak'"),
    (["rank", "--label", "grade"], "--label"),
    (["classify", "--graded"], "--method neighbours"),
    (["classify", "--method", "patterns", "--degrees"], "row 2, column 2 ('peak'): a degree must lie from 0 to 1"),
])
def test_bad_arguments_are_named(kilnsight, arguments, words):
    assert words in kilnsight("table", *arguments, FIRING, status=2).stderr


def test_no_output_replaces_the_table(kilnsight, write):
    data = write("firing.csv", FIRING.read_text())
    kilnsight("table", "cluster", data, "--plot", data, status=2)
    kilnsight("table", "rules", data, "--save", data, status=2)
    assert data.read_text() == FIRING.read_text()


@pytest.mark.parametrize("options", [
    "", "--fuzzify", "--clustering afc --start random", "--prototypes auto --fuzzifier auto --restarts 1",
    "--method neighbours", "--method neighbours --graded", "--method patterns",
    "--method patterns --closeness euclidean",
])
def test_each_classifier_learns_the_firings(table, options):
    assert accuracy(table("classify", FIRING, *options.split())) > 0.9


def test_rows_of_a_group_are_held_out_together(table, write):
    """Each part is there twice, and its neighbours are of the other class: only its twin gives it away."""
    data = write("twins.csv", "part,x,class\n" + "".join(f"p{n},{n},{'ab'[n % 2]}\n" * 2 for n in range(40)))
    options = ["classify", data, "--method", "neighbours", "--neighbours", 1]
    assert accuracy(table(*options)) > 0.6
    assert accuracy(table(*options, "--group", "part")) < 0.2


def test_new_rows_get_a_class_by_either_way(table, write):
    new = write("new.csv", "humidity,shrinkage,soak,peak\n45,6.1,31,1150\n")
    added = write("added.csv", FIRING.read_text() + "new,1150,31,6.1,45,\n")
    apart = table("classify", new, "--train", FIRING)["rows"][0]
    assert (apart["verdict"], apart["band"]) == ("underfired", "automatic")
    assert table("classify", added)["rows"][-1]["membership_underfired"] == apart["membership_underfired"]


def test_graded_labels_are_weighed_by_distance(table, write):
    training = write("graded.csv", "x,pale,dark\n0,0.9,0.1\n3,0.4,0.6\n")
    result = table("classify", write("new.csv", "x\n1\n"), "--train", training, "--method", "neighbours",
                   "--grades", "pale,dark")
    assert result["memberships"] == [pytest.approx([0.8, 0.2])]


def test_a_rule_that_barely_fires_gives_no_class(table, write):
    rules = write("rules.yaml", "terms: {x: {big: {trapezoid: [0, 10, .inf, .inf]}}}\nrules: [IF x is big THEN hot]\n")
    rows = table("classify", write("x.csv", "x\n9\n1\n-5\n"), "--rules", rules)["rows"]
    assert [row["verdict"] for row in rows] == ["hot", None, None]
    assert rows[0]["reason"] == "rule 1 gives hot at 0.90: x 9 is big (0.90)"


def test_extracted_rules_can_be_saved_and_used(table, tmp_path):
    result = table("rules", FIRING, "--save", tmp_path / "rules.yaml")
    assert len(result["rules"]) == 6 and result["agreement"] > 0.85
    assert accuracy(table("classify", FIRING, "--rules", tmp_path / "rules.yaml")) > 0.85


@pytest.mark.parametrize("measure", ["index", "entropy", "pi"])
def test_humidity_ranks_last(table, measure):
    last = table("rank", FIRING, "--measure", measure)["features"][-1]
    assert last["feature"] == "humidity" and last["score"] < 0.1


@pytest.mark.parametrize("page", ["fuzzy-methods.md", "tables.md"])
def test_the_manual_s_examples_run(kilnsight, tmp_path, page):
    (tmp_path / "samples").symlink_to(CHECKOUT / "samples")
    commands = re.findall(r"^kilnsight (table .*samples/.*)$", (CHECKOUT / "docs" / page).read_text(), re.MULTILINE)
    assert commands
    for command in commands:
        assert kilnsight(*shlex.split(command), cwd=tmp_path).stdout
