import os
import shutil
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The folder of unpacked real samples that SUBSURFACE_SAMPLES names."""
    if not os.environ.get("SUBSURFACE_SAMPLES"):
        pytest.skip("SUBSURFACE_SAMPLES is not set")
    return Path(os.environ["SUBSURFACE_SAMPLES"])


@pytest.fixture(autouse=True, scope="session")
def _leave_no_trace(tmp_path_factory):
    """Keep tests out of the user's cache and W&B account."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUBSURFACE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("WANDB_MODE", "disabled")
        yield


@pytest.fixture(autouse=True, scope="session")
def _same_precision_on_every_cpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("common.training.devices.hardware.cpu_has_bf16", lambda: False)
        yield


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server of `server.files`, which answers ranges.

    It cuts the connection halfway for names in `server.cut`, and first gives each of
    `server.faults`: a status, "cut", "hang up", "page" or "whole".
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.lstrip("/")
            httpd.requests.append(name)
            httpd.headers.append(self.headers)
            fault = httpd.faults.pop(0) if httpd.faults else None
            if fault == "hang up":
                return
            start = 0 if fault == "whole" else int(self.headers.get("Range", "bytes=0-")[6:-1])
            content = httpd.files.get(name, b"")[start:]
            status = (
                404 if name not in httpd.files else 416 if not content else 206 if start else 200
            )
            self.send_response(fault if isinstance(fault, int) else status)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Content-Type", "text/html" if fault == "page" else "application/zip")
            if fault == 429:
                self.send_header("Retry-After", "7")
            self.end_headers()
            is_cut = fault == "cut" or name in httpd.cut
            with suppress(ConnectionError):
                self.wfile.write(content[: len(content) // 2] if is_cut else content)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("SUBSURFACE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.cut, httpd.requests = {}, set(), []
        httpd.headers, httpd.faults, httpd.pauses = [], [], []
        monkeypatch.setattr("common.io.transfer.time", SimpleNamespace(sleep=httpd.pauses.append))
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, chromium_sandbox=not is_root)


@pytest.fixture
def page(chromium):
    """A tab in headless Chromium. An error in any script of its window fails the test."""
    context, errors = chromium.new_context(viewport={"width": 1300, "height": 800}), []
    context.on("weberror", lambda error: errors.append(error.error))
    context.set_default_timeout(120_000)
    yield context.new_page()
    context.close()
    assert not errors
