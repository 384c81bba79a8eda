"""`explain`, `features` and `check`."""

import csv
import io
import re
import shutil

import pytest


def one_line(text):
    return " ".join(text.split())


def test_a_defect_is_explained_by_its_own_record(kilnsight, convert, model, records_of, tiles, tmp_path):
    image = tiles / "inspect/t111-crack.jpg"
    record = records_of(image)["t111-crack"]
    words = one_line(kilnsight("explain", model, image, "-o", tmp_path / "why.png").stdout)
    assert f"Sent to review: it looks defective, with membership {1 - record['memberships']['good']:.2f}" in words
    assert f"Its score is {record['score']:.2f}" in words
    for phrase in ("Region 1: crack", "Nearest prototypes", "standard deviations", "not probabilities"):
        assert phrase in words
    assert convert(tmp_path / "why.png", "-format", "%m %w", "info:") == "PNG 1200"


@pytest.mark.parametrize("name, phrase", [
    ("t101-good.jpg", "Accepted: its membership in good is"),
    ("t116-dark.jpg", "To be photographed again: the exposure is far from"),
    ("empty.jpg", "To be photographed again: an image could not be used"),
])
def test_other_routes_are_explained(kilnsight, model, tiles, tmp_path, name, phrase):
    (tmp_path / name).write_bytes(b"" if name == "empty.jpg" else (tiles / "inspect" / name).read_bytes())
    assert phrase in one_line(kilnsight("explain", model, tmp_path / name, "-o", tmp_path / "why.png").stdout)
    assert (tmp_path / "why.png").read_bytes().startswith(b"\x89PNG")


def test_a_rule_is_named_with_its_strength(kilnsight, model, tiles, tmp_path):
    (tmp_path / "rules.yaml").write_text("grading:\n  rules:\n    - IF class is crack THEN reject\n")
    image = tiles / "inspect/t111-crack.jpg"
    words = one_line(kilnsight("explain", model, image, "-c", tmp_path / "rules.yaml").stdout)
    assert "Rejected: the plant's rule \"IF class is crack THEN reject\" holds for region 1, with strength" in words


def test_the_region_that_decides_is_explained_before_tolerated_ones(kilnsight, model, tiles, tmp_path):
    for name in ("t113-pinhole", "t114-speck"):
        shutil.copy(tiles / f"inspect/{name}.jpg", tmp_path / f"one__{name}.jpg")
    explain = ("explain", model, tmp_path, "--set", "parts.pattern=(one)__")
    strongest = re.search(r"Region 1: (\w+)", kilnsight(*explain).stdout)[1]
    words = kilnsight(*explain, "--set", f"grading.rules=[IF class is {strongest} THEN tolerate]").stdout
    assert words.index("Region 2: ") < words.index(f"Region 1: {strongest}")


def test_the_picture_never_replaces_its_image(kilnsight, convert, model, tiles, tmp_path):
    convert(tiles / "inspect/t101-good.jpg", tmp_path / "a.png")
    before = (tmp_path / "a.png").read_bytes()
    kilnsight("explain", model, "a.png", "-o", "./a.png", cwd=tmp_path, status=2)
    assert (tmp_path / "a.png").read_bytes() == before


def test_a_model_is_explained(kilnsight, model):
    words = kilnsight("explain", model).stdout
    assert "THEN crack" in words and "THEN good" in words
    assert "best separate the classes" in words


def test_features_have_a_row_for_each_page_and_name_its_folder(kilnsight, convert, tiles, tmp_path):
    (tmp_path / "matt").mkdir()
    images = sorted((tiles / "inspect").iterdir())[:2]
    convert(*images, "-compress", "zip", tmp_path / "matt/both.tif")
    convert(images[1], tmp_path / "matt/second.png")
    (tmp_path / "matt/empty.png").touch()
    done = kilnsight("features", tmp_path, "--set", "stages.image=[glcm]")
    header, *rows = csv.reader(io.StringIO(done.stdout))
    assert header[:2] == ["file", "folder"] and all(name.startswith("glcm_") for name in header[2:])
    assert [row[0] for row in rows] == ["matt/both.tif#1", "matt/both.tif#2", "matt/second.png"]
    assert {row[1] for row in rows} == {"matt"}
    assert rows[0][2:] != rows[1][2:] == rows[2][2:]
    assert "empty.png" in done.stderr


def test_check_names_what_is_wrong(kilnsight, convert, tiles, tmp_path):
    for name in ("t101-good", "t102-good", "t103-good", "t115-blurred", "t116-dark"):
        shutil.copy(tiles / f"inspect/{name}.jpg", tmp_path)
    good = tmp_path / "t101-good.jpg"
    convert(good, "-fill", "white", "-draw", "circle 128,128 128,160", tmp_path / "glare.png")
    convert(good, "-crop", "170x256+0+0", tmp_path / "cut.png")
    originals = {file: file.read_bytes() for file in tmp_path.iterdir()}

    lines = kilnsight("check", tmp_path, "-o", tmp_path).stdout.splitlines()
    advice = {file.stem: " ".join(line for line in lines if line.startswith(file.name)) for file in originals}
    assert "part on a background" in advice["t101-good"] and advice["t101-good"].endswith("Fine.")
    assert "pure white" in advice["glare"]
    assert "out of the frame" in advice["cut"]
    assert "It is dark" in advice["t116-dark"] and "much darker than most" in advice["t116-dark"]
    assert "It looks blurred" in advice["t115-blurred"]
    for file, content in originals.items():
        assert file.read_bytes() == content
        assert (tmp_path / f"{file.name}.check.jpg").is_file()


def test_a_rule_that_does_not_act_shows_the_condition_that_failed(kilnsight, model, tiles):
    image = sorted((tiles / "train/crack").glob("*.jpg"))[0]
    rules = "grading.rules=[IF class is crack AND class is speck THEN tolerate]"
    words = one_line(kilnsight("explain", model, image, "--set", rules).stdout)
    assert "No rule acts on it." in words
    assert re.search(r"on region 1, as class is crack \((1\.00|0\.9\d)\); class is speck \(0\.0\d\)", words)
