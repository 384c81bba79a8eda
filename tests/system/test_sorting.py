"""A generated printed product, sorted by grade, shade and calibre."""

import csv
import io
import json
import shutil

import pytest


@pytest.fixture
def judged(kilnsight):
    """Records by what the file's name says that the tile shows."""

    def inspect(model, *arguments):
        records = {}
        for line in kilnsight("inspect", model, *arguments, "--format", "jsonl").stdout.splitlines():
            records.setdefault(json.loads(line)["part"].partition("-")[2], []).append(json.loads(line))
        return records

    return inspect


def verdicts(records):
    return {(record["route"], record["grade"] or record["reason"]) for record in records}


def test_every_kind_of_tile_gets_its_verdict(judged, printed):
    assert "The print has 4 faces, learned from 8 tiles each" in (printed / "summary.txt").read_text()
    records = judged(printed / "model.ksm", printed / "inspect")
    assert {kind: verdicts(some) for kind, some in records.items()} == {
        "good": {("accept", "first")}, "warm": {("accept", "first")}, "smaller": {("accept", "first")},
        "pinhole": {("accept", "second"), ("review", "defect")}, "pinholes": {("reject", "scrap")},
        "crack": {("reject", "scrap")}, "nozzle": {("review", "defect")}, "gap": {("review", "defect")},
        "shifted": {("review", "defect")}, "foreign": {("review", "unfamiliar")}, "between": {("review", "shade")},
        "small": {("review", "size")}}
    assert records["foreign"][0]["face"] is None and records["foreign"][0]["regions"] == []
    assert records["good"][0]["face"] != records["good"][1]["face"]
    assert (records["good"][0]["shade"]["class"], records["warm"][0]["shade"]["class"]) == ("A", "B")


def test_the_recipe_sets_nominal_size_and_limits(judged, printed):
    def reasons(*settings):
        options = [f"--set={text}" for text in ("size.calibres={}", *settings)]
        records = judged(printed / "model.ksm", *printed.glob("inspect/*-smaller.jpg"), *options)
        return records["smaller"][0]["reason"]

    assert reasons() == "size"
    assert reasons("size.nominal=201") == "good"
    assert reasons("size.nominal=203") == "size"
    assert reasons("size.nominal=203", "checks.size=[-0.02, 0.02]") == "good"
    assert reasons("checks.size=off", "checks.shade=[auto, 0.01]") == "shade"


def test_the_box_reaches_the_table_the_csv_the_folders_and_the_report(kilnsight, printed, browser, tmp_path):
    inspect = ("inspect", printed / "model.ksm", printed / "inspect")
    assert "grade first, shade B, calibre 02" in kilnsight(*inspect, "--sort", tmp_path, "--report", tmp_path).stdout
    assert [file.name[5:] for file in (tmp_path / "accept/grade-first_shade-B_calibre-02").iterdir()] == ["warm.jpg"]
    rows = csv.DictReader(io.StringIO(kilnsight(*inspect, "--format", "csv").stdout))
    warm = next(row for row in rows if "warm" in row["part"])
    assert (warm["grade"], warm["shade"], warm["calibre"]) == ("first", "B", "02")
    assert 202 < float(warm["side_top"]) < 203

    browser.get((tmp_path / "index.html").as_uri())
    faces_shown = "return [...document.querySelectorAll('.face img')].filter(i => i.naturalWidth).length"
    assert browser.execute_script(faces_shown) == 14
    again = kilnsight(*inspect, "--sort", tmp_path, "--set", "size.calibres={}")
    assert "calibre-02/p051-warm.jpg is left from an earlier run" in again.stderr


def under_another_lamp(convert, image, target, gains=(0.8, 0.85, 0.97)):
    convert(image, "-color-matrix", "{} 0 0 0 {} 0 0 0 {}".format(*gains), target)
    return target


