"""Who is asking, and what they may do. Every request passes through here."""

import hmac
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

import flask

from urmove.dashboard.server.workspace_list import WorkspaceList
from urmove.workspace import Workspace

LOOPBACK = {"127.0.0.1", "localhost", "::1"}
_READS_BY_POST = "/_dash-update-component"

CurrentCity = Callable[[], Workspace]


@dataclass(frozen=True)
class Tokens:
    owner: str

    @staticmethod
    def from_setting() -> "Tokens | None":
        return Tokens(token) if (token := os.environ.get("URMOVE_TOKEN")) else None

    @property
    def read_only(self) -> str:
        """Follows from the owner's, so that one setting keeps both links over a restart."""
        return hmac.new(self.owner.encode(), b"read-only", "sha256").hexdigest()[:24]


def guard(
    server: flask.Flask,
    library: WorkspaceList,
    tokens: Tokens | None,
    owners_paths: Collection[str],
) -> CurrentCity:
    """With no tokens, whoever is on this machine is the owner. Gives each request's workspace."""

    for_api = Tokens.from_setting()  # which always needs one

    def check() -> flask.Response | None:
        request = flask.request
        origin = request.headers.get("Origin")
        if origin is not None and origin.partition("://")[2] != request.host:
            return _refuse("Requests from other sites are refused.")
        # Or a web page could read the data by pointing its own name at this address.
        if tokens is None and urlsplit(f"//{request.host}").hostname not in LOOPBACK:
            return _refuse("This server answers only as 127.0.0.1 or localhost.")
        if request.path.startswith("/api/"):
            return _check_bearer(tokens or for_api)
        if tokens is None:
            flask.g.is_owner = True
        elif request.path != "/healthz":
            flask.g.is_owner = _matches(tokens.owner)
            if not flask.g.is_owner and not _matches(tokens.read_only):
                return _refuse("Open the link that you were given, with its token.", 401)
            reads = request.method in ("GET", "HEAD") or request.path == _READS_BY_POST
            if not flask.g.is_owner and (not reads or request.path.rstrip("/") in owners_paths):
                return _refuse("This link is read-only.")
        return None

    # First, as Dash's own hooks already work on the layout.
    server.before_request_funcs.setdefault(None, []).insert(0, check)

    @server.after_request
    def finish(response: flask.Response) -> flask.Response:
        token = flask.request.args.get("token")
        if tokens and token and (_matches(tokens.owner) or _matches(tokens.read_only)):
            response.set_cookie(_cookie_name(), token, httponly=True, samesite="Lax")
        response.headers["X-Frame-Options"] = "SAMEORIGIN"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    def current() -> Workspace:
        is_owner = flask.has_request_context() and flask.g.get("is_owner")
        return library.opened if is_owner else library.audience

    return current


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
