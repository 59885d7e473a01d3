"""Both pages, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.tools import command, feature

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not (CHROMIUM and shutil.which("npx")), reason="needs Chromium and Node.js")
STEPS = 'When I ask "Hello" 2 times\nThen the time to first token is within the budget "any"'


def test_a_reader_gets_from_allure_to_the_cause_and_back_without_any_outside_host(tmp_path):
    own = feature(tmp_path, STEPS, "@chat @streamed")
    command("run", own, cwd=tmp_path)
    done = command("run", own, "--fault", "no-role", cwd=tmp_path)
    command("report", "reports", cwd=tmp_path)
    assert "allure-report" in done.stdout, done.output
    assert len(next(tmp_path.glob("reports/history/*.jsonl")).read_text().splitlines()) == 2
    outside = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.route("http*://**", lambda route: (outside.append(route.request.url), route.abort()))
        expect.set_options(timeout=30_000)
        page.goto((tmp_path / "reports" / "allure-report" / "index.html").as_uri())
        page.get_by_test_id("tree-leaf").first.click()
        for text in (
            'expected "assistant", got none',
            "time to first token",
            "Exchange 1: 200, shows a problem",
            "curl",
        ):
            expect(page.get_by_text(text).first).to_be_visible()
        page.get_by_text("Read the summary").click()
        expect(page.locator("h1")).to_contain_text("Not accepted: the bundled mock")
        headings = ["Clients", "What changed", "Causes", "Capabilities by API", "Latency", "Spent"]
        expect(page.locator("h2")).to_have_text(headings)
        expect(page.get_by_text("Newly failing: 1 scenario")).to_be_visible()
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert outside == []
