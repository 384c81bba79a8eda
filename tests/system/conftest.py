"""What the tests of the whole program share: the program, a trained model and a browser."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def program():
    """The path of the program under test."""
    path = Path(os.environ.get("KILNSIGHT", CHECKOUT / "build/kilnsight")).resolve()
    assert path.is_file(), f"{path} is not built; build it, or set KILNSIGHT"
    return path


@pytest.fixture(scope="session")
def kilnsight(program):
    """Runs the program, checks that it exits with `status`, and returns the finished process."""

    def run(*arguments, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "timeout": 600} | options
        done = subprocess.run([program, *map(str, arguments)], **options)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def convert():
    """Runs ImageMagick, which writes and reads images independently of OpenCV, and returns what it printed."""

    def run(*arguments):
        return subprocess.run(["convert", *map(str, arguments)], check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture(scope="session")
def tiles():
    """The generated samples: train/ has class folders and masks, and inspect/ has other tiles. Only to be read."""
    return CHECKOUT / "samples/tiles"


@pytest.fixture(scope="session")
def training(kilnsight, tiles, tmp_path_factory):
    """The path of a model trained on the samples, and the summary that training printed."""
    path = tmp_path_factory.mktemp("model") / "tiles.ksm"
    return path, kilnsight("train", tiles / "train", "-o", path).stdout


@pytest.fixture(scope="session")
def model(training):
    return training[0]


@pytest.fixture(scope="session")
def records_of(kilnsight, model):
    """Inspects with the session's model, and returns the records by part."""

    def inspect(*arguments, **options):
        lines = kilnsight("inspect", model, *arguments, "--format", "jsonl", **options).stdout.splitlines()
        records = {record["part"]: record for record in map(json.loads, lines)}
        assert len(records) == len(lines)
        return records

    return inspect


@pytest.fixture(scope="session")
def printed(kilnsight, tmp_path_factory):
    """The folder of the generated printed product, with its `model.ksm` and the `summary.txt` of that."""
    folder = tmp_path_factory.mktemp("generated") / "printed"
    kilnsight("init", folder.parent)
    done = kilnsight("train", folder / "train", "-c", folder / "recipe.yaml", "-o", folder / "model.ksm")
    (folder / "summary.txt").write_text(done.stdout)
    return folder


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium, which keeps its console's messages for `get_log("browser")`."""
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    # Chromium's own sandbox cannot start as root, which is how containers run the tests.
    for argument in ("--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                     "--disable-background-networking", "--window-size=1280,900"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()
