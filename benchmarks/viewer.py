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
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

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


def clocks() -> np.ndarray:
    """The wall's seconds, and the CPU's of the viewer, its jobs and the browser together."""
    cpu = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            cpu += sum(process.cpu_times()[:4])
    return np.array([time.perf_counter(), cpu])


def until(page: Page, pattern: str, canvas: str = "section", every_ms: int = 10) -> np.ndarray:
    """The clocks once a canvas has drawn what `pattern` matches."""
    shown = f"p => RegExp(p).test(document.querySelector('#{canvas} canvas')?.dataset.shows)"
    page.wait_for_function(shown, arg=pattern, polling=every_ms)
    return clocks()


def show(name: str, seconds: np.ndarray) -> None:
    wall, cpu = seconds
    print(f"{name:<28}{wall:7.2f} s{cpu:7.2f} s of CPU   load {psutil.getloadavg()[0]:.1f}")


def time_steps(page: Page) -> None:
    times = []
    for _ in range(STEPS):
        shown = page.get_attribute("#section canvas", "data-shows") or ""
        direction, position, *_ = shown.split()
        start, line = clocks(), f"^{direction} {int(position) + 1}"
        page.keyboard.press("ArrowRight")
        times.append([until(page, line + end) - start for end in (r"\b", " .")])
    seismic, prediction = np.median(times, axis=0)
    show(f"next {direction}", seismic)
    show("  with its prediction", prediction)


def measure(page: Page, arguments: list[object], update: bool) -> None:
    start = clocks()
    with viewing(page, *arguments) as process:
        show("first picture", until(page, "^inline") - start)
        show("first prediction", until(page, r"\d .") - start)
        show("the run's map", until(page, "^(?!picks|undefined)", "map") - start)
        time_steps(page)
        page.keyboard.press("c")
        until(page, r"^crossline \d+ .")
        time_steps(page)
        if update:
            page.keyboard.press("t")
            start = clocks()
            page.click("#section canvas", position={"x": 500, "y": 100})
            page.keyboard.press("u")
            show("correction to updated line", until(page, " runs/1$", every_ms=250) - start)
            until(page, "runs/1", "map")
        start = clocks()
        page.select_option("#direction", "slice")
        show("first slice", until(page, "^slice") - start)
        print(f"{'most memory':<28}{peak_bytes(process) / 1e9:7.2f} GB")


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
        measure(page, given, update=True)
        write_tiled(options.survey, large)
        print("Ten times as large")
        measure(page, [large, run, f"--out={scratch}/large"], update=False)


if __name__ == "__main__":
    main()
