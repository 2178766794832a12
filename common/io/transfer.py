"""A large file over HTTP, through cuts and a busy server."""

import logging
import time
from pathlib import Path

import requests
from requests import exceptions
from tqdm.auto import tqdm
from urllib3.exceptions import ProtocolError, ReadTimeoutError

# Zenodo has refused the default agent of requests. Ranges count the bytes of an unencoded file.
HEADERS = {"User-Agent": "subsurface-geology/0.1", "Accept-Encoding": "identity"}
TIMEOUT_SECONDS = 30
PAUSES = (1, 2, 4, 8, 16, 32)
LONGEST_PAUSE = 120
CHUNK_BYTES = 2**16

log = logging.getLogger(__name__)


class TransferError(Exception):
    """Why a file did not arrive, in a few words."""


def transfer(url: str, partial: Path) -> None:
    """Fetch what the file `partial` still lacks. It gives up after several tries gain nothing."""
    failures, most, has_answered = 0, _size(partial), False
    while True:
        try:
            return _fetch_rest(url, partial)
        except requests.RequestException as error:
            has_answered |= _is_cut(error) or not isinstance(error, exceptions.ConnectionError)
            if _size(partial) > most:
                failures, most, has_answered = 0, _size(partial), True
            if failures == len(PAUSES) or not (has_answered and _may_pass(error)):
                raise TransferError(_cause(error)) from error
            pause = max(PAUSES[failures], _asked_pause(error))
            log.info("%s: %s. Trying again in %d s.", partial.stem, _cause(error), pause)
            time.sleep(pause)
            failures += 1


def _fetch_rest(url: str, partial: Path) -> None:
    have = _size(partial)
    headers = HEADERS | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if response.status_code == requests.codes.range_not_satisfiable and have:
            return  # Nothing is left to fetch.
        response.raise_for_status()
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise TransferError("a web page came in its place, as from a proxy or a login")
        start = have if response.status_code == requests.codes.partial_content else 0
        length = response.headers.get("Content-Length", "")
        total = start + int(length) if length.isdigit() else None
        bar = tqdm(desc=partial.stem, initial=start, total=total, unit="B", unit_scale=True)
        with bar, partial.open("ab" if start else "wb") as file:
            for chunk in response.iter_content(CHUNK_BYTES):
                bar.update(file.write(chunk))


def _size(partial: Path) -> int:
    return partial.stat().st_size if partial.exists() else 0


def _is_cut(error: requests.RequestException) -> bool:
    """requests gives a server that hangs up or stalls the same error as one that is not there."""
    return any(isinstance(cause, ProtocolError | ReadTimeoutError) for cause in error.args)


def _may_pass(error: requests.RequestException) -> bool:
    if error.response is None:
        return not isinstance(error, ValueError)  # Such as a mistyped proxy.
    status = error.response.status_code
    return status == requests.codes.too_many_requests or status >= requests.codes.server_error


def _asked_pause(error: requests.RequestException) -> int:
    asked = "" if error.response is None else error.response.headers.get("Retry-After", "")
    return min(int(asked), LONGEST_PAUSE) if asked.isdigit() else 0


def _cause(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code}"
    causes = {
        exceptions.SSLError: "the secure connection failed. Behind a company's proxy, set "
        "REQUESTS_CA_BUNDLE to its certificate",
        exceptions.ProxyError: "the proxy failed or refused. Check HTTPS_PROXY",
        ValueError: "its address or the proxy's cannot be used. Check HTTPS_PROXY",
        exceptions.ChunkedEncodingError: "the connection was cut",
        exceptions.ReadTimeout: "the server stopped answering",
    }
    known = (cause for kind, cause in causes.items() if isinstance(error, kind))
    return next(
        known, "the connection was cut" if _is_cut(error) else "the server could not be reached"
    )
