"""Installing, packaging, and building an outside project against the libraries."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


def output_of(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(program, tmp_path_factory):
    """An installation that has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    output_of("cmake", "--install", program.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="module")
def trial(prefix, tmp_path_factory):
    """The folder of a first try, with a model that the installed program trained."""
    folder = tmp_path_factory.mktemp("trial")
    output_of(prefix / "bin/kilnsight", "init", ".", cwd=folder)
    output_of(prefix / "bin/kilnsight", "train", "train", "-c", "recipe.yaml", "-o", "tiles.ksm", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def packages(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    output_of("cpack", "--config", program.parent / "CPackConfig.cmake", "-B", folder)
    return {file.name.split("_")[0]: file for file in folder.glob("*.deb")}


def dependencies_of(package):
    return {entry.split()[0] for entry in re.split(r"[,|]", output_of("dpkg-deb", "--field", package, "Depends"))}


def check_example(folder, trial, *options):
    shutil.copytree(CHECKOUT / "samples/library", folder / "source")
    output_of("cmake", "-S", folder / "source", "-B", folder / "build", *options)
    output_of("cmake", "--build", folder / "build", "--parallel", os.cpu_count())
    for shows, verdict in (("crack", "review defect\n"), ("dark", "resample ")):
        image = next(trial.glob(f"inspect/*-{shows}.jpg"))
        assert output_of(folder / "build/inspect_mat", trial / "tiles.ksm", image).startswith(verdict)


def test_the_installed_program_routes_its_samples(prefix, trial):
    lines = output_of(prefix / "bin/kilnsight", "inspect", "tiles.ksm", "inspect", "--format", "jsonl", cwd=trial)
    records = [json.loads(line) for line in lines.splitlines()]
    accepted = [record["part"] for record in records if record["route"] == "accept"]
    assert len(accepted) >= 7 and all(part.endswith("-good") for part in accepted)
    assert not any(record["provisional"] for record in records)


def test_nothing_installed_refers_to_the_checkout(prefix):
    for file in prefix.glob("lib*/**/*.cmake"):
        assert str(CHECKOUT) not in file.read_text(), file
    assert str(CHECKOUT) not in output_of("ldd", prefix / "bin/kilnsight")


def test_the_man_page_describes_every_command(prefix):
    shown = subprocess.run(["man", "--warnings", "--local-file", prefix / "share/man/man1/kilnsight.1.gz"],
                           capture_output=True, text=True, check=True, env={**os.environ, "MANWIDTH": "200"})
    assert shown.stderr == ""
    commands = re.findall(r"^  ([a-z]+) ", output_of(prefix / "bin/kilnsight", "--help"), re.MULTILINE)
    assert "train" in commands
    for command in commands:
        assert f"kilnsight {command}\n" in shown.stdout
    assert "--files-from" in shown.stdout


@pytest.mark.parametrize("line, offers", [
    ("ins", ["inspect"]),
    ("-j 2 table cl", ["cluster", "classify"]),
    ("inspect m.ksm --rep", ["--report", "--report-parts"]),
    ("inspect m.ksm --format ", ["table", "csv", "jsonl"]),
    ("table cluster --format j", ["json"]),
    ("train train ", []),
])
def test_bash_completes_commands_options_and_choices(prefix, line, offers):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _kilnsight "$1"; echo "${COMPREPLY[@]}"'
    completion = prefix / "share/bash-completion/completions/kilnsight"
    assert output_of("bash", "-c", script, completion, prefix / "bin/kilnsight", *line.split(" ")).split() == offers


def test_the_program_loads_few_libraries(prefix):
    loaded = output_of("ldd", prefix / "bin/kilnsight").splitlines()
    assert len(loaded) <= 75 and not any("opencv" in line or "libGL" in line for line in loaded)


def test_the_program_package_depends_on_every_library_it_links(packages, tmp_path):
    output_of("dpkg-deb", "--extract", packages["kilnsight"], tmp_path)
    assert (tmp_path / "usr/share/man/man1/kilnsight.1.gz").is_file()
    assert "kilnsight serve" in (tmp_path / "usr/lib/systemd/system/kilnsight.service").read_text()
    libraries = re.findall(r"NEEDED\s+(\S+)", output_of("objdump", "-p", tmp_path / "usr/bin/kilnsight"))
    assert libraries
    dependencies = dependencies_of(packages["kilnsight"])
    owners = output_of("dpkg-query", "--search", *(f"*/{library}" for library in libraries)).splitlines()
    for library in libraries:
        names = {line.split(":")[0] for line in owners if line.endswith(library)}
        # A dependency may name what a package provides, as for spdlog.
        provided = output_of("dpkg-query", "--show", "--showformat=${Provides},", *names)
        assert dependencies & (names | set(re.split(r"[,\s]+", provided))), library


def test_the_library_package_leaves_out_the_station(packages):
    contents = output_of("dpkg-deb", "--contents", packages["libkilnsight-dev"])
    assert "usr/include/kilnsight/pipeline/inspector.hpp" in contents and "kilnsight-config.cmake" in contents
    dependencies = dependencies_of(packages["libkilnsight-dev"])
    assert "libopencv-core-dev" in dependencies
    assert not re.search("civetweb|modbus|mosquitto|sqlite", " ".join(dependencies) + contents)


def test_find_package(prefix, trial, tmp_path):
    check_example(tmp_path, trial, f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.skipif(not os.environ.get("KILNSIGHT_TEST_FETCH"), reason="compiles the libraries: KILNSIGHT_TEST_FETCH=1")
def test_fetch_content_needs_only_the_libraries_dependencies(trial, tmp_path):
    check_example(tmp_path, trial, f"-DKILNSIGHT_URL={CHECKOUT.as_uri()}")
    looked_for = (tmp_path / "build/CMakeCache.txt").read_text().lower()
    assert not re.search("civetweb|modbus|mosquitto|sqlite|cli11", looked_for)
