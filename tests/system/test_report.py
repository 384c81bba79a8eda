"""The HTML reports, in Chromium."""

import shutil

import pytest
from selenium.webdriver.common.by import By


@pytest.fixture
def show(browser):
    """Opens a report, checks that it is whole and needs nothing else, and returns a finder of its elements."""

    def open_report(folder):
        browser.get_log("browser")
        browser.get((folder / "index.html").as_uri())
        assert browser.get_log("browser") == []
        assert browser.execute_script("return [...document.images].every(image => image.naturalWidth > 0)")
        assert browser.execute_script("return document.body.scrollWidth <= window.innerWidth")
        return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)

    return open_report


def texts(elements):
    return [element.text for element in elements if element.is_displayed()]


def test_the_worst_part_comes_first_with_its_region_in_place(show, records_of, tiles, tmp_path):
    records = records_of(tiles / "inspect", "--report", tmp_path)
    find = show(tmp_path)
    order = {"defect": 0, "unfamiliar": 0, "blur": 1, "exposure": 1}
    worst_first = sorted(records.values(),
                         key=lambda record: (order.get(record["reason"], 2), -(record["score"] or 1e9)))
    assert texts(find(".part h3")) == [record["part"] for record in worst_first]
    assert "not probabilities" in find(".part")[0].text
    assert find(".part .close-up") and find(".part .patches img") and find(".part .features .bar")

    frame, box, region = find(".frame")[0].rect, find(".frame .box")[0].rect, worst_first[0]["regions"][0]
    scale = frame["width"] / 256
    assert (box["x"] - frame["x"], box["y"] - frame["y"], box["width"], box["height"]) == pytest.approx(
        [scale * region[key] for key in ("x", "y", "width", "height")], abs=2)

    find("#show-marks")[0].click()
    assert not find(".heat")[0].is_displayed()
    for route in ("accept", "review"):
        find(f"#show-{route}")[0].click()
    assert texts(find(".part h3")) == [record["part"] for record in worst_first if record["route"] == "resample"]


def test_a_long_batch_pictures_only_its_worst_and_says_so(show, records_of, tiles, tmp_path):
    records = records_of(tiles / "inspect", "--report", tmp_path, "--report-parts", 3)
    find = show(tmp_path)
    assert texts(find(".part h3")) == sorted(records, key=lambda part: -(records[part]["score"] or -1e9))[:3]
    assert "The worst 3 of 16 parts" in find(".toolbar")[0].text


def test_names_like_markup_stay_text(show, records_of, tiles, tmp_path):
    names = ["<script>alert(1)<", "\"><img src=x onerror=alert(1)>", "{{>layout}} &amp; 瓷砖"]
    for name in names:
        shutil.copy(tiles / "inspect/t111-crack.jpg", tmp_path / f"{name}.jpg")
    (tmp_path / "<b>empty.jpg").touch()
    records_of(tmp_path, "--report", tmp_path / "report")
    find = show(tmp_path / "report")
    assert sorted(texts(find(".part h3"))) == sorted(names + ["<b>empty"])
    assert not find("script, [onerror]")


def test_a_report_replaces_a_report_but_no_other_page(kilnsight, model, tiles, tmp_path):
    arguments = ("explain", model, tiles / "inspect/t101-good.jpg", "--report", tmp_path)
    kilnsight(*arguments)
    kilnsight(*arguments)
    (tmp_path / "index.html").write_text("<h1>Our intranet</h1>")
    assert "not a Kilnsight report" in kilnsight(*arguments, status=2).stderr
    assert (tmp_path / "index.html").read_text() == "<h1>Our intranet</h1>"


def test_an_evaluation_shows_its_curve_and_its_mistakes(show, kilnsight, model, tiles, tmp_path):
    labels = {"good": ["t102-good", "t111-crack"], "<i>chip": ["t101-good", "t110-chip"]}
    for label, names in labels.items():
        (tmp_path / "set" / label).mkdir(parents=True)
        for name in names:
            shutil.copy(tiles / f"inspect/{name}.jpg", tmp_path / "set" / label)
    kilnsight("evaluate", model, tmp_path / "set", "--report", tmp_path)
    find = show(tmp_path)
    assert texts(find(".remark")) == ["Escape: labelled <i>chip", "False reject: labelled good"]
    dot = find(".plot circle")[0]
    assert f"{dot.get_attribute('cx')},{dot.get_attribute('cy')}" in find("polyline")[0].get_attribute("points").split()


def test_a_model_shows_its_prototypes_rules_and_features(show, kilnsight, model, tmp_path):
    kilnsight("explain", model, "--report", tmp_path)
    find = show(tmp_path)
    assert {"good", "crack", "pinhole"} < set(texts(find("h3")))
    assert f"has {len(find('.patches img'))} prototypes" in find(".masthead")[0].text
    assert "THEN crack" in find(".extracted")[0].text
