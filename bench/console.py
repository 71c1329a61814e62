"""How long the console takes to draw each frame while a large result scrolls."""

import statistics
import time
from urllib.parse import urlencode

from bench.browser import chromium
from bench.serve import cloudtrail_bodies, serving
from bench.task import Bench, Finding

ROWS = 100_000
BODIES = 10
FRAMES = 600
# A fast turn of a mouse wheel, which brings five new rows in each frame.
PIXELS_A_FRAME = 130
# For 95 frames in 100. One frame of a 60 Hz screen takes 16.7 ms, and two 33.3.
FRAME_TARGET_MS = 20.0
PATIENCE_MS = 300_000

SCROLL = """async (grid, [frames, pixels]) => {
  const frame = () => new Promise(requestAnimationFrame);
  grid.scrollTop = grid.scrollHeight / 2;
  await frame();
  const times = [await frame()];
  while (times.length <= frames) {
    grid.scrollTop += pixels;
    times.push(await frame());
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""


def scrolling(bench: Bench) -> list[Finding]:
    with serving(bench, "{}") as server, chromium() as browser:
        rows = sum(server.push(body) for body in cloudtrail_bodies(BODIES, bench.scaled(ROWS // BODIES)))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"http://{server.address}/#/sql?{urlencode({'q': 'FROM aws_cloudtrail'})}")
        page.get_by_label("Token").fill(server.token)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Run", exact=True).click()
        began = time.monotonic()
        grid = page.get_by_role("grid")
        listed = int(grid.get_attribute("aria-rowcount") or 0) - 1
        shown = time.monotonic() - began
        columns = grid.get_attribute("aria-colcount")
        frames = sorted(grid.evaluate(SCROLL, [bench.scaled(FRAMES), PIXELS_A_FRAME]))

    slow = frames[len(frames) * 95 // 100]
    figures = (
        f"{listed:,} rows of {columns} columns shown in {shown:.1f} s; a frame takes"
        f" {statistics.median(frames):.1f} ms at the median, {slow:.1f} at p95 and {frames[-1]:.1f} at most"
    )
    missed = f"p95 is over {FRAME_TARGET_MS} ms" if slow > FRAME_TARGET_MS else ""
    return [
        Finding(
            "scrolling a result in the console", figures, missed if listed == rows else "rows are missing"
        )
    ]
