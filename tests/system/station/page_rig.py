"""The station's page in Chromium. With SCREENSHOTS=DIR the tests leave pictures there, at two widths."""

import os
import time

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from station_rig import until

DESK, TABLET = (1280, 900), (800, 1200)


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return until(lambda: self.browser.find_elements(By.CSS_SELECTOR, selector))[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText)"
        return self.browser.execute_script(script, selector)

    def click(self, selector):
        until(lambda: self.find(selector).is_displayed())
        element = self.find(selector)
        element.click()
        return element

    def shows(self, selector, text, **patience):
        until(lambda: any(text in shown for shown in self.texts(selector)), **patience)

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
            for suffix, size in (("-tablet", TABLET), ("", DESK)):
                self.browser.set_window_size(*size)
                time.sleep(0.5)
                self.browser.save_screenshot(f"{folder}/{name}{suffix}.png")
