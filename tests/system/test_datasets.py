"""Data sets as labelling tools save them, and what `check` says of them."""

import json
import re
import shutil

import pytest

SIDE = 256
# For each cracked tile, its marks as class, x, y, width and height.
MARKS = [[("crack", 40 + 9 * k, 60, 50, 31), ("<b>pit", 150, 170 - 7 * k, 13, 12)] for k in range(3)]
CLASSES = ["crack", "<b>pit"]


def write_labelme(folder, names):
    for name, marks in zip(names, MARKS):
        shapes = [{"label": label, "shape_type": "rectangle", "points": [[x, y], [x + w, y + h]]}
                  for label, x, y, w, h in marks]
        (folder / f"crack/{name}.json").write_text(json.dumps({"imagePath": f"{name}.jpg", "shapes": shapes}))


def write_voc(folder, names):
    for name, marks in zip(names, MARKS):
        objects = "".join(f"<object><name><![CDATA[{label}]]></name><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
                          f"<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>" for label, x, y, w, h in marks)
        (folder / f"crack/{name}.xml").write_text(f"<annotation>{objects}</annotation>")


def write_coco(folder, names):
    (folder / "instances.json").write_text(json.dumps({
        "categories": [{"id": k, "name": label} for k, label in enumerate(CLASSES)],
        "images": [{"id": k, "file_name": f"crack/{name}.jpg"} for k, name in enumerate(names)],
        "annotations": [{"image_id": k, "category_id": CLASSES.index(label), "bbox": box}
                        for k, marks in enumerate(MARKS) for label, *box in marks]}))


def write_yolo(folder, names):
    (folder / "classes.txt").write_text("\n".join(CLASSES))
    for name, marks in zip(names, MARKS):
        (folder / f"crack/{name}.txt").write_text("".join(
            f"{CLASSES.index(label)} {(x + w / 2) / SIDE:.6f} {(y + h / 2) / SIDE:.6f} {w / SIDE:.6f} {h / SIDE:.6f}\n"
            for label, x, y, w, h in marks))


@pytest.fixture
def labelled(tiles, tmp_path):
    """Makes a set of ten good tiles and three cracked ones, with MARKS in the form that `write` gives them."""

    def make(write):
        folder = tmp_path / write.__name__
        for label, count in ("good", 10), ("crack", len(MARKS)):
            (folder / label).mkdir(parents=True)
            for image in sorted((tiles / "train" / label).iterdir())[:count]:
                shutil.copy(image, folder / label)
        write(folder, sorted(image.stem for image in (folder / "crack").iterdir()))
        return folder

    return make


def counts_in(output):
    return {name: list(map(int, numbers.split())) for name, numbers in re.findall(r"(?m)^(\S+)((?: +\d+){4})$", output)}


def test_the_same_marks_give_the_same_model_from_every_form(kilnsight, labelled, tmp_path):
    models = set()
    for write in write_labelme, write_voc, write_coco, write_yolo:
        summary = kilnsight("train", labelled(write), "-o", tmp_path / "m", "--set", "stages.cell=[bandpass]").stdout
        assert "<b>pit" in summary
        models.add((tmp_path / "m").read_bytes())
    assert len(models) == 1


def test_check_counts_what_training_will_see_and_draws_the_marks(kilnsight, labelled, browser, tmp_path):
    folder = labelled(write_coco)
    shutil.copy(min((folder / "good").iterdir()), folder / "good/again.jpg")
    output = kilnsight("check", folder, "-o", tmp_path / "out").stdout
    assert counts_in(output) == {"good": [11, 10, 0, 0], "<b>pit": [3, 3, 3, 3], "crack": [3, 3, 3, 3],
                                 "all": [14, 13, 3, 6]}

    browser.get((tmp_path / "out/index.html").as_uri())
    assert "look like shots of one part" in browser.find_element("css selector", ".caution").text
    cards = browser.find_elements("css selector", ".examples > figure")
    assert len(cards) == 14 and "<b>pit" in cards[0].text
    # The middle of the first crack's top edge has the second class's colour.
    red, _, blue, _ = browser.execute_script("""
        const picture = arguments[0].querySelector('img'), scale = picture.naturalWidth / 256;
        const canvas = new OffscreenCanvas(picture.naturalWidth, picture.naturalHeight).getContext('2d');
        canvas.drawImage(picture, 0, 0);
        return [...canvas.getImageData(65 * scale, 60 * scale, 1, 1).data];""", cards[0])
    assert blue > red + 80


def test_check_counts_the_pieces_of_masks(kilnsight, convert, labelled):
    def write_masks(folder, names):
        convert("-size", "256x256", "xc:white", "-draw", "rectangle 9,9 20,20 rectangle 50,50 60,90",
                folder / f"crack/{names[0]}_mask.png")

    assert counts_in(kilnsight("check", labelled(write_masks)).stdout)["crack"] == [3, 3, 1, 2]


def test_check_goes_through_the_photographs_before_it_stops_at_a_bad_label(kilnsight, labelled):
    folder = labelled(write_coco)
    (folder / "instances.json").write_text('{"images": [')
    done = kilnsight("check", folder, status=2)
    assert done.stdout.count("256x256") == 13
    assert "instances.json: not valid JSON" in done.stderr


def test_check_recognises_a_raw_bayer_frame(kilnsight, convert, tiles, tmp_path):
    gains = {"rggb": (0.8, 1, 1, 0.6), "gbrg": (1, 0.7, 0.7, 1), "interlaced": (1, 1, 0.8, 0.8), "grey": (1, 1, 1, 1)}
    for name, block in gains.items():
        (tmp_path / "block").write_text("P2 2 2 100 " + " ".join(str(round(100 * gain)) for gain in block) + "\n")
        convert(tiles / "inspect/t101-good.jpg", "-colorspace", "gray", "(", "-size", "256x256",
                f"tile:{tmp_path / 'block'}", ")", "-compose", "multiply", "-composite", "-depth", 8,
                tmp_path / f"{name}.png")

    def patterns(*options):
        output = kilnsight("check", *(tmp_path / f"{name}.png" for name in gains), *options).stdout
        return dict(re.findall(r"(\w+)\.png: .* set capture\.bayer to (\w+ or \w+)", output))

    assert patterns() == {"rggb": "rggb or bggr", "gbrg": "grbg or gbrg"}
    assert patterns("--set", "capture.region=[1, 0, 200, 200]") == patterns()
    assert patterns("--set", "capture.bayer=rggb") == {}
