"""Files out of a page and into it. Each page declares what it offers and takes."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

import flask

from urmove.dashboard.server.access import CurrentCity
from urmove.dashboard.server.endpoints import json_reply
from urmove.dashboard.server.live import Live
from urmove.dashboard.server.scenes import Site
from urmove.dashboard.ui import words
from urmove.dashboard.ui.view import View
from urmove.errors import UrmoveError
from urmove.workspace import credited


def add_downloads(server: flask.Flask, current: CurrentCity, site: Site, live: Live) -> None:
    @server.get("/download/<name>.<suffix>")
    def download(name: str, suffix: str) -> flask.Response:
        city, query = current(), flask.request.args
        if query.get("live") and (followed := live.follow(city)):
            city = followed.city
        pages = [site.page_of(city, query), *site.pages.values()]
        offering = next((page for page in pages if name in page.downloads), None)
        if not offering or suffix not in offering.downloads[name].formats:
            flask.abort(404)
        page = site.page_of(city, {"page": offering.name})
        if lack := page.lacks(city):
            raise UrmoveError(lack)
        offer, view = page.downloads[name], site.view_of(city, page, query).fitted(city)
        with TemporaryDirectory() as folder:
            path = Path(folder, f"{name}.{suffix}")
            offer.write(credited(offer.make(city, view), city), path)
            content = io.BytesIO(path.read_bytes())
        stem = words.file_stem(view, city) if isinstance(view, View) else page.name
        return flask.send_file(content, as_attachment=True, download_name=f"{stem}-{path.name}")


def add_uploads(server: flask.Flask, current: CurrentCity, site: Site) -> None:
    @server.put("/<page_name>/upload")
    def upload(page_name: str) -> flask.Response:
        """It streams to the disk, which Dash's own upload cannot. The reply is a change."""
        page, request = site.pages.get(page_name), flask.request
        if not page or not page.upload:
            flask.abort(404)
        request.max_content_length = page.most_upload_bytes
        return json_reply(
            page.upload(current(), request.args.get("name", ""), request.stream) or {}
        )
