"""A server of the app on loopback, and a visitor who drives it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parent.parent
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
PATIENCE_MS = 90_000
WITHOUT_WEBGL = """{
  const getContext = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind.includes("webgl") ? null : getContext.call(this, kind, ...rest);
  };
}"""

expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def serving(*options, command=None, cwd=ROOT, base=""):
    """Start the app on a free loopback port, and yield its address and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = command or [sys.executable, "-m", "emview.launcher"]
    options = [*options, f"--server.port={port}", "--server.headless=true"]
    options += [f"--server.baseUrlPath={base}"] * bool(base)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    process = subprocess.Popen(
        [*command, *options], cwd=cwd, env=environment, stdout=subprocess.DEVNULL
    )
    url = f"http://127.0.0.1:{port}/{base}".rstrip("/")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(600):
            assert process.poll() is None, "The server stopped while starting."
            try:
                direct.open(f"{url}/_stcore/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.1)
        yield url, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium(webgl=True):
    with sync_playwright() as playwright:
        flags = FLAGS + (SOFTWARE_WEBGL if webgl else ["--disable-3d-apis", "--disable-gpu"])
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        yield browser
        browser.close()


class Visitor:
    """One person in a fresh browser profile."""

    def __init__(self, browser, url, viewport=LAPTOP, webgl=True, **settings):
        self.context = browser.new_context(viewport=viewport, **settings)
        self.context.set_default_timeout(PATIENCE_MS)
        if not webgl:
            self.context.add_init_script(WITHOUT_WEBGL)
        self.page, self.errors, self.requests = self.context.new_page(), [], []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.page.wait_for_selector(
            "[data-testid=stMainBlockContainer] [data-testid=stElementContainer], .em-player",
            state="attached",
        )
        self.settle()

    def settle(self):
        """Wait until the script has ended and every player has drawn. Fail on any error."""
        self.page.wait_for_function(
            """() => {
              const app = document.querySelector("[data-testid=stApp]");
              const busy = (app && app.dataset.testScriptState !== "notRunning")
                || document.querySelector("[data-testid=stSkeleton]")
                || [...document.querySelectorAll("[data-testid^=stBidiComponent], .em-player")]
                  .some((node) => !(node.querySelector(".em-player") ?? node).dataset.scene);
              window.calmSince = busy ? null : (window.calmSince ?? performance.now());
              const calm = !busy && performance.now() - window.calmSince > 450;
              if (calm) window.calmSince = null;
              return calm;
            }""",
            polling=30,
        )
        tracebacks = self.page.get_by_test_id("stException").all_inner_texts()
        assert tracebacks == [], tracebacks
        assert self.errors == [], self.errors

    def go(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        self.settle()

    def choose(self, label, option):
        """Pick from the selectbox with this label."""
        box = self.page.get_by_test_id("stSelectbox").filter(
            has=self.page.locator(f'input[aria-label*="{label}"]')
        )
        box.first.locator("input").click()
        box.first.locator("input").fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def type(self, label, value):
        field = self.page.locator(f':is(input, textarea)[aria-label="{label}"]').first
        field.fill(str(value))
        field.blur()
        self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def tab(self, name):
        self.click(name, "tab")

    def upload(self, name, content, nth=0):
        content = content if isinstance(content, bytes) else content.encode()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.locator("input[type=file]").nth(nth).set_input_files(file)
        self.settle()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).first.click()
        return Path(download.value.path()).read_bytes()

    @property
    def text(self):
        return self.page.locator("body").inner_text().replace("\u2060", "")

    def player(self, expression, nth=0):
        """Evaluate a JavaScript expression in which `player` is a player on the page."""
        root = self.page.locator(".em-player").nth(nth)
        return root.evaluate(f"(root) => {{ const player = root.player; return {expression}; }}")

    def pixel(self, area, x, y):
        """Where a point in a plot's own coordinates is in the window."""
        return self.player(
            f"""(({{view}}) => {{
              const [box, axes] = [view.frame.getBoundingClientRect(), view.axes()];
              return [box.left + axes.toX({x}), box.top + axes.toY({y})];
            }})([...player.panels.values()].find((box) => box.node.dataset.area === "{area}"))"""
        )

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=6)
        self.page.mouse.up()
        self.settle()
