"""Reviewing, history and setup in Chromium."""

import itertools
import shlex
import shutil

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from station_rig import until

HOSTILE = '<img src=x onerror="document.title=1">'


def test_a_reviewer_sees_the_face_and_gives_a_grade(serve, page, printed):
    station = serve(model=printed / "model.ksm")
    page.browser.get(station.url + "/#review")
    face = station.inspect(next(printed.glob("inspect/*-gap.jpg")), "a")["face"]
    page.shows_part("a")
    page.shows("#face", f"Face {face}")
    assert page.find("#face img").get_property("naturalWidth") > 200
    page.find("#grades button[value=second]").click()
    page.photograph("grading")
    page.press("p")
    page.answer("Ada")
    page.shows("#all-clear", "Nothing to review")
    page.go_to("history")
    page.shows("#rows", "second, shade A, calibre 02")
    page.photograph("graded-history")
    assert [result["route"] for result in station.results(grade="second")] == ["accept"]


def test_review_export_retrain_and_swap(serve, page, kilnsight, model, tiles, images, tmp_path):
    running = shutil.copyfile(model, tmp_path / "white tile.ksm")
    station = serve(model=running)
    first_model = station.status()["model"]
    page.browser.get(station.url + "/#review")
    page.shows("#all-clear", "Nothing to review")
    for part, image in zip("abc", images.defect):
        station.inspect(image, part)
    page.shows_part("a")
    assert page.find("#heat").get_property("naturalWidth") > 0 and page.find(".box").is_displayed()
    assert page.texts(".cause")[0].startswith("Looks like a ") and "membership" not in page.texts("#panel")[0]
    page.photograph("review")
    page.click("#explanation summary")
    page.shows("#explanation", station.call("GET", "inspections/1/evidence")["explanation"]["summary"])
    page.photograph("review-engineer")

    page.press("p")
    page.answer("Ada")
    page.shows_part("b")
    page.press("u")
    page.shows_part("a")

    # Zoomed in on the strongest region, a box drawn about the middle of the viewer lies about the region's middle.
    page.press("z", "b")
    drag = ActionChains(page.browser).move_to_element(page.find("#viewer")).move_by_offset(-20, -20)
    drag.click_and_hold().move_by_offset(40, 40).release().perform()
    page.photograph("marking")
    page.press("n")
    page.answer("kiln mark")
    page.shows_part("b")
    page.press("1")
    page.shows_part("c")
    passed, undone, marked, keyed = station.results()[3:]
    assert [(result["kind"], result["route"], result["reviewer"]) for result in (passed, undone, marked)] == [
        ("review", "accept", "Ada"), ("undo", "review", "Ada"), ("review", "reject", "Ada")]
    assert (keyed["part"], keyed["class"]) == ("b", station.status()["classes"][1])
    (box,), region = marked["boxes"], marked["regions"][0]
    for corner, side in (("x", "width"), ("y", "height")):
        assert box[corner] + box[side] / 2 == pytest.approx(region[corner] + region[side] / 2, abs=1.5)

    page.go_to("setup")
    page.find("#export").click()
    command = shlex.split(page.find("#exported code").text.replace("ORIGINAL_DATA", shlex.quote(str(tiles / "train"))))
    page.photograph("setup")
    kilnsight(*command[1:-1], running)
    page.find(".product button").click()
    page.find("dialog[open] .primary").click()
    until(lambda: station.status()["model"] != first_model)
    page.shows("#products", station.status()["model"])
    again = station.inspect(images.defect[0], "again", camera="another")
    assert again["model"] == station.status()["model"] and "kiln mark" in again["memberships"]


def test_a_part_opens_on_a_shot_that_can_be_seen(serve, page, images):
    station = serve(routing={"max_attempts": 2})
    station.inspect(images.exposure[0], "a")
    station.call("POST", "inspections", b"not an image", part="a")
    page.browser.get(station.url + "/#review")
    page.shows_part("a")
    assert page.texts("#shots [aria-pressed=true]") == ["Attempt 1"]
    page.press("v")
    page.shows("#no-picture", "cannot be shown")


