"""`kilnsight init`."""

import pytest


def files_in(folder):
    return {file.relative_to(folder) for file in folder.rglob("*") if file.is_file()}


def test_writes_the_default_recipe_and_the_samples(kilnsight, tiles, tmp_path):
    folder = tmp_path / "first try" / "试验"
    kilnsight("init", folder)
    recipe = folder / "recipe.yaml"
    assert recipe.read_bytes() == (tiles.parents[1] / "configs/default.yaml").read_bytes()
    recipe.unlink()
    assert files_in(folder) - {"printed" / file for file in files_in(folder / "printed")} == files_in(tiles)


@pytest.mark.parametrize("own", ["recipe.yaml", "train/good/mine.jpg", "inspect/mine.jpg"])
def test_leaves_a_folder_in_use_alone(kilnsight, tmp_path, own):
    file = tmp_path / own
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("mine")
    assert f"{own.split('/')[0]}: already exists" in kilnsight("init", tmp_path, status=2).stderr
    assert files_in(tmp_path) == {file.relative_to(tmp_path)}
    assert file.read_text() == "mine"


def test_refuses_a_file_as_the_folder(kilnsight, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "notes: not a folder" in kilnsight("init", tmp_path / "notes", status=2).stderr
