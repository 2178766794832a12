"""The web server. It listens on loopback alone, and answers only under its secret path."""

import asyncio
import hmac
import inspect
import re
import secrets
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from common.errors import InputError
from common.reports.arrays import SCRIPTS
from seisfacies.viewer.actions import Actions
from seisfacies.viewer.workspace import Workspace

LOOPBACK = "127.0.0.1"
# On any port, since an SSH tunnel may use another.
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
STATIC = Path(__file__).parent / "static"
# Windows' registry may give scripts a type that browsers refuse.
TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
PAGE_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'"
# A run's folder may come from anyone, so its report is kept apart from the viewer.
REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; img-src data:; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'"
)


def listen(port: int) -> socket.socket:
    """A socket on `port` of the loopback, or on a free one for 0."""
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"--port {port} is in use or not allowed. Leave it out.") from error


def serve(workspace: Workspace, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Call `announce` with the viewer's address, and answer until interrupted."""
    token = secrets.token_urlsafe(24)
    app = application(workspace, token)
    announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/")
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)


def application(workspace: Workspace, token: str) -> web.Application:
    app = web.Application(middlewares=[_guard(token)])
    # Every route is listed here, so no part of a request ever becomes a path.
    for path in *STATIC.iterdir(), *SCRIPTS.iterdir():
        name = "" if path.suffix == ".html" else path.name
        app.router.add_get(f"/{token}/{name}", _sender(path))
    for name, action in inspect.getmembers(Actions(workspace), inspect.ismethod):
        if not name.startswith("_"):
            app.router.add_post(f"/{token}/{name}", _answerer(action))

    async def report(request: web.Request) -> web.Response:
        folder = (workspace.runs() | workspace.exports()).get(request.query.get("of", ""))
        if not folder or not (folder / "report.html").is_file():
            raise web.HTTPNotFound
        return _file(folder / "report.html", REPORT_POLICY)

    app.router.add_get(f"/{token}/report", report)
    return app


def _guard(token: str) -> Callable[..., Awaitable[web.StreamResponse]]:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        given = request.rel_url.raw_path.lstrip("/").partition("/")[0]
        is_allowed = (
            hmac.compare_digest(given.encode(errors="replace"), token.encode())
            # Another site's name may be made to point here, and its page may post here.
            and OWN_HOST.fullmatch(host)
            and request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        )
        if not is_allowed:
            raise web.HTTPForbidden(text="Open the whole address that `seisfacies view` printed.")
        response = await handler(request)
        response.headers.update(HEADERS)
        return response

    return guard


def _sender(path: Path) -> Handler:
    async def send(_: web.Request) -> web.Response:
        return _file(path, PAGE_POLICY)

    return send


def _file(path: Path, policy: str) -> web.Response:
    headers = {"Content-Security-Policy": policy}
    kind = TYPES.get(path.suffix)
    return web.Response(body=path.read_bytes(), content_type=kind, charset="utf-8", headers=headers)


def _answerer(action: Callable) -> Handler:
    """Read a request as the type of the action's argument, and answer it in a thread."""
    (parameter,) = inspect.signature(action).parameters.values()

    async def answer(request: web.Request) -> web.Response:
        try:
            message = parameter.annotation.model_validate_json(await request.read())
            return web.json_response(await asyncio.to_thread(action, message))
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
        except InputError as error:
            cause = str(error)
        except OSError as error:
            cause = f"Not done. {error.filename or 'The disk'}: {error.strerror}."
        return web.json_response({"error": cause}, status=400)

    return answer
