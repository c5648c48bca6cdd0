"""Headless Chromium and Firefox, and a page in one as its reader meets it."""

import itertools
import json
import os
import shutil
from urllib.parse import parse_qsl, urlencode, urlsplit

try:
    from selenium import webdriver
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    webdriver = ActionChains = Keys = None

CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update""".split()
NEEDS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
LOADS = itertools.count()
WIDE, NARROW = (1280, 900), (500, 700)

IS_LOADED = (
    'return location.href.split("#")[0] === arguments[0] && document.readyState === "complete"'
)
# Whether the element is what one would hit at its middle: on the screen, and under nothing else.
IS_IN_SIGHT = """const box = arguments[0].getBoundingClientRect();
    return arguments[0].contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));"""


def lacking(name):
    programs = [program for program in NEEDS[name] if not shutil.which(program)]
    return programs if webdriver else ["selenium", *programs]


def launch(name):
    binary, driver = map(shutil.which, NEEDS[name])
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = binary
        options.add_argument("-headless")
        service = webdriver.firefox.service.Service(driver, log_path=os.devnull)
        return webdriver.Firefox(service=service, options=options)
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for flag in [*CHROMIUM_FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.opened = set()

    def open(self, path, **state):
        assert not self.script("return window.errors")
        # A new query makes the browser load the page anew.
        address = f"{path.as_uri()}?{next(LOADS)}"
        self.opened.add(address)
        self.browser.get(f"{address}#{urlencode(state)}")
        self.until(lambda: self.script(IS_LOADED, address))
        self.script("window.errors = []; onerror = (message) => { errors.push(message); }")
        assert self.all("main section"), "the page drew nothing"
        return self

    def until(self, condition):
        WebDriverWait(self.browser, 120, 0.02).until(lambda _: condition())

    def check(self):
        """No script has failed, and nothing but the pages was fetched. Only Chromium has logs."""
        assert not self.script("return window.errors")
        if self.browser.name == "firefox":
            return
        assert self.browser.get_log("browser") == []
        events = [json.loads(e["message"])["message"] for e in self.browser.get_log("performance")]
        requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        fetched = {r["request"]["url"] for r in requests if r["documentURL"].startswith("file:")}
        assert fetched <= {"data:,", *self.opened}

    def script(self, text, *arguments):
        return self.browser.execute_script(text, *arguments)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector, text=None):
        """The first match, or the first that has this text."""
        return self.all(selector)[0 if text is None else self.texts(selector).index(text)]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.script(script, selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def rows(self, section):
        """A table's rows, each by heading, with its first cell's name as "name"."""
        headings, cells = self.texts(f"{section} th"), self.texts(f"{section} td")
        return [
            {"name": name, **dict(zip(headings, cells[at * len(headings) :], strict=False))}
            for at, name in enumerate(self.texts(f"{section} td .name"))
        ]

    def row(self, section, name):
        return next(row for row in self.rows(section) if row["name"] == name)

    def click(self, selector, text=None):
        element = self.one(selector, text)
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def view(self, label):
        self.script("arguments[0].click()", self.one("nav a", label))

    def choose(self, selector, text):
        self.one(f"{selector} option", text).click()

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def tip_of(self, element):
        """What the keyboard's reader is told."""
        self.script("document.activeElement.blur(); arguments[0].focus()", element)
        return self.one("#tip").text

    def is_in_sight(self, element):
        return self.script(IS_IN_SIGHT, element)

    def state(self):
        return dict(parse_qsl(urlsplit(self.browser.current_url).fragment))
