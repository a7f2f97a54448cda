"""Who is asking, and what they may do. Every request passes through here."""

import hmac
from collections.abc import Callable, Collection, Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import flask

from urmove.dashboard.server import forwarding
from urmove.dashboard.server.sample_visits import visited
from urmove.dashboard.server.tokens import Tokens as Tokens
from urmove.dashboard.server.workspace_list import WorkspaceList
from urmove.workspace import Workspace

LOOPBACK = {"127.0.0.1", "localhost", "::1"}
# Under this path the whole dashboard is the audience's, whoever asks. A preview thus needs no
# other cookie, and the owner's other tabs keep their rights.
PREVIEW_PATH = "/as-audience"
_IS_PREVIEW = "urmove.is_preview"
_READS_BY_POST = "/_dash-update-component"
_FORWARDED_WITHOUT_TOKEN = (
    "This request came through a proxy, and the server has no token. Start it with one in "
    "URMOVE_TOKEN."
)

CurrentCity = Callable[[], Workspace]


def guard(
    server: flask.Flask,
    workspaces: WorkspaceList,
    tokens: Tokens | None,
    owners_paths: Collection[str],
) -> CurrentCity:
    """With no tokens, whoever is on this machine is the owner. Gives each request's workspace."""

    def check() -> flask.Response | None:
        """It never reads the body, so nothing is stored of a request that it refuses."""
        request = flask.request
        if forwarding.is_from_another_site(request):
            return _refuse("Requests from other sites are refused.")
        if tokens is None:
            if forwarding.is_forwarded(request) and request.path != "/healthz":
                return _refuse(_FORWARDED_WITHOUT_TOKEN)
            # Or a web page could read the data by pointing its own name at this address.
            if urlsplit(f"//{request.host}").hostname not in LOOPBACK:
                return _refuse("This server answers only as 127.0.0.1 or localhost.")
        if request.path.startswith("/api/"):
            return _check_bearer(tokens)
        if request.path == "/healthz" and request.method in ("GET", "HEAD"):
            return None
        if tokens and not _matches(tokens.owner) and not _matches(tokens.read_only):
            return _refuse(
                "Open the link that you were given. If it no longer works, ask for a new one.", 401
            )
        may_own = tokens is None or _matches(tokens.owner)
        flask.g.is_owner = may_own and not request.environ.get(_IS_PREVIEW)
        reads = request.method in ("GET", "HEAD") or request.path == _READS_BY_POST
        if not flask.g.is_owner and (not reads or request.path.rstrip("/") in owners_paths):
            return _refuse("This link is read-only.")
        return None

    # First, as Dash's own hooks already work on the layout.
    server.before_request_funcs.setdefault(None, []).insert(0, check)
    server.wsgi_app = _with_preview(server.wsgi_app)  # type: ignore[method-assign, assignment]

    @server.after_request
    def finish(response: flask.Response) -> flask.Response:
        request = flask.request
        token = request.args.get("token")
        if tokens and token and (_matches(tokens.owner) or _matches(tokens.read_only)):
            response.set_cookie(
                _cookie_name(),
                token,
                path=forwarding.stated_prefix(request) or "/",
                secure=forwarding.is_https(request),
                httponly=True,
                samesite="Lax",
            )
        response.headers["X-Frame-Options"] = "SAMEORIGIN"
        response.headers["X-Content-Type-Options"] = "nosniff"
        # A proxy's cache could otherwise give the owner's figures to the audience.
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    def current() -> Workspace:
        is_owner = flask.has_request_context() and flask.g.get("is_owner")
        home = workspaces.opened if is_owner else workspaces.audience
        return visited(home, flask.request.args) if flask.has_request_context() else home

    return current


def _with_preview(app: WSGIApplication) -> WSGIApplication:
    def answer(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if path.startswith(f"{PREVIEW_PATH}/"):
            environ[_IS_PREVIEW] = True
            environ["SCRIPT_NAME"] = environ.get("SCRIPT_NAME", "") + PREVIEW_PATH
            environ["PATH_INFO"] = path.removeprefix(PREVIEW_PATH)
        return app(environ, start)

    return answer


def _check_bearer(tokens: Tokens | None) -> flask.Response | None:
    given = flask.request.authorization and flask.request.authorization.token
    if tokens and given and hmac.compare_digest(given.encode(), tokens.owner.encode()):
        return None
    advice = "Send the server's token as: Authorization: Bearer TOKEN"
    off = "The API is off. Start the server with a token in URMOVE_TOKEN."
    response = flask.jsonify(error=advice if tokens else off)
    response.status_code, response.headers["WWW-Authenticate"] = 401, "Bearer"
    return response


def _matches(token: str) -> bool:
    request = flask.request
    bearer = request.authorization and request.authorization.token
    given = request.args.get("token") or bearer or request.cookies.get(_cookie_name(), "")
    return hmac.compare_digest(given.encode(), token.encode())


def _cookie_name() -> str:
    # Cookies do not keep to a port, and two servers may run on one machine.
    return f"urmove-{flask.request.environ['SERVER_PORT']}"


def _refuse(reason: str, status: int = 403) -> flask.Response:
    return flask.Response(reason, status, mimetype="text/plain")
