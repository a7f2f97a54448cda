from playwright.sync_api import expect

from urmove.dashboard.words import percent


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
    expect(viewer["#readout h2"]).to_have_text("Likeliest places after 15 min")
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
        assert figures["here"] == percent(chances[place])
        assert figures["offline"] == percent(chances["(offline)"])
        replay = viewer.page.get_by_text("A replay, not a forecast")
        expect(replay).to_be_visible(visible=model == "hindsight")

    viewer.press("Whole crowd")
    viewer["#ahead input"].fill("15")
    crowd = forecast_shown(viewer, demo.city, "markov").crowd().loc[15]
    assert viewer.rows()[0] == (demo.city.places().name_of(crowd.idxmax()), f"{crowd.max():,.0f}")
    viewer["#readout button"].first.click()
    expect(viewer.button("One person")).to_have_attribute("aria-pressed", "true")
    expect(viewer["#details h2"]).to_have_text(demo.city.places().name_of(crowd.idxmax()))


def test_scrub_and_play_before_the_forecast_arrives(viewer, demo):
    viewer.page.emulate_media(reduced_motion="reduce")  # so it does not start by itself
    viewer.open(demo)
    release = viewer.delay_scenes()
    viewer.button("Forecast").click()
    viewer["#ahead input"].fill("13")
    viewer.button("Play").click()
    release()
    expect(viewer["#readout h2"]).to_have_text("Likeliest places after 15 min")
