"""Real headless Chromium, which can reach nothing but this machine."""

import base64
import os
import shutil
from contextlib import suppress
from pathlib import Path

from harness import until
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.webelement import WebElement
from servers import free_port

FLAGS = [
    "--headless=new",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Its own sandbox does not start for root.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
DROP = """
const files = new DataTransfer();
for (const [name, content] of Object.entries(arguments[0])) {
  files.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
}
document.body.dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true}));
"""
HURRIED_TIMERS = "{const wait = setTimeout; setTimeout = (call, ms) => wait(call, ms / haste);}"
MIDDLE = """
const box = arguments[0].getBoundingClientRect();
const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
"""
SEES = MIDDLE + "return arguments[0].contains(document.elementFromPoint(x, y));"


class Found(WebElement):
    """An element that is looked for again if the page has drawn it anew meanwhile."""

    def __init__(self, browser, find):
        super().__init__(browser, until(find).id)
        self.find = find

    def renew(self):
        self._id = until(self.find).id

    def _execute(self, command, params=None):
        try:
            return super()._execute(command, params)
        except StaleElementReferenceException:
            self.renew()
            return self._execute(command, params)


class Browser(webdriver.Chrome):
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        for flag in FLAGS:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(
            service=Service(shutil.which("chromedriver"), free_port()), options=options
        )
        self.downloads = downloads
        self.resize(1100, 800)

    stop = webdriver.Chrome.quit

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def one(self, selector, *texts):
        """Waits for an element that shows these texts."""

        def shows(element):
            return element.is_displayed() and all(text in element.text for text in texts)

        def find():
            with suppress(StaleElementReferenceException):
                return next(filter(shows, self.all(selector)), None)

        return Found(self, find)

    def execute_script(self, script, *arguments):
        try:
            return super().execute_script(script, *arguments)
        except StaleElementReferenceException:
            if not (found := [one for one in arguments if isinstance(one, Found)]):
                raise
            for one in found:
                one.renew()
            return self.execute_script(script, *arguments)

    def none(self, selector):
        until(lambda: not self.all(selector))

    def press(self, *keys):
        webdriver.ActionChains(self).send_keys(*keys).perform()

    def tab_to(self, name):
        """Gets there by the keyboard alone."""

        def is_there():
            if self.focused.startswith(name):
                return True
            self.press(webdriver.Keys.TAB)

        until(is_there)

    def drop(self, files):
        self.execute_script(DROP, {name: base64.b64encode(x).decode() for name, x in files.items()})

    def choose(self, path, content):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        self.all("input[type=file]")[0].send_keys(str(path))

    def named(self, name):
        """Waits for the button with this label."""
        return self.one(f'[aria-label="{name}"]')

    @property
    def focused(self):
        return Found(self, lambda: self.switch_to.active_element).accessible_name

    def top_of(self, element):
        return self.execute_script("return arguments[0].getBoundingClientRect().top", element)

    def sees(self, element):
        """It is within the window, and nothing covers it."""
        return self.execute_script(SEES, element)

    def tap_twice(self, element, between=lambda: None):
        """As the system reports it: both taps are on one spot, whatever is there by then."""
        x, y = self.execute_script(f"{MIDDLE} return [x, y]", element)
        for count in (1, 2):
            for kind in ("mousePressed", "mouseReleased"):
                event = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": count}
                self.execute_cdp_cmd("Input.dispatchMouseEvent", event)
            count == 1 and between()

    def hurry(self, factor):
        """The timers of the pages that it opens from now on run this much faster."""
        script = f"var haste = {factor}; {HURRIED_TIMERS}"
        self.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": script})

    def hurry_this_page(self, factor):
        self.execute_script("haste = arguments[0]", factor)

    def fits(self):
        return self.execute_script("return document.documentElement.scrollWidth <= screen.width")

    def complaints(self):
        """Apart from refusals by the server, which a page expects."""
        return [
            entry["message"] for entry in self.get_log("browser") if entry["source"] != "network"
        ]

    def keep_picture(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.save_screenshot(Path(folder) / f"{name}.png")


def shared_browser(downloads, haste=1):
    """For a fixture that all tests of a file use."""
    browser = Browser(downloads)
    browser.hurry(haste)
    yield browser
    browser.stop()
