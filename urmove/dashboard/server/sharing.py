"""What the Share panel shows: the read-only link to a view, and its QR code."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any
from urllib.parse import urlencode, urlsplit

import flask
import segno

from urmove.dashboard.server.access import LOOPBACK, PREVIEW_PATH
from urmove.dashboard.server.forwarding import is_forwarded
from urmove.dashboard.server.sample_visits import is_visiting, visited
from urmove.dashboard.server.scenes import Site
from urmove.dashboard.server.tokens import Tokens
from urmove.dashboard.server.workspace_list import WorkspaceList
from urmove.dashboard.ui.tour import SAMPLE
from urmove.dashboard.ui.view import View
from urmove.errors import UrmoveError
from urmove.workspace import Workspace

_STAGE_SHARED = ("map", "layers")
_ONLY_THIS_MACHINE = (
    "Only this computer can reach this server. To let a room in, start it again so that it listens "
    "on the network, as “Letting a room in” in the manual’s Sharing page shows. The link and its "
    "QR code are then here."
)
_LOCAL_LINK = (
    "This link works only on this computer. For one that others can use, open the dashboard "
    "through its proxy, or see “Letting a room in” in the manual’s Sharing page."
)


def add_sharing(
    server: flask.Flask,
    workspaces: WorkspaceList,
    site: Site,
    tokens: Tokens | None,
    network_roots: Sequence[str],
) -> None:
    """Both routes take a POST, which the read-only link is refused."""

    @server.post("/share/link")
    def share_link() -> dict[str, Any]:
        """The browser sends its address in parts: the `root`, the `state` and the `stage`."""
        given = flask.request.get_json()
        kinds = {"root": str, "state": dict, "stage": dict}
        if not isinstance(given, dict) or any(type(given.get(k)) is not kinds[k] for k in kinds):
            flask.abort(400)
        page, values, notes = _shared_view(workspaces, site, given["state"])
        if page:
            values |= {
                name: given["stage"][name] for name in _STAGE_SHARED if given["stage"].get(name)
            }
        preview = f"{PREVIEW_PATH[1:]}/{page}?{urlencode(values)}"
        if tokens is None:
            return {"preview": preview, "links": [], "notes": [_ONLY_THIS_MACHINE, *notes]}

        roots: Sequence[str] = [given["root"]]
        if _is_loopback(given["root"]) and not is_forwarded(flask.request):
            roots = network_roots or roots
            notes += [] if network_roots else [_LOCAL_LINK]
        query = urlencode(values | {"token": tokens.read_only})
        links = [f"{root}{page}?{query}" for root in roots]
        return {
            "preview": preview,
            "links": [{"address": link, "qr_code": _qr_code(link)} for link in links],
            "notes": notes,
        }

    @server.post("/share/revoke")
    def revoke_link() -> tuple[str, int]:
        if tokens is None:
            raise UrmoveError("This server has no read-only link.")
        tokens.revoke_read_only()
        return "", 204


def _shared_view(
    workspaces: WorkspaceList, site: Site, state: Mapping[str, Any]
) -> tuple[str, dict[str, Any], list[str]]:
    """The page and the values for the link, and notes on what it leaves out.

    The link itself must not tell of what the audience may not see, such as a cell log's name.
    """
    owner = workspaces.opened
    audience: Workspace = workspaces.audience
    if owner.path != audience.path:
        return "", {}, [f"The link shows only {audience.manifest.name}, not the open workspace."]
    visit = {SAMPLE: 1} if is_visiting(owner, state) else {}
    owner, audience = visited(owner, state), visited(audience, state)
    page = site.page_of(owner, state)
    if page.is_owners or page.lacks(audience):
        return "", {}, ["The audience does not get this page, so the link opens the first one."]
    own = site.view_of(owner, page, state).fitted(owner)
    theirs = site.view_of(audience, page, state).fitted(audience)
    names = [each.name for each in fields(page.view) if each.name != "page"]
    values = {name: state[name] for name in names if state.get(name) is not None}
    altered = {
        name: getattr(theirs, name) for name in names if getattr(theirs, name) != getattr(own, name)
    }
    # Another cell log also unsets what was chosen within the owner's, such as a base.
    change = altered if isinstance(own, View) else own.after(owner, dict(altered))
    values = {
        name: value
        for name, value in (values | dict(change)).items()
        if name in values and value is not None
    }
    note = "The audience cannot choose all that this view has, so theirs differs."
    return page.name, values | visit, [note] if altered else []


def _is_loopback(address: str) -> bool:
    try:
        return urlsplit(address).hostname in LOOPBACK
    except ValueError:
        flask.abort(400)


def _qr_code(link: str) -> str | None:
    try:
        return segno.make(link, micro=False).svg_data_uri(light="white", omitsize=True)
    except segno.DataOverflowError:
        return None
