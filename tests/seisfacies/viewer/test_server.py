import socket
from urllib.parse import urlsplit

import pytest
import requests

from common.errors import InputError
from seisfacies.viewer.server import listen

STROKE = {"tool": "pick", "name": "Top", "points": [[3, 20]]}


@pytest.fixture
def web():
    with requests.Session() as session:
        session.trust_env = False
        yield session


def test_only_the_printed_address_is_answered(viewer, dipping, web, tmp_path):
    address = viewer(dipping).address
    parts = urlsplit(address)
    root = f"http://{parts.netloc}"
    assert parts.hostname == "127.0.0.1"
    refused = [
        *(web.get(root + path) for path in ("/", "/main.js", "/wrong/", parts.path[:-2] + "/")),
        web.post(f"{root}/stroke", json=STROKE),
        web.post(f"{address}stroke", json=STROKE, headers={"Origin": "http://example.org"}),
        web.post(f"{address}stroke", json=STROKE, headers={"Origin": "http://127.0.0.1:1"}),
        web.post(f"{address}stroke", json=STROKE, headers={"Origin": "null"}),
        web.get(address, headers={"Host": "example.org"}),
        web.get(address, headers={"Host": "localhost.example.org"}),
    ]
    assert [response.status_code for response in refused] == [403] * len(refused)
    assert not (tmp_path / "out" / "picks").exists()

    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert web.post(f"{address}stroke", json=STROKE, headers=tunnel).json()["horizons"] == ["Top"]
    assert web.get(f"{address}report", params={"of": ".."}).status_code == 404
    for wrong in {"points": []}, {"position": 99}, {"position": -1}, {"survey": 1}, {"name": ""}:
        response = web.post(f"{address}stroke", json=STROKE | wrong)
        assert (response.status_code, [*response.json()]) == (400, ["error"])


def test_a_second_viewer_of_one_folder_is_refused(viewer, dipping, cli, tmp_path, capsys):
    viewer(dipping)
    with pytest.raises(SystemExit):
        cli("view", dipping, "--out", tmp_path / "out", "--browser", "false")
    assert "another job is writing here" in capsys.readouterr().err


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        listen(taken.getsockname()[1])
