"""Pages in a real browser. `conftest` makes the fixtures known to every test."""

import json
import os
import re
import shutil

import pytest

MARKUP = "</script><img src=x onerror=alert(1)><!--"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
TURNED = {"width": 780, "height": 360}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


def watch(page, allowed=("file:", "data:")):
    """A list that gathers errors, messages, dialogs, and requests for anything but what is allowed."""
    trouble = []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda request: request.url.startswith(allowed) or trouble.append(request))
    return trouble


def data_in(path):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', path.read_text("utf-8"))[1])


def pixel_of(page, cell):
    """Where a (row, col) is on the screen."""
    return page.evaluate(
        """cell => {
            const {map, fromCell} = yomp.view, box = map.getContainer().getBoundingClientRect();
            const point = map.latLngToContainerPoint(fromCell(cell));
            return [point.x + box.left, point.y + box.top];
        }""",
        list(map(float, cell)),
    )


def view_of(page):
    """The row and col at the centre, and the zoom."""
    return page.evaluate("[...yomp.view.toCell(yomp.view.map.getCenter()), yomp.view.map.getZoom()]")


def readout(page):
    return " ".join(page.text_content(".readout").split())


def swipe(page, *fingers):
    """Each finger goes from one pixel to another."""
    session = page.context.new_cdp_session(page)
    for step in range(7):
        points = [
            {"id": at, "x": x + (to_x - x) * step / 6, "y": y + (to_y - y) * step / 6}
            for at, ((x, y), (to_x, to_y)) in enumerate(fingers)
        ]
        session.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points})
    page.wait_for_timeout(100)  # so that nothing is flung
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    session.detach()


def wait_until(page, is_done):
    """Playwright's own waiting evaluates text, which the page's policy forbids."""
    for _ in range(400):
        if is_done():
            return
        page.wait_for_timeout(25)
    pytest.fail(f"The page did not get there. It reads: {readout(page)}")
