"""`fit` and `predict`, each run as the command that a user would type."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from common.settings import plain

TAIL_BYTES = 4000
SECONDS_TO_STOP = 3
PROGRESS_BAR = re.compile(r"(?:(.*?): )? *(\d+)%\|")

Status = Literal["running", "done", "failed", "cancelled"]


class Job:
    """A command that fills the folder `out`. It writes to a log, so it can outlive the viewer."""

    def __init__(self, verb: str, arguments: list[str], out: Path) -> None:
        self.verb, self.out, self.log = verb, out, out.with_suffix(".log")
        self._is_cancelled = False
        command = ["seisfacies", verb, *arguments, f"--out={out}"]
        out.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("wb") as log:
            log.write(f"{subprocess.list2cmdline(command)}\n".encode())
            log.flush()
            self._process = subprocess.Popen(
                [sys.executable, "-m", *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
            )

    @property
    def status(self) -> Status:
        code = self._process.poll()
        if code is None:
            return "running"
        return "done" if code == 0 else "cancelled" if self._is_cancelled else "failed"

    def progress(self) -> dict[str, Any]:
        """The command's last words, and the share done of its current stage if it shows one."""
        status = self.status
        with self.log.open("rb") as log:
            log.readline()
            log.seek(max(log.tell(), self.log.stat().st_size - TAIL_BYTES))
            tail = log.read().decode(errors="replace")
        text, share = (tail.strip().splitlines() or ["Starting."])[-1], None
        if status == "failed" and "seisfacies: " in tail:
            text = tail.rpartition("seisfacies: ")[2].strip()
        elif bar := PROGRESS_BAR.match(text):
            text, share = bar[1] or "", int(bar[2]) / 100
        return {"verb": self.verb, "status": status, "text": text, "share": share}

    def cancel(self) -> None:
        """Stop the command, and delete what it has left unfinished."""
        if self.status != "running":
            return
        self._is_cancelled = True
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_STOP)
        self._process.kill()
        if self._process.wait():
            shutil.rmtree(self.out, ignore_errors=True)


def flags(group: str, settings: Mapping[str, Any]) -> list[str]:
    """`--group.name=value` for each setting that is given."""
    return [
        f"--{group}.{name}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in plain(dict(settings)).items()
        if value is not None
    ]
