"""`train` and `evaluate`, and what all commands share."""

import json
import re
import resource
import shutil
import signal
import subprocess

import pytest

# For tests in which accuracy does not matter.
QUICK = ("--set", "stages.cell=[bandpass]")


def copy_images(source, target, count, skip=0):
    target.mkdir(parents=True)
    for image in sorted(source.iterdir())[skip:skip + count]:
        shutil.copy(image, target)


@pytest.fixture(scope="module")
def few(tiles, tmp_path_factory):
    """Twenty good tiles and four cracked ones."""
    folder = tmp_path_factory.mktemp("few")
    copy_images(tiles / "train/good", folder / "good", 20)
    copy_images(tiles / "train/crack", folder / "crack", 4)
    return folder


@pytest.fixture(scope="module")
def unseen(tiles, tmp_path_factory):
    """The tiles that the session's model was not trained on, in class folders."""
    folder = tmp_path_factory.mktemp("unseen")
    for image in (tiles / "inspect").iterdir():
        label = image.stem.split("-")[1].replace("blurred", "good").replace("dark", "good")
        (folder / label).mkdir(exist_ok=True)
        shutil.copy(image, folder / label)
    return folder


def test_the_summary_gives_rates_with_bounds(training):
    summary = training[1]
    assert re.search(r"Escapes .* of 40 defective parts; at most [\d.]+% of parts", summary)
    assert re.search(r"False rejects .* of 60 good parts; at most [\d.]+% of parts", summary)
    assert re.search(r"true class +accept +review +resample", summary)
    assert "provisional" not in summary


def test_a_small_set_gives_one_provisional_model_at_any_thread_count(kilnsight, few, tmp_path):
    for threads in (1, 2):
        summary = kilnsight("train", few, "-o", tmp_path / f"new/{threads}.ksm", "-j", threads).stdout
    assert (tmp_path / "new/1.ksm").read_bytes() == (tmp_path / "new/2.ksm").read_bytes()
    assert "provisional: measuring escapes takes 20 defective parts, and it had 4." in summary
    assert re.search(r"0 of 4 defective parts; at most 53%", summary)


def test_synthetic_defects_give_no_escape_rate(kilnsight, tiles, tmp_path):
    copy_images(tiles / "train/good", tmp_path / "set/good", 12)
    summary = kilnsight("train", *QUICK, "--set", "capture.pixel_size_mm=0.5", "set", "-o", "m", cwd=tmp_path).stdout
    assert re.search(r"Escapes +unknown", summary)
    assert "synthetic defects on good images" in summary
    assert " mm)" in summary


def test_defects_from_reviews_teach_but_give_no_escape_rate(kilnsight, tiles, tmp_path):
    copy_images(tiles / "train/good", tmp_path / "set/good", 12)
    for folder in "crack", "speck", "chip":
        copy_images(tiles / "train" / folder, tmp_path / "reviewed" / folder, 8)
    summary = kilnsight("train", *QUICK, "set", "reviewed", "-o", "m", cwd=tmp_path).stdout
    assert "Reviews gave 24 images" in summary and "provisional" in summary
    assert re.search(r"Escapes +unknown", summary)