def test_a_latched_alarm_is_acknowledged_on_the_page(serve, page, images):
    station = serve(storage={"warn_free_gb": 1e6})
    station.inspect(images.good[0], "a")
    station.stop()
    (station.data / "journal.sqlite").unlink()
    station.start()
    page.browser.get(station.url + "/#review")
    page.shows("#alarms", "gone from the journal")
    page.photograph("alarms")
    assert page.texts("#alarms button") == ["Acknowledge"]
    page.find("#alarms button").click()
    until(lambda: page.texts("#alarms b") == ["Disk"])
    assert station.alarms() == {"disk"}


def test_history_charts_and_alarms_behind_a_token(serve, page, images):
    token = "a-token-made-for-this-test"
    station = serve(http={"token": token})
    station.call("PUT", "setup", {"lot": HOSTILE})
    station.inspect(images.defect[0], HOSTILE, name=HOSTILE)
    for part in ("t1", "t2", "t3"):
        station.inspect(images.good[0], part)
    page.browser.get(station.url + "/#review")
    page.answer(token)
    page.shows_part(HOSTILE)
    page.shows("#alarms", "The same frame keeps coming")

    page.go_to("reports")
    page.find("#report-filters select").send_keys("All")
    until(lambda: page.texts("#totals b") == ["2", "1", "0", "1"])
    assert page.find("#route-chart .column.accept").is_displayed() and page.find("#brightness-chart .dot")

    page.go_to("history")
    until(lambda: page.texts("#rows a") == ["t3", "t2", "t1", HOSTILE])
    page.photograph("history")
    assert not page.browser.find_elements(By.CSS_SELECTOR, 'img[src="x"]')
    page.find("#filters input").send_keys("T2")
    until(lambda: page.texts("#rows a") == ["t2"])
    page.find("#rows a").click()
    page.shows_part("t2")

    loaded = page.browser.execute_script("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert all(address.startswith(station.url) for address in loaded)
    station.kill()
    page.shows("#state", "No contact")


def test_the_engineers_token_is_asked_for_and_not_kept(serve, page):
    station = serve(http={"engineer_token": "the-engineers-token"})
    page.browser.get(station.url + "/#setup")
    page.shows("#shadow", "Turn shadow mode on")
    page.click("#shadow")
    page.click("dialog[open] .primary")
    page.shows("#question-title", "The engineer's token")
    page.answer("the-engineers-token")
    page.shows("#state", "Shadow mode")
    assert "engineer" not in page.browser.execute_script("return JSON.stringify([localStorage, sessionStorage])")


def test_the_labels_of_crowded_regions_do_not_overlap(serve, page, convert, images, tmp_path):
    dots = " ".join(f"circle {x},{y} {x + 2},{y}" for x, y in ((70, 90), (125, 130), (180, 90)))
    convert(images.good[0], "-fill", "black", "-draw", dots, "-resize", "256x256", tmp_path / "dotted.png")
    station = serve()
    assert len(station.inspect(tmp_path / "dotted.png", "a")["regions"]) > 1
    page.browser.get(station.url + "/#review")
    page.shows_part("a")
    page.browser.execute_script("document.getElementById('viewer').style.maxHeight = '100px'")
    until(lambda: page.texts("#zoom") == ["39%"])
    labels = [label.rect for label in page.browser.find_elements(By.CSS_SELECTOR, ".box span")]
    assert len(labels) > 1
    for one, other in itertools.combinations(labels, 2):
        assert any(a[corner] + a[side] <= b[corner] + 1 for a, b in ((one, other), (other, one))
                   for corner, side in (("x", "width"), ("y", "height")))


def test_teaching_offers_the_backbone(serve, page):
    station = serve()
    page.browser.get(station.url + "/#teach/1/train")
    page.shows("#teach-training button", "Train")
    page.click("#teach-training .offer")
    until(lambda: "facebook/dinov2-small" in station.call("GET", "teach/products/1")["recipe"])
    page.photograph("teach-backbone")
