"""Time the viewer in headless Chromium, on a cube and on one ten times as large.

python -m benchmarks.viewer SURVEY --run RUN --labels LABELS
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import psutil
import segyio
from playwright.sync_api import Page, sync_playwright

STEPS = 9
# Copies along the inlines and along the crosslines.
TILES = 2, 5
HEADER_BYTES = 3600


@contextmanager
def viewing(page: Page, *arguments: object) -> Iterator[psutil.Process]:
    """Start the command, and open its address."""
    command = [sys.executable, "-m", "seisfacies", "view", *map(str, arguments), "--browser=false"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            addresses = (re.search(r"http://\S+", line) for line in process.stdout or [])
            page.goto(next(filter(None, addresses))[0])
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def seconds_until(page: Page, pattern: str, start: float) -> float:
    """The time from `start` until the canvas has drawn what `pattern` matches."""
    shown = "p => RegExp(p).test(document.querySelector('#section canvas')?.dataset.shows)"
    page.wait_for_function(shown, arg=pattern)
    return time.perf_counter() - start


def time_steps(page: Page) -> dict[str, float]:
    times = []
    for _ in range(STEPS):
        shown = page.get_attribute("#section canvas", "data-shows") or ""
        direction, position, *_ = shown.split()
        start, line = time.perf_counter(), f"^{direction} {int(position) + 1}"
        page.keyboard.press("ArrowRight")
        times.append([seconds_until(page, line + end, start) for end in (r"\b", " .")])
    lines, predictions = zip(*times, strict=True)
    return {f"next {direction}": median(lines), "  with its prediction": median(predictions)}


def measure(page: Page, arguments: list[object], update: bool, show: Callable) -> None:
    start = time.perf_counter()
    with viewing(page, *arguments) as process:
        show({"first picture": seconds_until(page, "^inline", start)})
        show({"first prediction": seconds_until(page, r"\d .", start)})
        page.wait_for_selector("#map-scale .bar")
        show({"map": time.perf_counter() - start} | time_steps(page))
        page.keyboard.press("c")
        seconds_until(page, r"^crossline \d+ .", start)
        show(time_steps(page))
        if update:
            page.keyboard.press("t")
            start = time.perf_counter()
            page.click("#section canvas", position={"x": 500, "y": 170})
            page.keyboard.press("u")
            show({"correction to updated line": seconds_until(page, " runs/1$", start)})
        start = time.perf_counter()
        page.select_option("#direction", "slice")
        show({"first slice": seconds_until(page, "^slice", start)})
        show({"memory (GB)": peak_bytes(process) / 1e9})


def peak_bytes(process: psutil.Process) -> int:
    """The most memory that it has held, where the system says, and else what it holds now."""
    status = Path(f"/proc/{process.pid}/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return 1024 * int(peak[1]) if peak else process.memory_info().rss


def write_tiled(survey: Path, path: Path) -> None:
    """Copies of a regular, big-endian cube side by side, numbered afresh."""
    with segyio.open(survey) as file:
        inlines, crosslines = len(file.ilines), len(file.xlines)
    traces = np.memmap(survey, np.uint8, "r", HEADER_BYTES).reshape(inlines, crosslines, -1)
    with survey.open("rb") as source, path.open("wb") as out:
        out.write(source.read(HEADER_BYTES))
        for row in range(inlines * TILES[0]):
            line = np.tile(traces[row % inlines], (TILES[1], 1))
            numbers = np.column_stack([np.full(len(line), row), np.arange(len(line))]) + 1
            # X, Y, inline and crossline, from byte 181.
            line[:, 180:196] = np.hstack([2500 * numbers, numbers]).astype(">i4").view(np.uint8)
            out.write(line.tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("survey", type=Path)
    parser.add_argument("--run", type=Path, required=True)
    parser.add_argument("--labels", type=Path, required=True, help="those that trained the run")
    options = parser.parse_args()

    def show(figures: dict[str, float]) -> None:
        for name, value in figures.items():
            print(f"{name:<30}{value:8.2f}   load {psutil.getloadavg()[0]:.1f}", flush=True)

    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        program, large = shutil.which("chromium"), Path(scratch, "large.sgy")
        browser = playwright.chromium.launch(executable_path=program, chromium_sandbox=not is_root)
        # The page allows no evaluated script, and the timings need one.
        page = browser.new_page(viewport={"width": 1400, "height": 800}, bypass_csp=True)
        page.set_default_timeout(600_000)
        run = f"--run={options.run}"
        print(options.survey)
        given = [options.survey, run, f"--data.labels={options.labels}", f"--out={scratch}/small"]
        measure(page, given, True, show)
        write_tiled(options.survey, large)
        print("Ten times as large")
        measure(page, [large, run, f"--out={scratch}/large"], False, show)


if __name__ == "__main__":
    main()
