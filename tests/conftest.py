import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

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
        patch.setattr("common.training.hardware.cpu_has_bf16", lambda: False)
        yield


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server of `server.files`. It cuts the connection for names in `server.cut`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.lstrip("/")
            httpd.requests.append(name)
            if name not in httpd.files:
                self.send_error(404)
                return
            content = httpd.files[name]
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if name in httpd.cut else content)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("SUBSURFACE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.cut, httpd.requests = {}, set(), []
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()