def test_the_summary_says_when_unmarked_surface_stands_for_good_images(kilnsight, tiles, tmp_path):
    copy_images(tiles / "train/good", tmp_path / "set/images", 12)
    (tmp_path / "set/data.yaml").write_text("names: [mark]\n")
    (tmp_path / "set/labels").mkdir()
    for image in (tmp_path / "set/images").iterdir():
        (tmp_path / "set/labels" / f"{image.stem}.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    summary = kilnsight("train", tmp_path / "set", "-o", tmp_path / "m", *QUICK).stdout
    assert "the unmarked surface of 12 defective images" in " ".join(summary.split())


def test_too_few_good_images_are_refused_and_the_old_model_kept(kilnsight, tiles, tmp_path):
    copy_images(tiles / "train/good", tmp_path / "set/good", 4)
    (tmp_path / "m").write_text("old")
    assert "good" in kilnsight("train", tmp_path / "set", "-o", tmp_path / "m", status=2).stderr
    assert (tmp_path / "m").read_text() == "old"


def test_a_model_never_replaces_its_recipe_or_an_image(kilnsight, few, tmp_path):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text("training: {seed: 2}\n")
    image = shutil.copy(min((few / "good").iterdir()), tmp_path)
    assert "this is the recipe" in kilnsight("train", few, "-c", recipe, "-o", recipe, status=2).stderr
    assert "this is an image" in kilnsight("train", few, "-o", image, status=2).stderr
    assert recipe.read_text() == "training: {seed: 2}\n"


def test_training_says_which_images_it_takes_for_one_part(kilnsight, few, tmp_path):
    shutil.copytree(few / "good", tmp_path / "set/good")
    shutil.copy(few / "good/t003.jpg", tmp_path / "set/good/z.jpg")
    warning = kilnsight("train", tmp_path / "set", "-o", tmp_path / "m", *QUICK).stderr
    assert "'good/z.jpg' and 'good/t003.jpg'; that leaves 20 parts to count on, not 21" in warning


def test_training_says_when_one_outline_cannot_hold_the_parts(kilnsight, convert, tiles, tmp_path):
    good = sorted((tiles / "train/good").iterdir())
    (tmp_path / "set/good").mkdir(parents=True)
    for left, right in zip(good[:12], good[12:]):
        convert(left, right, "+append", tmp_path / "set/good" / f"{left.stem}.png")
    warning = kilnsight("train", tmp_path / "set", "-o", tmp_path / "m", *QUICK).stderr
    assert "several parts" in warning and "the whole frame is inspected" in warning


def test_an_output_that_cannot_be_written_is_found_before_training(kilnsight, tiles, tmp_path):
    copy_images(tiles / "train/good", tmp_path / "set/good", 5)  # Training would refuse these, with status 2.
    (tmp_path / "file").touch()
    for output in (tmp_path / "file/m.ksm", tmp_path):
        assert f"cannot write {output}" in kilnsight("train", tmp_path / "set", "-o", output, status=1).stderr


def test_a_kill_while_the_model_is_written_keeps_the_old_one(program, few, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    (tmp_path / "m.ksm").write_text("old")
    command = [program, "train", few, "-o", tmp_path / "m.ksm", *QUICK]
    assert subprocess.run(command, preexec_fn=limit_file_size).returncode == -signal.SIGXFSZ
    assert (tmp_path / "m.ksm").read_text() == "old"
    assert [draft.stat().st_size for draft in tmp_path.glob(".kilnsight-*")] == [50_000]


def test_evaluate_agrees_with_the_records(kilnsight, model, records_of, unseen):
    figures = json.loads(kilnsight("evaluate", model, unseen, "--format", "json").stdout)
    records = records_of(unseen)
    good = [record for part, record in records.items() if part.startswith("good/")]
    bad = [record for part, record in records.items() if not part.startswith("good/")]
    scores = [[float("inf") if record["score"] is None else record["score"] for record in side] for side in (good, bad)]
    wins = sum((b > g) + (b == g) / 2 for g in scores[0] for b in scores[1])
    assert figures["auroc"] == pytest.approx(wins / len(good) / len(bad))
    assert figures["good_accepted"]["events"] == sum(record["route"] == "accept" for record in good)
    assert figures["escapes"]["events"] == sum(record["route"] == "accept" for record in bad)
    assert figures["escapes"]["parts"] == 5
    assert figures["confusion"]["good"]["(none)"] == sum(record["class"] is None for record in good) > 0
    assert figures["images_in_training"] == 0


def test_evaluate_counts_the_boxes_found_and_the_escapes_that_rules_allow(kilnsight, model, tiles, tmp_path):
    (tmp_path / "set/images").mkdir(parents=True)
    (tmp_path / "set/labels").mkdir()
    (tmp_path / "set/data.yaml").write_text("names: [chip]\n")
    shutil.copy(tiles / "inspect/t110-chip.jpg", tmp_path / "set/images")
    # The chip is on the left edge; the upper right is sound.
    (tmp_path / "set/labels/t110-chip.txt").write_text("0 0.16 0.68 0.1 0.12\n0 0.7 0.3 0.1 0.1\n")
    rule = ("--set", "grading.rules=[IF class is chip THEN tolerate]")
    report = ("--report", tmp_path / "report")
    figures = json.loads(kilnsight("evaluate", model, tmp_path / "set", "--format", "json", *rule, *report).stdout)
    assert figures["boxes"] == {"labelled": 2, "found": 1}
    page = (tmp_path / "report/index.html").read_text()
    assert page.count("Close-up of the missed chip") == 1
    assert "30 more good parts" in figures["recommendation"] and figures["recommendation"] in page
    assert figures["tolerated_escapes"] == figures["escapes"]["events"] == 1


def test_evaluate_says_when_images_were_in_training(kilnsight, model, few):
    assert "trained on 24 of these images" in kilnsight("evaluate", model, few).stdout


def test_evaluate_judges_parts_or_images(kilnsight, model, few):
    pairs = ("--set", r"parts.pattern=t(\d\d)", "--format", "json")
    by_part = json.loads(kilnsight("evaluate", model, few, *pairs).stdout)["escapes"]
    by_image = json.loads(kilnsight("evaluate", model, few, *pairs, "--each-image").stdout)["escapes"]
    assert (by_part["records"], by_part["parts"]) == (2, 2)
    assert (by_image["records"], by_image["parts"]) == (4, 2)


def test_folds_test_every_part_once_and_never_after_training_on_it(kilnsight, few):
    figures = json.loads(kilnsight("evaluate", "--folds", 2, few, "--format", "json", *QUICK).stdout)
    assert (figures["good_accepted"]["records"], figures["escapes"]["records"]) == (20, 4)
    assert figures["images_in_training"] == 0
    assert figures["auroc"] > 0.8


@pytest.mark.parametrize("arguments, cause", [
    ("", "subcommand"),
    ("train {tiles}/train", "--output"),
    ("train missing -o m", "missing"),
    ("train {tiles}/train -o m --set routing.max_escape=1", "max_escape_rate"),
    ("inspect {model}", "--files-from"),
    ("inspect {model} missing", "missing"),
    ("inspect {model} .", "no images"),
    ("inspect {model} {tiles}/inspect --format xml", "xml"),
    ("inspect {model} {tiles}/inspect -j 0", "--threads"),
    ("inspect {model} {tiles}/inspect --set training.seed=7", "train"),
    ("inspect {tiles}/inspect/t101-good.jpg {tiles}/inspect", "t101-good.jpg"),
    ("inspect {tiles}/inspect {model}", "give the model first"),
    ("insepct {model}", "the nearest is 'inspect'"),
    ("train {tiles} -o {model}", "inspect/ lies beside it"),
    ("evaluate {model}", "data set"),
    ("evaluate --folds 1 {tiles}/train", "--folds"),
    ("explain {model} {tiles}/inspect -o why.png", "one part"),
    ("explain {model} {tiles}/inspect/t101-good.jpg -o why.jpg", ".png"),
    ("features missing", "missing"),
    ("check missing", "missing"),
])
def test_bad_arguments_give_status_2_and_the_cause(kilnsight, model, tiles, tmp_path, arguments, cause):
    done = kilnsight(*(word.format(model=model, tiles=tiles) for word in arguments.split()), status=2, cwd=tmp_path)
    assert cause in done.stderr
    assert done.stdout == ""
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [
    "--help", "inspect {model} {image}", "explain {model}", "explain {model} {image}", "features {image}",
    "check {image}", "evaluate {model} {few}",
])
def test_a_full_disk_gives_status_1(kilnsight, model, tiles, few, arguments):
    words = [word.format(model=model, few=few, image=tiles / "inspect/t101-good.jpg") for word in arguments.split()]
    with open("/dev/full", "w") as full:
        assert "cannot write" in kilnsight(*words, stdout=full, status=1).stderr
