"""A whole shift in the browser, at a station that starts with nothing but its camera."""

import base64
import os
import shutil
import subprocess
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

from station_rig import until


def send_down_the_belt(images, belt):
    for image in images:
        shutil.copyfile(image, belt / "next.part").rename(belt / f"{len(list(belt.iterdir())):04}.jpg")


def teach(page, belt, good):
    page.shows("#no-product", "No product is running")
    page.photograph("no-product")
    page.find("#no-product a").click()
    page.click("#product-name").send_keys("Celadon 20", Keys.ENTER)
    page.shows("#teach-title", "Teach Celadon 20")

    send_down_the_belt(good[:1], belt)
    page.shows("#advice", "This frame is fine")
    frame = page.find("#frame")
    reach = frame.size["width"] * 0.47, frame.size["height"] * 0.49
    drag = ActionChains(page.browser).move_to_element(frame).move_by_offset(-reach[0], -reach[1])
    drag.click_and_hold().move_by_offset(2 * reach[0], 2 * reach[1]).release().perform()
    until(page.find("#whole-frame").is_displayed)
    page.find("#pixel-size").send_keys("0.8", Keys.TAB)
    until(lambda: "pixel_size_mm: 0.8" in page.find("#recipe").get_property("value"))
    page.photograph("teach-camera")

    page.click("#next-step")
    page.shows("#collect", "Collect from the line")
    page.click("#collect")
    page.shows("#collect", "30 to go")
    send_down_the_belt(good[1:31], belt)
    page.shows("#image-counts", "30 good")
    page.photograph("teach-collect")

    page.click("#next-step")
    page.click("#teach-training button")
    page.answer("Ada")
    page.shows("#teach-training", "Cancel")
    page.photograph("teach-train")
    page.click("#teach-training button")
    page.shows("#teach-training", "Nothing has changed")
    page.click("#teach-training button")
    page.shows("#teach-version .recommendation", "shadow mode", seconds=300)
    page.shows("#teach-version", "Not measured")
    page.find("#teach-version input").send_keys(Keys.LEFT)
    page.shows("#teach-version", "Aiming at 1% escapes")
    page.photograph("teach-live")
    page.click("#teach-version .go-live")
    page.click("dialog[open] .primary")
    page.shows("#running-product", "Celadon 20")


def review_all(page, station, truth):
    """Names each waiting part's defect, by its key once it has one."""
    page.go_to("review")
    for result in station.results(status="open"):
        page.shows_part(result["part"])
        label, known = truth[result["part"]], station.call("GET", "labels")["labels"]
        if label == "good":
            page.press("p")
        elif label in known:
            page.press(str(known.index(label) + 1))
        else:
            assert "\N{NO-BREAK SPACE}mm " in page.texts(".cause")[0] and "membership" not in page.texts("#panel")[0]
            page.press("n")
            page.answer(label)
    page.shows("#all-clear", "Nothing to review")


def test_a_shift_needs_no_terminal(serve, page, tiles, tmp_path):
    belt = tmp_path / "belt"
    belt.mkdir()
    features = {"PixelFormat": "RGB8", "Width": 400, "Height": 272}
    camera = {"simulated": str(belt), "frame_rate": 50, "features": features}
    station = serve(model=None, cameras={"top": camera}, storage={"audit_share": 1}, routing={"max_attempts": 1})
    good = sorted(tiles.glob("train/good/*.jpg"))
    page.browser.get(station.url)
    teach(page, belt, good)
    assert station.results() == []

    page.go_to("setup")
    page.find("#lot").send_keys("L7", Keys.ENTER)
    page.shows("#running-lot", "L7")
    page.go_to("live")
    defective = sorted([*tiles.glob("train/crack/*.jpg"), *tiles.glob("train/speck/*.jpg")])
    shift = [image for pair in zip(good[31:], defective) for image in pair]
    send_down_the_belt(shift, belt)
    results = station.wait_for_results(len(shift))
    truth = {result["part"]: image.parent.name for result, image in zip(results, shift, strict=True)}
    assert not [result for result in results if truth[result["part"]] != "good" and result["route"] == "accept"]
    assert sum(result["route"] == "accept" for result in results) >= 10
    page.shows("#newest", results[-1]["part"])
    assert page.find("#newest .box").is_displayed() and page.find("#newest img").get_property("naturalWidth") == 400
    assert len(page.texts("#earlier a")) == 6 and page.texts("#live-rate") == [str(len(shift))]
    page.photograph("live")

    review_all(page, station, truth)
    page.click("#queue-kinds [value=audit]")
    page.shows_part(station.results(status="audit")[-1]["part"])
    page.press("p")
    until(lambda: station.call("GET", "reports")["audit"]["parts"] == 1)

    first = station.status()["model"]
    page.go_to("improve")
    page.shows("#improve-training", "Retrain")
    page.click("#improve-training button")
    page.shows("#improve-version .comparison", "Of 4 defective parts held back, the new model passes 0", seconds=300)
    page.photograph("improve")
    assert station.status()["model"] == first
    page.click("#improve-version .go-live")
    page.click("dialog[open] .primary")
    page.shows("#go-back", "Go back to version 1")
    assert station.status()["classes"] == ["good", "crack", "speck", "unknown"]
    page.click("#go-back")
    until(lambda: station.status()["model"] == first)
    until(lambda: [row.split("\t")[::2] for row in page.texts("#switches tr")] == [
        ["Version 1", "Ada"], ["Version 2", "Ada"], ["Version 1", "Ada"]])

    page.go_to("reports")
    page.find("#report-filters select").send_keys("All")
    page.find("#report-filters [name=lot]").send_keys("L7")
    until(lambda: page.texts("#totals b") == ["32", "16", "16", "0"])
    page.shows("#audit", "0 of 1 audited parts had escaped. With 95% confidence, between 0% and 97.5%")
    assert page.find("#side-chart .band").is_displayed() and page.find("#delta_e-chart .dot").is_displayed()
    page.photograph("reports")
    printed = Path(os.environ.get("SCREENSHOTS", tmp_path), "report.pdf")
    printed.write_bytes(base64.b64decode(page.browser.print_page()))
    text = subprocess.run(["pdftotext", printed, "-"], capture_output=True, text=True, check=True).stdout
    assert all(words in text for words in ("Production report", "lot L7", "Crack", "Speck", "Yield by grade"))
    assert "Save regions" not in text
