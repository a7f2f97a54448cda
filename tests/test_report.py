"""A report holds what was asked, compares like with like, and keeps the owner's choices."""

import base64
import html
import io
import itertools
import re

import numpy as np
import pandas as pd
import pytest
import shapely
from dashboard.viewer import act, action, post, scene
from PIL import Image, PngImagePlugin

import urmove
from urmove.cli import main
from urmove.dashboard.server.app import create_app
from urmove.output.report.choices import SECTIONS, kept_choices
from urmove.output.report.lettering import letter
from urmove.output.report.svg_map import Dot, SvgMap

PLACES = pd.DataFrame(
    {
        "ap": list("abcd"),
        "name": ["Square", "Theatre", "Library", "Quay"],
        "lat": [47.470, 47.473, 47.476, 47.479],
        "lon": -0.55,
    }
)
SCRIPT = "<script>alert(1)</script>"
WHOLE_DAY = {"minute": 0, "minutes": 1500}


def imported(folder, rows):
    return urmove.import_logs(folder, rows, access_points=PLACES, holidays="none", quiet=True)


@pytest.fixture(scope="module")
def counters(tmp_path_factory):
    """From March 2024 the Square has half as many again. The Quay is broken in that month."""
    days = pd.date_range("2023-12-01", "2024-03-31")
    rows = pd.MultiIndex.from_product([days, PLACES["ap"]], names=["time", "ap"]).to_frame()
    is_march = rows["time"] >= "2024-03-01"
    rows["count"] = np.where(is_march & (rows["ap"] == "a"), 1500, 1000)
    rows = rows[~(is_march & (rows["ap"] == "d"))].reset_index(drop=True)
    return imported(tmp_path_factory.mktemp("report") / "counters", rows)


@pytest.fixture(scope="module")
def walkers(tmp_path_factory):
    """For nine days, 23 people walk from a by b to c. On the last they stay longer at c."""
    rows = []
    for day, user in itertools.product(pd.date_range("2015-10-05", periods=9), range(23)):
        times = day + pd.to_timedelta([600, 605, 610, 730 if day.day == 13 else 630], "min")
        rows += zip([f"u{user}"] * 3, "abc", times[:-1], times[1:], strict=True)
    table = pd.DataFrame(rows, columns=["user", "ap", "start", "end"])
    return imported(tmp_path_factory.mktemp("report") / "walkers", table)


@pytest.fixture(autouse=True)
def _no_kept_choices(counters, walkers):
    for city in (counters, walkers):
        (city.path / "report.json").unlink(missing_ok=True)


@pytest.fixture
def written(tmp_path):
    def write(city, *period, **options):
        urmove.write_report(city, tmp_path / "report.html", *period, **options)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return write


def words_of(page):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page.partition("<body>")[2])).split())


def findings(page):
    return words_of("<body>" + page.partition('id="findings">')[2].partition("</section>")[0])


def client_of(city):
    return create_app(city).server.test_client()


def downloaded(client, name="report", **view):
    response = client.get(f"/download/{name}.html", query_string=view)
    assert response.status_code == 200, response.text
    return response.text


def logo_file(**options):
    Image.new("RGB", (40, 20), "red").save(file := io.BytesIO(), "PNG", **options)
    return file.getvalue()


def test_one_day_against_five_is_no_drop(walkers, written):
    days = {"compare_with": ("2015-10-05", "2015-10-10"), "exact": True}
    said = findings(written(walkers, "2015-10-12", "2015-10-13", **days))
    assert "23.0 people a day, against 23.0 from 5 Oct to 9 Oct 2015 (0%)" in said
    assert "not alike" not in said
    assert "not alike" in findings(written(walkers, "2015-10-11", "2015-10-12", **days))


def test_a_broken_counter_is_no_drop_and_a_month_follows_the_month_before(counters, written):
    page = written(counters, month="last", sections=["changes"])
    assert "1,167 passers-by a day, against 1,000 in February 2024 (+17%)" in findings(page)
    assert "the 3 that have figures in both periods" in findings(page)
    assert not re.search("access point|Wi-Fi|people", words_of(page))


