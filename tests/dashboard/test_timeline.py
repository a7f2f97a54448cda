from datetime import date, timedelta

from playwright.sync_api import expect


def check_map_follows_clock(viewer, city, by="ap"):
    people = city.window(*viewer.window(), by=by).people()
    assert viewer.figures("readout")["people"] == f"{people:,.0f}"


def point_to(viewer, hour):
    box = viewer["#track"].bounding_box()
    viewer.page.mouse.move(box["x"] + box["width"] * hour / 24, box["y"] + 20, steps=2)


def test_days_widths_and_keys_move_the_window(viewer, demo):
    first, _ = demo.city.period
    viewer.open(demo, day=first.date(), minute=600)
    expect(viewer.button("Day before")).to_be_disabled()
    viewer.press("Day after")
    assert date.fromisoformat(viewer.view["day"]) == first.date() + timedelta(days=1)
    check_map_follows_clock(viewer, demo.city)
    later = first + timedelta(days=4)
    viewer["#days input"].fill(f"{later:%Y-%m-%d}")
    expect(viewer["#days span"]).to_have_text(f"{later:%a} {later.day} {later:%b %Y}")
    viewer.press("1 h")

    viewer["#track .window"].focus()
    for key, clock in [
        ("ArrowRight", "10:05–11:05"),
        ("Shift+ArrowLeft", "09:05–10:05"),
        ("End", "23:00–24:00"),
        ("Home", "00:00–01:00"),
        ("ArrowLeft", "00:00–01:00"),
    ]:
        viewer.key(key)
        expect(viewer["#clock"]).to_have_text(clock)
    viewer.press("Day")
    expect(viewer["#clock"]).to_have_text("00:00–24:00")


def test_the_map_follows_a_drag_before_it_ends(viewer, demo):
    viewer.open(demo, minute=540, minutes=60)
    point_to(viewer, 9.5)
    viewer.page.mouse.down()
    point_to(viewer, 14.5)
    expect(viewer["#clock"]).to_have_text("14:00–15:00")
    people = demo.city.window(*viewer.window()).people()
    expect(viewer["#readout .figures b"].first).to_have_text(f"{people:,.0f}")
    viewer.page.mouse.up()
    viewer.settle()

    for edge, hour, clock in [("end", 16, "14:00–16:00"), ("start", 13, "13:00–16:00")]:
        viewer[f"[data-edge={edge}]"].hover()
        viewer.page.mouse.down()
        point_to(viewer, hour)
        viewer.page.mouse.up()
        viewer.settle()
        expect(viewer["#clock"]).to_have_text(clock)
    check_map_follows_clock(viewer, demo.city)


def test_play_pause_and_the_end_of_the_day(viewer, demo):
    viewer.open(demo, minute=600, place=demo.city.places().labels[0])
    before = viewer.canvas("dots")
    viewer.press("1×")
    viewer.press("2×")
    viewer.press("Play")
    viewer.page.wait_for_function("dashboard.view.minute >= 620")  # into the second batch
    viewer.press("Zones")  # and it plays on
    viewer.page.wait_for_function("dashboard.view.minute > dashboard.scene.view.minute")
    viewer.press("Pause")
    assert viewer.canvas("dots") != before
    check_map_follows_clock(viewer, demo.city, "zone")
    expect(viewer["#details header"]).to_contain_text(viewer["#clock"].inner_text())

    viewer["#track .window"].focus()
    for key in ("End", "ArrowLeft", "Space"):
        viewer.key(key)
    expect(viewer["#clock"]).to_have_text("23:45–24:00")
    expect(viewer.button("Play")).to_be_visible()
    viewer.settle()
    viewer.press("Play")
    viewer.page.wait_for_function("dashboard.view.minute > 0 && dashboard.view.minute < 1400")


def test_a_late_answer_does_not_take_the_window_out_of_the_hand(viewer, demo):
    viewer.open(demo, minute=540, minutes=60)
    release = viewer.delay_scenes()
    viewer.button("Zones").click()
    point_to(viewer, 14.5)
    viewer.page.mouse.down()
    release()
    viewer.page.wait_for_function("dashboard.scene.view.by === 'zone'")
    viewer.page.mouse.up()
    viewer.settle()
    expect(viewer["#clock"]).to_have_text("14:00–15:00")
    check_map_follows_clock(viewer, demo.city, "zone")


def test_controls_are_harmless_before_the_first_answer(viewer, demo):
    release = viewer.delay_scenes()
    viewer.page.goto(demo.address)
    viewer["#days button"].last.dispatch_event("click")
    viewer["#track .window"].dispatch_event("keydown", {"key": "ArrowRight"})
    viewer["#track"].dispatch_event("pointerdown")
    viewer["#home"].click()
    release()
    viewer.settle()
    check_map_follows_clock(viewer, demo.city)
