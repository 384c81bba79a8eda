"""Users' files as they come, through the whole program."""

import resource
import shutil
import struct

import pytest

LOSSLESS_FORMS = {
    "plain.bmp": [],
    "alpha.bmp": ["-alpha", "on"],
    "plain.ppm": [],
    "text.ppm": ["-compress", "none"],
    "deep.ppm": ["-depth", "16"],
    "interlaced.PNG": ["-interlace", "PNG"],
    "alpha.png": ["-alpha", "on", "-define", "png:color-type=6"],
    "deep.png": ["-define", "png:bit-depth=16", "-depth", "16"],
    "lzw.tif": ["-compress", "lzw"],
    "zip 瓷砖.tiff": ["-compress", "zip", "-depth", "16", "-define", "tiff:endian=msb"],
    "tiles.tif": ["-compress", "none", "-define", "tiff:tile-geometry=64x64"],
    "planes.tif": ["-compress", "none", "-interlace", "plane"],
    "turned.tif": ["-compress", "none", "-rotate", "-90", "-orient", "right-top"],
}


@pytest.fixture
def good_tile(tiles):
    return min((tiles / "train/good").iterdir())


@pytest.fixture
def cracked_tile(tiles):
    return min((tiles / "train/crack").iterdir())


def test_one_scene_gives_one_record_in_every_lossless_form(convert, records_of, cracked_tile, tmp_path):
    shutil.copy(cracked_tile, tmp_path / "original.jpg")
    for name, options in LOSSLESS_FORMS.items():
        convert(cracked_tile, *options, tmp_path / name)

    def verdict(record):
        return record["route"], record["score"], [(region["x"], region["y"]) for region in record["regions"]]

    records = records_of(tmp_path)
    assert len(records) == len(LOSSLESS_FORMS) + 1
    assert records["original"]["regions"]
    for record in records.values():
        assert verdict(record) == verdict(records["original"]), record["part"]


def test_a_turned_image_takes_its_mask_as_viewers_show_it(kilnsight, convert, tmp_path):
    for folder in ("good", "crack", "masks/crack"):
        (tmp_path / folder).mkdir(parents=True)
    convert("-size", "200x120", "xc:grey", "-orient", "right-top", tmp_path / "crack/a.tif")
    convert("-size", "120x200", "xc:grey", tmp_path / "good/b.png")
    # Nothing else is needed: masks are checked before the good images are counted.
    for size, cause in (("200x120", "draw it on the image as viewers turn it"), ("120x200", "at least 5 good")):
        convert("-size", size, "xc:white", tmp_path / "masks/crack/a.png")
        assert cause in kilnsight("train", tmp_path, "-o", tmp_path / "m", status=2).stderr


def test_a_ycbcr_tiff_is_read_in_colour(convert, records_of, cracked_tile, tmp_path):
    convert(cracked_tile, "-colorspace", "YCbCr", "-compress", "jpeg", "-quality", 98, tmp_path / "a.tif")
    assert records_of(tmp_path)["a"]["class"] == "crack"
    assert records_of(tmp_path)["a"]["reason"] == "defect"


def test_twelve_bits_give_the_verdict_or_name_the_bit_depth(convert, records_of, good_tile, tmp_path):
    expected = records_of(good_tile)[good_tile.stem]
    low = tmp_path / "low.png"
    convert(good_tile, "-depth", "16", "-evaluate", "multiply", 4095 / 65535, "-define", "png:bit-depth=16", low)

    refused = records_of(low)["low"]
    assert refused["route"] == "resample"
    assert "12-bit" in refused["detail"]
    read = records_of(low, "--set", "capture.bit_depth=12")["low"]
    assert read["route"] == expected["route"]
    assert read["memberships"]["good"] == pytest.approx(expected["memberships"]["good"], abs=0.02)
    assert records_of(low, "--set", "capture.bit_depth=16")["low"]["route"] == "resample"


def test_a_defect_on_a_later_page_is_seen(convert, records_of, good_tile, cracked_tile, tmp_path):
    convert(good_tile, cracked_tile, "-compress", "lzw", tmp_path / "pages.tif")
    assert records_of(tmp_path)["pages"]["reason"] == "defect"


def test_a_grey_image_for_a_colour_model_is_told_why(convert, records_of, good_tile, tmp_path):
    convert(good_tile, "-colorspace", "gray", tmp_path / "grey.png")
    record = records_of(tmp_path)["grey"]
    assert record["route"] != "accept"
    assert "grey" in record["detail"]


def test_input_past_a_limit_is_refused_under_a_memory_cap(kilnsight, records_of, good_tile, tmp_path):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))

    jpeg = good_tile.read_bytes()
    size_at = jpeg.index(b"\xff\xc0") + 5
    (tmp_path / "wide.jpg").write_bytes(jpeg[:size_at] + struct.pack(">HH", 60000, 60000) + jpeg[size_at + 4:])
    with open(tmp_path / "long.jpg", "wb") as sparse:
        sparse.write(jpeg)
        sparse.truncate(2 << 30)
    records = records_of(tmp_path, "-j", "1", preexec_fn=cap_memory)
    for part in ("wide", "long"):
        assert records[part]["reason"] == "unreadable"
        assert "limit" in records[part]["detail"]

    (tmp_path / "deep.yaml").write_text("[" * 250_000)
    done = kilnsight("features", good_tile, "-c", tmp_path / "deep.yaml", status=2, preexec_fn=cap_memory)
    assert "nested deeper than the limit" in done.stderr
