"""Each fuzzy method that a recipe can choose gives a model that works."""

import json
import shutil

import pytest


@pytest.fixture(scope="module")
def few_tiles(tiles, tmp_path_factory):
    folder = tmp_path_factory.mktemp("few") / "good"
    folder.mkdir()
    for image in sorted((tiles / "train/good").iterdir())[:12]:
        shutil.copy(image, folder)
    return folder.parent


def train_and_inspect(kilnsight, dataset, images, model, *options):
    kilnsight("train", dataset, "-o", model, *options)
    lines = kilnsight("inspect", model, images, "--format", "jsonl").stdout.splitlines()
    return {record["part"]: record for record in map(json.loads, lines)}


@pytest.mark.parametrize("settings", [
    ["classifier.clustering=afc", "classifier.start=random", "classifier.restarts=2", "normalisation=minmax"],
    ["classifier.clustering=pcm", "classifier.fuzzify=true", "stages.cell=[bandpass, ridge]"],
    ["classifier.kind=neighbours"],
    ["classifier.good_prototypes=auto", "classifier.defect_prototypes=auto", "classifier.fuzzifier=auto"],
], ids=lambda settings: settings[0])
def test_each_method_stops_defects_and_passes_good_tiles(kilnsight, few_tiles, tiles, tmp_path, settings):
    options = [word for setting in settings for word in ("--set", setting)]
    records = train_and_inspect(kilnsight, few_tiles, tiles / "inspect", tmp_path / "m.ksm", *options)
    accepted = [part for part, record in records.items() if record["route"] == "accept"]
    assert all(part.endswith("good") for part in accepted)
    assert len(accepted) >= 6


def test_the_whole_image_recipe_sees_a_fault_of_the_whole_surface(kilnsight, convert, few_tiles, tiles, tmp_path):
    dataset = tmp_path / "tiles"
    shutil.copytree(few_tiles, dataset)
    unseen = tmp_path / "unseen"
    for folder in (dataset / "mottled", unseen):
        folder.mkdir()
    others = sorted((tiles / "train/good").iterdir())[12:24]
    for number, image in enumerate(others):
        mottled = (dataset / "mottled" / image.name) if number < 4 else (unseen / f"mottled-{image.name}")
        if number < 8:
            convert(image, "-seed", number, "-attenuate", 0.15, "+noise", "Gaussian", mottled)
        else:
            shutil.copy(image, unseen / f"good-{image.name}")
    recipe = tiles.parents[1] / "configs/whole-image.yaml"
    records = train_and_inspect(kilnsight, dataset, unseen, tmp_path / "m.ksm", "-c", recipe)
    assert len(records) == 8
    for part, record in records.items():
        assert record["class"] == part.split("-")[0], part
        assert record["route"] != "accept" or part.startswith("good")
