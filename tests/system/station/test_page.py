"""The review page in Chromium. With SCREENSHOTS=DIR it leaves a picture of each view there."""

import os
import shlex
import shutil

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from station_rig import until

HOSTILE = '<img src=x onerror="document.title=1">'


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return until(lambda: self.browser.find_elements(By.CSS_SELECTOR, selector))[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText)"
        return self.browser.execute_script(script, selector)

    def shows(self, selector, text):
        until(lambda: any(text in shown for shown in self.texts(selector)))

    def shows_part(self, part):
        until(lambda: self.find("#panel").get_attribute("data-ready") == part)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def answer(self, text):
        self.find("dialog[open]")
        self.press(text, Keys.ENTER)

    def go_to(self, view):
        self.find(f'nav a[href="#{view}"]').click()
        until(self.find(f"#{view}-view").is_displayed)

    def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{name}.png")


@pytest.fixture
def page(serve, browser):
    """Closes before its station does, and checks that no script failed."""
    browser.get_log("browser")
    yield Page(browser)
    complaints = [entry for entry in browser.get_log("browser")
                  if entry["source"] != "network" and "Failed to fetch" not in entry["message"]]
    browser.get("about:blank")
    assert complaints == []


def test_a_reviewer_sees_the_face_and_gives_a_grade(serve, page, printed):
    station = serve(model=printed / "model.ksm")
    page.browser.get(station.url)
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
    page.browser.get(station.url)
    page.shows("#all-clear", "Nothing to review")
    for part, image in zip("abc", images.defect):
        station.inspect(image, part)
    page.shows_part("a")
    assert page.find("#heat").get_property("naturalWidth") > 0 and page.find(".box").is_displayed()
    page.shows("#explanation", station.call("GET", "inspections/1/evidence")["explanation"]["summary"])
    page.photograph("review")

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
    kilnsight(*command[1:])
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
    page.browser.get(station.url)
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
    page.browser.get(station.url)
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
    page.browser.get(station.url)
    page.answer(token)
    page.shows_part(HOSTILE)
    page.shows("#alarms", "The same frame keeps coming")

    page.go_to("trends")
    until(lambda: page.texts("#totals b") == ["4", "1", "2", "1", "0"])
    assert page.find("#route-chart .column.accept").is_displayed() and page.find("#brightness-chart .dot")
    page.photograph("trends")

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
