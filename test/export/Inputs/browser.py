"""Headless Chromium, driven through ChromeDriver with the WebDriver protocol."""

import json
import os
import re
import shutil
import subprocess
import urllib.request
from contextlib import contextmanager
from pathlib import Path

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--window-size=1200,900",
         *(["--no-sandbox"] if os.geteuid() == 0 else [])]


class Browser:
    def __init__(self, port):
        self.address = f"http://127.0.0.1:{port}"
        options = {"binary": shutil.which("chromium"), "args": FLAGS}
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}}
        session = self.send("/session", {"capabilities": {"alwaysMatch": wanted}})
        self.address += "/session/" + session["sessionId"]

    def send(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.address + path, data, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)["value"]

    def open(self, file):
        self.send("/url", {"url": Path(file).resolve().as_uri()})

    def evaluate(self, expression, *arguments):
        return self.send("/execute/sync", {"script": "return " + expression, "args": arguments})

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def find(self, selector, text=None):
        found = self.evaluate("[...document.querySelectorAll(arguments[0])]"
                              ".find(e => arguments[1] === null || e.textContent === arguments[1])", selector, text)
        assert found, f"no {selector} with the text {text}"
        return found

    def click(self, selector, text=None):
        (element,) = self.find(selector, text).values()
        self.send(f"/element/{element}/click", {})

    def type(self, selector, keys):
        (element,) = self.find(selector).values()
        self.send(f"/element/{element}/value", {"text": keys})

    def hover(self, selector, text):
        move = {"type": "pointerMove", "origin": self.find(selector, text), "x": 0, "y": 0}
        self.send("/actions", {"actions": [{"type": "pointer", "id": "mouse", "actions": [move]}]})

    def messages(self):
        return self.send("/se/log", {"type": "browser"})


@contextmanager
def chromium():
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            ports = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            browser = Browser(next(filter(None, ports))[1])
            try:
                yield browser
            finally:
                browser.send("", method="DELETE")
        finally:
            driver.terminate()
