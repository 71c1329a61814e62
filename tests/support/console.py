"""Drives the console in Chromium, as a person would."""

import itertools
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser, Locator, Request, expect

from support.lake import REPOSITORY, TARN, Lake
from support.server import Server

# It only ends a hung test.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


def demo_lake(folder: Path) -> Lake:
    subprocess.run(
        [sys.executable, "-m", "demo", "--tarn", TARN, folder],
        cwd=REPOSITORY,
        check=True,
        capture_output=True,
    )
    return Lake(folder / "lake")


class Console:
    """One tab of a fresh browser profile. `faults` gathers what no page may ever do."""

    def __init__(self, browser: Browser, server: Server, **options: Any) -> None:
        self.server = server
        self.context = browser.new_context(viewport={"width": 1440, "height": 900}, **options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self._visits = itertools.count()
        self.faults: list[str] = []
        self.origins = [server.url]
        self.page.on("pageerror", lambda error: self.faults.append(f"exception: {error}"))
        self.page.on("dialog", lambda dialog: self.faults.append(f"dialog: {dialog.message}"))
        self.page.on("console", lambda message: self._note_message(message.type, message.text))
        self.page.on("request", self._note_request)

    def _note_message(self, kind: str, text: str) -> None:
        # A refusal by the API is logged too. A breach of the content security policy is any other error.
        if kind == "error" and not text.startswith("Failed to load resource"):
            self.faults.append(text)

    def _note_request(self, request: Request) -> None:
        if not request.url.removeprefix("blob:").startswith(tuple(f"{origin}/" for origin in self.origins)):
            self.faults.append(f"request to {request.url}")

    def sign_in(self, principal: str) -> None:
        self.page.goto(self.server.url)
        self.page.get_by_label("Token").fill(self.server.token(principal))
        self.press("Sign in")
        expect(self.page.get_by_role("navigation")).to_contain_text(principal)

    def open(self, page: str, **parameters: str) -> None:
        """As by a link from elsewhere."""
        # A new query makes it load the page again, and about:blank would cost a new process too.
        self.page.goto(f"{self.server.url}/?{next(self._visits)}#/{page}?{urlencode(parameters)}")
        expect(self.page.get_by_role("heading", level=1)).to_be_visible()
        self.settle()

    def settle(self) -> None:
        """Waits until nothing is loading. One answer may start the next request a frame later."""
        for _ in range(3):
            expect(self.page.locator(".loading")).to_have_count(0)
            self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)))")

    def press(self, name: str, within: Locator | None = None) -> None:
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def follow(self, name: str, within: Locator | None = None) -> None:
        (within or self.page).get_by_role("link", name=name, exact=True).first.click()

    def choose(self, label: str, option: str) -> None:
        self.page.get_by_role("combobox", name=label).select_option(label=option)

    def sees(self, text: str) -> None:
        expect(self.page.locator("body")).to_contain_text(text)

    @property
    def editor(self) -> Locator:
        return self.page.get_by_role("textbox", name="SQL", exact=True)

    @property
    def grid(self) -> Locator:
        return self.page.get_by_role("grid")

    @property
    def drawer(self) -> Locator:
        return self.page.get_by_role("complementary")

    @property
    def dialog(self) -> Locator:
        return self.page.get_by_role("dialog")

    def expect_rows(self, count: int) -> None:
        expect(self.grid).to_have_attribute("aria-rowcount", str(count + 1))

    def type_sql(self, sql: str) -> None:
        # Chromium, typing over a selection, tries to keep its colour in an attribute that the policy blocks.
        self.editor.press("Control+a")
        self.editor.press("Backspace")
        self.page.keyboard.insert_text(sql)

    def run_sql(self, sql: str) -> None:
        self.type_sql(sql)
        with self.page.expect_response(lambda response: '"database"' in (response.request.post_data or "")):
            self.press("Run")
        self.settle()

    def export(self, kind: str) -> bytes:
        self.press("Export")
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=kind).click()
        return download.value.path().read_bytes()
