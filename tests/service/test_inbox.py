"""examples/inbox, in Chromium at the width of a phone."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import PATIENCE, running

APP = Path(__file__).parents[2] / "examples/inbox/app.py"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


class Inbox:
    def __init__(self, folder, browser):
        self.folder, self.browser, self.links = folder, browser, {}

    def process(self, *arguments, **options):
        return running([sys.executable, APP, "--data", self.folder, *arguments], **options)

    @contextmanager
    def site(self, *arguments):
        with self.process("--port", "0", *arguments, stdout=subprocess.PIPE, text=True) as site:
            self.links = dict(site.stdout.readline().strip().split(": ") for _ in range(2))
            yield

    def page_of(self, user):
        page = self.browser.new_page(viewport={"width": 360, "height": 740})
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(self.links[user])
        return page

    def sent(self):
        outbox = self.folder / "outbox.jsonl"
        return [json.loads(line) for line in outbox.read_text().splitlines()] if outbox.exists() else []


@pytest.fixture
def inbox(tmp_path, browser):
    return Inbox(tmp_path / "data", browser)


def test_a_card_is_approved_after_all_workers_were_restarted(inbox, new_database, temporal, monkeypatch):
    monkeypatch.setenv("TEMPORAL_ADDRESS", temporal)
    cluster = ("--cluster", new_database())

    @contextmanager
    def everything():
        with ExitStack() as stack:
            stack.enter_context(inbox.site(*cluster, "--only", "web"))
            yield [stack.enter_context(inbox.process(*cluster, "--only", "worker")).pid for _ in range(2)]

    with everything() as old_workers:
        page = inbox.page_of("bob")
        page.get_by_role("button", name="Reply to my latest mail").click()
        expect(page.locator(".card")).to_contain_text("dee@corp.example")
    assert inbox.sent() == []

    with everything() as workers:
        page, second_tab = inbox.page_of("bob"), inbox.page_of("bob")
        page.get_by_role("button", name="Yes").click()
        expect(page.get_by_text("Replied.")).to_be_visible()
        second_tab.get_by_role("button", name="Yes").click()
        expect(second_tab.get_by_role("alert")).to_contain_text("not waiting")
    (mail,) = inbox.sent()
    assert mail["to"] == "dee@corp.example" and mail["worker"] in set(workers) - set(old_workers)


def test_one_card_covers_a_job_on_sqlite_and_untrusted_text_stays_text(inbox):
    with inbox.site():
        page = inbox.page_of("ann")
        page.get_by_role("button", name="Reply to all my mail").click()
        expect(page.locator(".card")).to_contain_text("onerror=alert(1)")
    with inbox.site():
        page = inbox.page_of("ann")
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.screenshot(path=inbox.folder / "phone.png", full_page=True)
        page.get_by_role("checkbox", name="eve@evil.example").press("Enter")  # It answers nothing.
        page.get_by_text("Reword").click()
        page.get_by_label("body", exact=False).first.fill("Friday is fine.\nÀ bientôt")
        page.get_by_role("checkbox", name="bob@corp.example").check()
        page.get_by_role("checkbox", name="cy@corp.example").check()
        page.get_by_role("button", name="Only those ticked").click()
        expect(page.get_by_text("Replied.")).to_contain_text("eve@evil.example")
    first, second = inbox.sent()
    assert (first["to"], first["body"]) == ("bob@corp.example", "Friday is fine.\nÀ bientôt")
    assert second["to"] == "cy@corp.example"


def test_a_user_can_see_and_answer_only_their_own_cards(inbox):
    with inbox.site():
        ann, bob, stranger = inbox.page_of("ann"), inbox.page_of("bob"), inbox.browser.new_page()
        ann.get_by_role("button", name="Reply to my latest mail").click()
        card = ann.locator("[name=card]").get_attribute("value")
        bob.reload()
        assert bob.locator(".card").count() == 0
        assert stranger.goto(ann.url).status == 401

        def answer(page, token_from):
            token = token_from.locator("[name=token]").first.get_attribute("value")
            return page.request.post(
                f"{ann.url}answer", form={"token": token, "card": card, "approve": "all"}
            )

        assert [answer(*pair).status for pair in [(bob, bob), (ann, bob), (stranger, ann)]] == [409, 403, 401]

        ann.get_by_text("Say what to do instead").click()
        ann.get_by_label("Note").fill("Don't reply")
        ann.get_by_role("button", name="Send note").click()
        expect(ann.get_by_text("sent nothing more")).to_be_visible()
    assert inbox.sent() == []