def test_it_claims_no_more_days_than_the_data_has(walkers, written):
    text = words_of(written(walkers, month="2015-10", area=shapely.box(-1, 47, 0, 48)))
    assert "The data covers only Mon 5 to Tue 13 Oct 2015" in text
    assert "The mean over Mon 5 to Tue 13 Oct 2015" in text


@pytest.mark.parametrize(
    ("view", "first_finding"),
    [
        (
            {"ask": "compare", "overlay": "duration", "base_day": "2015-10-12"},
            "Against Mon 12 Oct 2015, visits grew longer at 1 and shorter at 0 of 3",
        ),
        (
            {"page": "routes", "show": "between", "origin": "a", "destination": "c"},
            "The likeliest way from Square to Library goes by Theatre, with a chance of 100%",
        ),
        (
            {"page": "routes", "show": "journeys"},
            "Journeys between clusters: the most went from Square to Library (23 journeys)",
        ),
        (
            {"page": "trends", "places": "b"},
            "Theatre had 23 people a day from 5 Oct to 13 Oct 2015",
        ),
        (
            {"page": "forecast", "subject": "outlook", "places": "b"},
            "The outlook for Theatre, Wed 14 Oct 2015: busiest on Wednesday at 10:00",
        ),
    ],
)
def test_it_begins_with_what_was_on_screen(walkers, view, first_finding):
    page = downloaded(client_of(walkers), "exact-report", day="2015-10-13", **WHOLE_DAY, **view)
    assert findings(page).startswith(f"Findings {first_finding}")


def test_an_effect_is_in_the_words_of_the_page(counters):
    client = client_of(counters)
    view = {"page": "trends", "study": "effect", "places": "a", "changed": "2024-03-01"}
    sentence = str(counters.effect(["a"], "2024-03-01"))
    assert "50% higher" in sentence and sentence[1:] in findings(downloaded(client, **view))


def test_a_closure_has_the_published_figures(demo_path, written):
    city, hour = urmove.Workspace(demo_path), ("2026-05-13 12:00", "2026-05-13 13:00")
    street = city.street_load(*hour).geometry.iloc[0]
    moves = city.published().closure(street, *hour).rerouted_moves
    assert f"would send {moves:,} moves another way" in written(
        city, *hour, closure=street, sections=[]
    )


def test_every_section_is_published_by_default(walkers, written):
    urmove.set_districts(walkers.path, shapely.box(-1, 47, 0, 48))
    options = {
        "sections": [name for name in SECTIONS if name not in ("effect", "closure", "who")],
        "between": ("a", "c"),
        "area": shapely.box(-1, 47, 0, 48),
    }
    day = "2015-10-13", "2015-10-14"
    page, exact = written(walkers, *day, **options), written(walkers, *day, exact=True, **options)
    assert page == written(walkers.published(), *day, exact=True, **options)
    pairs = zip(*(of.split('<section id="section-')[1:] for of in (page, exact)), strict=True)
    alike = [re.findall("<h2>([^<]+)", one)[0] for one, other in pairs if one == other]
    assert alike == ["From Square to Library"]  # There is one way, so its chance is 100% in both.


