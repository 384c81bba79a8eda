"""`kilnsight calibrate`, on the chessboard photographs of Debian's opencv-doc and on generated scenes."""

import json
import re
from pathlib import Path

import pytest

EXAMPLES = Path("/usr/share/doc/opencv-doc/examples/data")
BOARD = ("--corners", "9x6", "--square", "25")
# A lens that bows, looking down at a slant, under a lamp that falls off to one side.
CAMERA = ("-virtual-pixel", "edge", "-distort", "Perspective",
          "0,0 14,8  640,0 622,0  640,640 640,636  0,640 2,626", "-distort", "Barrel", "0 0.04 0 0.96",
          "(", "-size", "640x640", "gradient:gray(100%)-gray(70%)", ")", "-compose", "multiply", "-composite")


def numbers(yaml, key):
    return [float(text) for text in re.search(key + r":.*?\[(.*?)\]", yaml, re.DOTALL)[1].split(",")]


def test_finds_the_published_lens_of_real_photographs(kilnsight, tmp_path):
    photographs = sorted(EXAMPLES.glob("left[01]*.jpg"))
    done = kilnsight("calibrate", "--board", *photographs, *BOARD, "-o", tmp_path / "camera.yaml")
    assert "The lens fits 13 boards" in done.stdout
    ours, published = (tmp_path / "camera.yaml").read_text(), (EXAMPLES / "left_intrinsics.yml").read_text()
    assert numbers(ours, "camera_matrix") == pytest.approx(numbers(published, "camera_matrix"), abs=3)

    def radial(terms, radius):
        return 536 * radius * (terms[0] * radius**2 + terms[1] * radius**4 + terms[4] * radius**6)

    for radius in (0.1, 0.3, 0.5):
        assert radial(numbers(ours, "distortion"), radius) == pytest.approx(
            radial(numbers(published, "distortion_coefficients"), radius), abs=0.5)


@pytest.fixture
def shoot(convert, tmp_path):
    """Photographs a scene of 640 x 640 pixels, each half a millimetre."""

    def run(name, *scene):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        convert(*scene, *CAMERA, "-seed", sum(name.encode()), "-attenuate", 0.08, "+noise", "Gaussian", "-depth", 8,
                tmp_path / name)
        return tmp_path / name

    return run


def rectangle(left, top, right, bottom):
    shape = f"rectangle {left},{top} {right - 1},{bottom - 1}"
    return "-size", "640x640", "xc:gray(20)", "-fill", "gray(200)", "-draw", shape


def test_a_calibrated_camera_measures_millimetres_and_one_shade_anywhere(kilnsight, shoot, tmp_path):
    squares = " ".join(f"rectangle {70 + 50 * x},{45 + 50 * y} {119 + 50 * x},{94 + 50 * y}"
                       for x in range(10) for y in range(11) if (x + y) % 2)
    board = shoot("board.png", "-size", "640x640", "xc:gray(220)", "-fill", "gray(20)", "-draw", squares)
    white = shoot("white.png", *rectangle(10, 10, 630, 630))
    kilnsight("calibrate", "--board", board, "--corners", "9x10", "--square", 25, "--white", white,
              "-o", tmp_path / "camera.yaml")
    (tmp_path / "recipe.yaml").write_text("capture: {calibration: camera.yaml}\nsize: {nominal: [200, 150]}\n")

    for k in range(10):
        shoot(f"good/{k}.png", *rectangle(100 + 4 * k, 160 + k, 500 + 4 * k, 460 + k))
    high, low = shoot("high.png", *rectangle(60, 50, 460, 350)), shoot("low.png", *rectangle(180, 290, 580, 590))
    assert "run `kilnsight calibrate`" in kilnsight("check", shoot("large.png", *rectangle(40, 40, 600, 600))).stdout
    kilnsight("train", tmp_path / "good", "-c", tmp_path / "recipe.yaml", "-o", tmp_path / "model.ksm")
    (tmp_path / "camera.yaml").unlink()

    lines = kilnsight("inspect", tmp_path / "model.ksm", high, low, "--format", "jsonl").stdout.splitlines()
    for record in map(json.loads, lines):
        assert record["unit"] == "mm" and record["size"]["sides"] == pytest.approx([200, 150, 200, 150], abs=0.15)
        assert record["size"]["straightness"] + record["size"]["rectangularity"] == pytest.approx([0] * 8, abs=0.3)
        assert record["shade"]["delta_e"] < 0.3
    other = kilnsight("inspect", tmp_path / "model.ksm", EXAMPLES / "left01.jpg").stdout
    assert "damaged_frame" in other and "calibrated at 640 x 640" in other


def test_refuses_what_it_cannot_use(kilnsight, convert, tiles, tmp_path):
    def refusal(*arguments):
        return kilnsight("calibrate", *arguments, "-o", tmp_path / "camera.yaml", status=2).stderr

    tile = next(tiles.glob("train/good/*.jpg"))
    assert f"{tile.name}: it shows no whole board with 9 x 6" in refusal("--board", tile, *BOARD)
    assert "and the first photograph 640 x 480" in refusal("--board", EXAMPLES / "left01.jpg", *BOARD, "--white", tile)
    convert("-size", "64x64", "xc:white", tmp_path / "clipped.png")
    assert "clipped.png: 100% of the tile is pure white" in refusal("--white", tmp_path / "clipped.png")
    assert "--corners" in refusal("--board", tile) and "give --board" in refusal()
    assert not (tmp_path / "camera.yaml").exists()

    (tmp_path / "camera.yaml").write_text("frame: [640, 480]\ndistortion: [0, 0]\n")
    done = kilnsight("check", tile, "--set", f"capture.calibration={tmp_path / 'camera.yaml'}", status=2)
    assert "camera.yaml:2" in done.stderr and "5 numbers" in done.stderr
