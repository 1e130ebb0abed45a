"""The dashboard in a real browser."""

import http.client
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

# Runs the command, and reports any address that the server binds, looks up or connects to.
WATCHED = """
import sys
from otpop.cli import main

def watch(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.getaddrinfo"):
        host = arguments[0] if event.endswith("info") else arguments[1][0]
        print("address", host, file=sys.stderr)

sys.addaudithook(watch)
main()
"""
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    log = tmp_path_factory.mktemp("dashboard") / "log"
    command = [sys.executable, "-c", WATCHED, "dashboard", "--port", "0", "--no-browser"]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as server,
    ):
        yield server.stdout.readline().split()[4]
        server.terminate()
    lines = log.read_text().splitlines()
    assert {line for line in lines if line.startswith("address")} <= {
        "address 127.0.0.1",
        "address ::1",
    }
    assert not any("Traceback" in line for line in lines)


@pytest.fixture
def open_tab(address):
    """Opens tabs, and fails on any outside request, missing file or script error in them."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    problems = []

    def check(route):
        if route.request.url.startswith(address):
            route.continue_()
        else:
            problems.append(route.request.url)
            route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.route("**/*", check)
        context.on("response", lambda reply: reply.status >= 400 and problems.append(reply.url))
        context.on("weberror", lambda error: problems.append(error.error))
        expect.set_options(timeout=60_000)

        def open_tab():
            page = context.new_page()
            page.goto(address)
            expect(page.get_by_text("Generation 1 of 20, step 0 of 50")).to_be_visible()
            return page

        yield open_tab
    assert problems == []


def test_step_play_pause_and_reset(open_tab, tmp_path):
    page = open_tab()
    place, pictures = page.get_by_text("of 20, step"), page.locator("img")

    def press(name):
        page.get_by_role("button", name=name).click()

    expect(pictures).to_have_count(2)
    first = pictures.first.get_attribute("src")
    press("Step")
    expect(place).to_contain_text("step 1 of")
    expect(pictures.first).not_to_have_attribute("src", first)

    press("Play")
    expect(place).to_contain_text("Generation 3 ")
    press("Pause")
    expect(page.get_by_role("button", name="Step")).to_be_enabled()
    open_tab()  # which starts from the beginning, and gives the last frame time to arrive
    paused = place.inner_text()
    page.wait_for_timeout(1500)
    assert place.inner_text() == paused
    page.screenshot(path=tmp_path / "live.png")

    for _ in range(2):
        press("Play")
        expect(place).not_to_contain_text("Generation 1 of 20, step 0 ")
        press("Reset")
        expect(place).to_contain_text("Generation 1 of 20, step 0 ")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Host": "elsewhere.invalid"}, 403),
    ],
)
def test_another_sites_page_is_refused(address, headers, status):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", "/", headers=headers)
    assert connection.getresponse().status == status
