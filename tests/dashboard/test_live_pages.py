from urllib.request import Request, urlopen

from playwright.sync_api import expect
from tiny_logs import ACCESS_POINTS, log, people

import urmove


def test_a_posted_row_reaches_the_map(viewer, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("URMOVE_TOKEN", "secret")
    site = serve(urmove.import_logs(tmp_path / "city", access_points=ACCESS_POINTS, quiet=True))

    viewer.page.goto(f"{site.address}healthz?token=secret")

    def post(*lines):
        rows, bearer = log(*lines).to_csv(index=False).encode(), {"Authorization": "Bearer secret"}
        urlopen(Request(f"{site.address}api/sessions", rows, bearer)).close()

    viewer.open(site)
    expect(viewer["#banner"]).to_contain_text("send it live rows")
    post(f"{people(6)} A 10:00")
    expect(viewer["#readout"]).to_contain_text("Square")
    viewer.press("Live")
    expect(viewer["#details .figures p"].last).to_have_text("10:00matrices renewed")
    post(f"{people(5)} B 10:07", "late A 10:01")
    expect(viewer["#readout"]).to_contain_text("Theatre")
    assert viewer.rows() == [("Square", "7"), ("Theatre", "5")]
    assert viewer.window()[1].endswith("10:10")
    assert viewer.colour_at("B") in viewer.frame["dots"]["palette"]
    expect(viewer["#details .scores"]).to_contain_text("Stay0.238")  # 5 of 6, in 1 of 7 minutes

    viewer.press("Forecast")
    expect(viewer["#clock"]).to_have_text("from 10:07")
    viewer.press("Explore")
    viewer["#track .window"].press("ArrowLeft")
    viewer.settle()
    expect(viewer["#live"]).to_have_attribute("aria-pressed", "false")


def test_the_demo_goes_live_with_one_click_and_stays_as_it_was(viewer, demo, monkeypatch):
    monkeypatch.setattr("urmove.demo.live_replay._UNWATCHED_S", 5)  # so that it ends with the test
    version = demo.city.version
    viewer.open(demo)
    viewer.button("Live").click()
    newest = viewer["#details .figures b"].first
    expect(newest).to_contain_text("11:3", timeout=90_000)
    expect(newest).not_to_have_text(newest.inner_text())
    assert viewer.view["day"] == "2026-05-19"
    assert len(viewer.rows()) == 8
    assert demo.city.version == version


def test_answers_change_the_ranking_but_not_the_real_recommender(viewer, demo):
    viewer.open(demo, "recommend", day="2026-05-12", minute=750)
    expect(viewer["#details"]).to_contain_text("learnt from simulated rewards", timeout=180_000)

    def ranking():
        return viewer[".offer p b"].all_inner_texts()

    before = ranking()
    assert len(before) == 5
    assert [spot["name"] for spot in viewer.frame["spots"] if spot["badge"]] == before[::-1]
    expect(viewer[".offer small"].first).to_contain_text("exploration bonus")
    viewer.press(f"Dismiss {before[0]}")
    assert ranking()[0] != before[0]
    viewer.press("Forget my answers")
    assert ranking() == before
    viewer.press(f"Accept {before[-1]}")
    assert ranking().index(before[-1]) < 4
    viewer.page.get_by_role("combobox", name="Visitor").select_option("student")
    viewer.settle()
    expect(viewer["#details"]).to_contain_text(f"{before[-1]} accepted")
    viewer.press("Forget my answers")
    assert not (demo.city.path / "recommender.sqlite").exists()

    viewer.press("Learning curves")
    expect(viewer[".caution"]).to_contain_text("simulated")
    expect(viewer["#accuracy-curves .trace, #diversity-curves .trace"]).to_have_count(8)


def test_the_focus_stays_after_accept(viewer, demo):
    viewer.open(demo, "recommend", day="2026-05-12", minute=750)
    expect(viewer["#details"]).to_contain_text("learnt from simulated rewards", timeout=180_000)
    name = viewer[".offer p b"].last.inner_text()
    viewer.button(f"Accept {name}").focus()
    viewer.key("Enter")
    expect(viewer["#details"]).to_contain_text(f"{name} accepted")
    expect(viewer.button(f"Accept {name}")).to_be_focused()
    viewer.press("Forget my answers")