def test_a_kept_tile_restores_a_model_after_a_change_of_lamp(kilnsight, judged, convert, printed, tmp_path):
    kept, model = printed / "train/shades/A/p001.jpg", printed / "model.ksm"
    tiles = [under_another_lamp(convert, image, tmp_path / f"{image.stem}.png")
             for kind in ("good", "warm", "gap") for image in printed.glob(f"inspect/*-{kind}.jpg")]
    assert all(verdicts(some) == {("review", "shade")} for some in judged(model, *tiles).values())

    now = under_another_lamp(convert, kept, tmp_path / "now.png")
    kilnsight("relight", model, kept, now, "-o", tmp_path / "new.ksm")
    records = judged(tmp_path / "new.ksm", *tiles)
    assert verdicts(records["good"] + records["warm"]) == {("accept", "first")}
    assert records["warm"][0]["shade"]["class"] == "B" and verdicts(records["gap"]) == {("review", "defect")}
    other = kilnsight("relight", model, kept, kept.with_name("p002.jpg"), "-o", tmp_path / "other.ksm", status=2)
    assert "p002.jpg: it does not show the same face" in other.stderr


def test_a_white_patch_cancels_drift_while_shades_are_found(kilnsight, judged, convert, printed, tmp_path):
    def with_patch(image, target, colour="gray(220)"):
        target.parent.mkdir(parents=True, exist_ok=True)
        convert(image, "-background", "gray(25)", "-extent", "360x320", "-fill", colour,
                "-draw", "rectangle 335,150 350,165", target)
        return target

    for image in printed.glob("train/shades/*/*.jpg"):
        with_patch(image, tmp_path / "train/good" / f"{image.stem}.png")
    model = tmp_path / "patched.ksm"
    summary = kilnsight("train", tmp_path / "train", "-o", model, "--set", "capture.white_patch=[337, 152, 12, 12]",
                        "--set", "shades.find=auto").stdout
    assert "The shades are A, B. 32 of 32" in summary

    warm = next(printed.glob("inspect/*-warm.jpg"))
    with_patch(warm, tmp_path / "new/2-covered.png", "gray(90)")
    under_another_lamp(convert, with_patch(warm, tmp_path / "warm.png"), tmp_path / "new/1-drifted.png")
    records = judged(model, tmp_path / "new")
    assert (records["drifted"][0]["route"], records["drifted"][0]["shade"]["class"]) == ("accept", "B")
    assert records["covered"][0]["reason"] == "exposure" and "white patch" in records["covered"][0]["detail"]


def test_a_white_patch_on_the_part_is_refused(kilnsight, printed, tmp_path):
    done = kilnsight("train", printed / "train", "-o", tmp_path / "m.ksm", "--set",
                     "capture.white_patch=[20, 40, 30, 30]", status=2)
    assert "capture.white_patch lies on the part" in done.stderr


def test_the_summary_tells_graded_defects_from_wrong_labels(printed):
    summary = (printed / "summary.txt").read_text()
    assert "of the escapes on purpose" in summary and "but looks good" not in summary


def test_a_check_that_stops_good_parts_is_the_first_advice(kilnsight, printed, tmp_path):
    summary = kilnsight("train", printed / "train", "-o", tmp_path / "m.ksm", "--set", "size.nominal=[600, 300]").stdout
    assert "Look at the recipe and the photographs: checks stop 32 of the 32 good ones" in summary
    assert "32 by checks.size" in summary and "and 7 more" in summary


def test_a_shade_needs_its_own_folder_and_three_parts(kilnsight, printed, tmp_path):
    shutil.copytree(printed / "train/shades/A", tmp_path / "shades/A")
    shutil.copy(printed / "train/shades/B/p017.jpg", tmp_path / "shades")
    refusal = kilnsight("train", tmp_path, "-o", tmp_path / "m", status=2).stderr
    assert "p017.jpg: it is in no folder of a shade" in refusal
    (tmp_path / "shades/B").mkdir()
    shutil.move(tmp_path / "shades/p017.jpg", tmp_path / "shades/B")
    assert "shade 'B' has only 1 part" in kilnsight("train", tmp_path, "-o", tmp_path / "m", status=2).stderr
