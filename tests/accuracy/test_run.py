"""The run as a whole, with a mock of the program and of one image set."""

import json
import subprocess
import sys
from pathlib import Path

from cross_validation import splits
from image_sets import HERE, SET_NAMES, Image, read_selection
from pages import PAGES, rewritten
from rows import Row, read_rows

# An "image" holds its own class, and a "model" its seed. With a seed in BLIND_SEEDS, every part is accepted.
MOCK_PROGRAM = """
import json, pathlib, sys
if sys.argv[1] == "train":
    pathlib.Path(sys.argv[4]).write_text(sys.argv[-1].rpartition("=")[2])
else:
    blind = int(pathlib.Path(sys.argv[2]).read_text()) in BLIND_SEEDS
    for file in pathlib.Path(sys.argv[3]).iterdir():
        score = int(file.read_text() != "good")
        route = "review" if score and not blind else "accept"
        print(json.dumps({"part": file.stem, "score": score, "route": route, "reason": "", "class": ""}))
"""


def mock_up(folder: Path, blind_seeds: list[int]) -> None:
    for number, entry in enumerate(read_selection("kolektor").entries):
        label = "good" if number % 4 else "crack"
        (folder / "kolektor" / label).mkdir(parents=True, exist_ok=True)
        (folder / "kolektor" / label / f"{entry.stem}.jpg").write_text(label)
    (folder / "program").write_text(f"#!{sys.executable}\nBLIND_SEEDS = {blind_seeds}{MOCK_PROGRAM}")
    (folder / "program").chmod(0o755)


def run(folder: Path, *options: str | Path) -> tuple[int, str]:
    done = subprocess.run([HERE / "run", "kolektor-good", "--exe", folder / "program", "--data", folder, *options],
                          capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()[0]


def test_a_missed_limit_fails_the_run(tmp_path: Path) -> None:
    mock_up(tmp_path, blind_seeds=[2])
    assert run(tmp_path, "--seeds", "1") == (0, "kolektor-good, seeds 1: ok")
    assert run(tmp_path, "--seeds", "2") == (1, "kolektor-good, seeds 2: MISSED escapes")


def test_a_quick_run_adds_seeds_only_after_a_miss(tmp_path: Path) -> None:
    mock_up(tmp_path, blind_seeds=[2, 3])
    assert run(tmp_path, "--quick") == (0, "kolektor-good, seeds 1: ok")
    assert run(tmp_path, "--quick", "--seeds", "2", "3") == (1, "kolektor-good, seeds 2 3: MISSED escapes")


def test_a_missing_set_is_skipped_but_a_missing_image_fails(tmp_path: Path) -> None:
    status, line = run(tmp_path)
    assert status == 0 and "skipped" in line
    mock_up(tmp_path, blind_seeds=[])
    next(tmp_path.glob("kolektor/crack/*")).unlink()
    status, line = run(tmp_path)
    assert status == 1 and "lacks 1 of its images" in line


def test_kept_records_lead_back_to_their_images(tmp_path: Path) -> None:
    mock_up(tmp_path, blind_seeds=[])
    run(tmp_path, "--seeds", "1", "--keep", tmp_path / "kept")
    files = tmp_path.glob("kept/kolektor-good/seed-1/fold-*/records.jsonl")
    records = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    assert len(records) == 145
    assert all(record["sources"][0].startswith("crack/") == (record["route"] == "review") for record in records)


def test_limits_judge_the_mean() -> None:
    row = Row("main", "row", "set", "good", at_least={"good_accepted": 0.4}, at_most={"escapes": 0.2})

    def missed(*runs: tuple[float, float, int]) -> list[str]:
        figures = [dict(zip(("good_accepted", "escapes", "damaged_frames"), values)) for values in runs]
        return [limit.figure for limit in row.missed(figures)]

    assert missed((0.1, 0.1, 0), (0.7, 0.3, 0)) == []
    assert missed((0.1, 0.1, 0), (0.69, 0.3, 0)) == ["good_accepted"]
    assert missed((0.1, 0.1, 0), (0.7, 0.31, 0)) == ["escapes"]
    assert missed((1, 0, 0), (1, 0, 1)) == ["damaged_frames"]
    assert row.missed([{}]) == row.limits()


def test_no_part_lies_in_two_folds() -> None:
    for name in SET_NAMES:
        entries = read_selection(name).entries
        assert len({(entry.part, entry.fold) for entry in entries}) == len({entry.part for entry in entries}), name


def test_a_class_is_left_out_with_every_shot_of_its_parts() -> None:
    crack, same_part, chip = (Image(Path(), None, label, part, "0")
                              for label, part in [("crack", "a"), ("good", "a"), ("chip", "b")])
    [split] = splits(Row("left-out", "row", "set", "annotations", leave_out="crack"), [crack, same_part, chip])
    assert (split.training, split.inspected) == ([chip], [crack])


def test_writing_keeps_prose_and_the_figures_of_rows_not_run() -> None:
    top = "Text.\n\n<!-- tests/accuracy/run --write main -->\n\n| row | why | seeds | escapes |\n|---|---|---|---|\n"
    rows = [Row("main", name, "set", "good", at_most={"escapes": 0.05}) for name in "ab"]
    page = top + "| `a` | One. | 1 | 9.0% |\n| `b` | Two. | 1 | 4.0%<br>≤ 9% |\n\nMore.\n"
    assert rewritten(page, rows, {"a": {1: {"escapes": 0.01}, 2: {"escapes": 0.04}}}) == (
        top + "| `a` | One. | 1 2 | 2.5% (1.0–4.0)<br>≤ 5% |\n| `b` | Two. | 1 | 4.0%<br>≤ 5% |\n\nMore.\n")


def test_the_docs_show_every_row_with_its_limits() -> None:
    text, rows = "".join(page.read_text() for page in PAGES), read_rows()
    assert all(f"| `{row.name}` |" in text for row in rows)
    assert rewritten(text, rows, {}) == text, "run any row with --write"


def test_json_gives_the_figures_of_a_row_that_misses_its_limits(tmp_path: Path) -> None:
    mock_up(tmp_path, blind_seeds=[2])
    status, line = run(tmp_path, "--json", "--seeds", "1", "2")
    assert status == 0
    assert [figures["escapes"] for figures in json.loads(line)["kolektor-good"].values()] == [0, 1]
