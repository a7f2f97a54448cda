import pandas as pd
from dashboard.odd_cities import table, walks
from playwright.sync_api import expect

from urmove.dashboard.server import jobs
from urmove.output.phrases import percent


def forecast_shown(viewer, city, model):
    time = viewer["#clock"].inner_text().removeprefix("from ")
    return city.forecast(f"{viewer.view['day']} {time}", model)


def test_it_plays_by_itself_pauses_and_stops_at_minute_15(viewer, demo):
    viewer.open(demo, "forecast")
    viewer.page.wait_for_function("dashboard.player.ahead >= 1")
    viewer["#ahead input"].fill("0")  # or a slow machine could reach the end before the click
    viewer.button("Play").click()
    viewer.button("Pause").click()
    expect(viewer.button("Play")).to_be_visible()
    viewer["#ahead input"].fill("13")
    viewer.button("Play").click()
    expect(viewer["#ahead b"]).to_have_text("+15 min")
    expect(viewer["#readout h2"]).to_contain_text("Likeliest places after 15 min")
    viewer.button("Play").click()  # from the start again
    viewer.page.wait_for_function("dashboard.player.ahead < 15")


def test_chances_and_crowds_match_the_python_api_for_each_model(viewer, demo):
    viewer.open(demo, "forecast")
    viewer["#ahead input"].fill("3")
    codes = viewer.frame["dots"]["place"]
    place = next(ap for ap in demo.city.places().labels[codes[1:]] if viewer.spot(ap))
    viewer.click_dot(place)
    expect(viewer["#details h2"]).to_have_text(demo.city.places().name_of(place))
    expect(viewer["#chances .scatterlayer .trace"].first).to_be_attached()

    viewer["#ahead input"].fill("10")
    for model in ("stay", "hindsight", "markov"):
        viewer.press(model.capitalize())
        chances = forecast_shown(viewer, demo.city, model).from_ap(place).loc[10].round(9)
        figures = viewer.figures("readout")
        for what, chance in [("here", chances[place]), ("offline", chances["(offline)"])]:
            if pd.isna(chance):
                assert figures[what].startswith(("withheld", "≤"))
            else:
                assert figures[what] == percent(chance)
        replay = viewer.page.get_by_text("A replay, not a forecast")
        expect(replay).to_be_visible(visible=model == "hindsight")

    viewer.press("Crowd")
    viewer["#ahead input"].fill("15")
    crowd = forecast_shown(viewer, demo.city, "markov").crowd().loc[15]
    assert viewer.rows()[0] == (demo.city.places().name_of(crowd.idxmax()), f"{crowd.max():,.0f}")
    viewer["#readout button"].first.click()
    expect(viewer["#details h2"]).to_have_text(demo.city.places().name_of(crowd.idxmax()))


def test_the_outcome_the_matrix_and_the_crowd_chart(viewer, demo):
    viewer.open(demo, "forecast")
    viewer["#ahead input"].fill("5")
    forecast, place = forecast_shown(viewer, demo.city, "habits"), viewer.view["place"]
    happened = forecast.outcome.from_ap(place).loc[5]
    listed = [row["change"]["place"] for row in viewer.frame["rows"] if row["change"]]
    actual = ["withheld" if pd.isna(p) else percent(p) for p in happened.reindex(listed)]
    assert set(actual) != {"withheld"}
    expect(viewer["#readout button.row em"]).to_have_text(actual)
    assert viewer.frame["rings"]
    expect(viewer["#details"]).to_contain_text(f"{forecast.basis(place).observations:,} arrivals")

    viewer.press("Over 5 min")
    chances = forecast.matrix(place, 5).to_numpy().flat
    cells = ["–" if pd.isna(p) else f"{100 * p:.0f}" if p else "·" for p in chances]
    expect(viewer[".matrix td"]).to_have_text(cells)

    place = forecast.crowd().loc[15].idxmax()
    viewer.open(demo, "forecast", subject="crowd", place=place)
    expect(viewer["#crowd-course .scatterlayer .trace"].first).to_be_attached()
    lines = viewer["#crowd-course .js-plotly-plot"].evaluate(
        "plot => Object.fromEntries(plot._fullData.map((line) => [line.name, [...line.y]]))"
    )
    assert lines["Forecast"][1:] == forecast.crowd()[place].tolist()
    assert lines["Actual"][1:] == forecast.outcome.crowd()[place].tolist()
    expect(viewer["#details"]).to_contain_text("80% interval")


def test_durations(viewer, demo):
    viewer.open(demo, "forecast", subject="durations")
    summary = demo.city.durations().summary
    assert viewer.figures("details")["Spearman correlation"] == f"{summary['spearman']:+.3f}"
    for chart in ("distribution", "over-time", "by-hour"):
        expect(viewer[f"#{chart} .trace"].first).to_be_attached()
    expect(viewer["#play"]).to_be_hidden()
    name, _ = viewer.rows()[0]
    viewer["#readout button"].first.click()
    expect(viewer["#details h2"]).to_have_text(name)


def test_a_backtest_goes_on_behind_another_page(viewer, serve, load):
    log = pd.concat(walks(8, f"2015-10-{day} 14:00Z") for day in (15, 17))
    site = serve(load(log, access_points=table(), timezone="UTC"))
    with jobs._running_slots, jobs._running_slots:  # holds the job back, however quick the machine
        viewer.open(site, "forecast", subject="backtest", day="2015-10-17", minute=840)
        expect(viewer["#details progress"]).to_be_visible()
        viewer.press("Explore")
        assert viewer.rows()[0][1] == "8"
    viewer.press("Forecast")
    briers = site.city.backtest("2015-10-17 00:00", "2015-10-18 00:00").summary()["brier"]
    expect(viewer[".scores td:nth-of-type(1)"]).to_have_text([f"{b:.3f}" for b in briers])
    expect(viewer["#verdict"]).to_contain_text("from the place alone")
    expect(viewer["#calibration .scatterlayer .trace"]).to_have_count(4)
    viewer.press("Top 1")
    expect(viewer["#details"]).to_contain_text("How often the first choice was right")

    viewer.open(site, "forecast", subject="backtest", day="2015-10-16")
    expect(viewer["#banner"]).to_contain_text("nothing to")


def test_scrub_and_play_before_the_forecast_arrives(viewer, demo):
    viewer.page.emulate_media(reduced_motion="reduce")  # so it does not start by itself
    viewer.open(demo, "forecast", subject="crowd")
    release = viewer.delay_scenes()
    viewer.button("One person").click()
    viewer["#ahead input"].fill("13")
    viewer.button("Play").click()
    release()
    expect(viewer["#readout h2"]).to_contain_text("Likeliest places after 15 min")


def test_a_place_that_the_page_chose_is_not_carried_along(viewer, demo):
    viewer.open(demo, "forecast", minute=960, day="2026-05-12")
    chosen_for_one_person = viewer.view["place"]
    viewer.press("Crowd")
    assert viewer.view["place"] != chosen_for_one_person
    viewer.press("Explore")
    assert viewer.view["place"] is None