def test_next_months_report_is_one_command(counters, tmp_path, monkeypatch):
    def report(*options):
        arguments = ["report", str(counters.path), "-o", str(tmp_path / "r.html"), *options]
        monkeypatch.setattr("sys.argv", ["urmove", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        assert not stop.value.code
        return (tmp_path / "r.html").read_text(encoding="utf-8")

    (tmp_path / "logo.png").write_bytes(logo_file())
    look = "--title", SCRIPT, "--notes", "{{ 6 * 7 }} <b>", "--logo", str(tmp_path / "logo.png")
    first = report("--month", "2023-12", *look, "--sections", "changes", "--place", "b", "--keep")
    assert "“What changed” is left out" in first
    assert "Once" in report("--title", "Once", "--logo", "")
    page = report("--month", "last")
    assert "<script" not in page and '<img src="data:image/png' in page
    for part in [SCRIPT, "{{ 6 * 7 }} <b>", "Theatre had 1,000 passers-by a day in March 2024"]:
        assert part in words_of(page)
    assert "What changed" in page and "The busiest counter" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sections": ["weather"]}, "no section 'weather'"),
        ({"sections": ["routes"]}, "counters follow nobody"),
        ({"sections": ["effect"]}, "--changed-on"),
        ({"changed_on": "2024-03-01"}, "at which places"),
        ({"places": ["z"]}, "no such counter"),
        ({"month": "March"}, "like 2024-03"),
        ({"title": "x" * 201}, "at most 200"),
        ({"logo": __file__}, "PNG, JPEG"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_kept(counters, written, options, message):
    with pytest.raises(urmove.UrmoveError, match=message):
        written(counters, keep=True, **options)
    assert not (counters.path / "report.json").exists()


def test_a_damaged_file_of_choices_is_not_overwritten(counters, written):
    (counters.path / "report.json").write_text(damaged := '{"logo": "\\"><script>"}')
    with pytest.raises(urmove.UrmoveError, match=r"Mend report\.json"):
        written(counters, title="New", keep=True)
    assert (counters.path / "report.json").read_text() == damaged


def test_only_the_pixels_of_a_logo_are_kept(counters):
    client, text = client_of(counters), PngImagePlugin.PngInfo()
    text.add_text("Comment", SCRIPT)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg">{SCRIPT}</svg>'
    assert "SVG is not taken" in client.put("/report/upload?name=a.png", data=svg).text
    client.put("/report/upload?name=a.png", data=logo_file(pnginfo=text) + SCRIPT.encode())
    logo = base64.b64decode(kept_choices(counters).logo)
    assert b"script" not in logo and Image.open(io.BytesIO(logo)).size == (40, 20)


def test_the_owner_chooses_on_the_page_and_the_link_cannot(walkers):
    owner, link = client_of(walkers), client_of(walkers)
    link.environ_base["urmove.is_preview"] = True
    act(owner, "report", "title", "Our town")
    act(owner, "report", "leave_out", "routes")
    ways = {"show": "between", "origin": "a", "destination": "c"}
    assert act(owner, "routes", "keep_in_reports", **ways)["view"]["page"] == "report"
    act(owner, "explore", "keep_in_reports", ask="area", area="-1_47_0_47_0_48_-1_48")
    kept = kept_choices(walkers)

    assert "Who uses the area" in downloaded(owner, "month", page="report")
    page = downloaded(link, day="2015-10-13", **WHOLE_DAY)
    assert "<h1>Our town</h1>" in page and "From Square to Library" in page
    assert "The routes that" not in page and "Who uses" not in page
    assert "keep_in_reports" not in str(scene(link)["panels"])
    for page, step in [
        ("report", action("title", "Theirs")),
        ("trends", action("keep_in_reports")),
    ]:
        assert post(link, page=page, steps=[step]).status_code == 403
    assert link.put("/report/upload?name=a.png", data=logo_file()).status_code == 403
    assert link.get("/download/month.html").status_code == 403
    assert kept_choices(walkers) == kept


@pytest.mark.parametrize("spread", [0, 15, 150])
def test_names_and_numbers_never_overprint(spread):
    sheet, random = SvgMap((0, 0, 0.02, 0.01), None), np.random.default_rng(spread)
    points = (np.array([690, 20]) - abs(random.normal(0, spread + 1e-9, (30, 2)))).clip(1)
    dots = [
        Dot(at, 6, "#fff", "Wide name " * (1 + rank % 4), str(rank) * (rank < 10), is_named=True)
        for rank, at in enumerate(points)
    ]
    badges, names = letter(dots, sheet)
    rooms = [shapely.Point(badge.at).buffer(7.5) for badge in badges]
    for (x, y), _, width in names:
        rooms.append(shapely.box(x - width / 2, y - 7, x + width / 2, y + 7))
    assert len(badges) == 10 and names
    assert not any(one.intersects(other) for one, other in itertools.combinations(rooms, 2))
    assert shapely.box(0, 0, sheet.width, sheet.height).contains(shapely.union_all(rooms))
