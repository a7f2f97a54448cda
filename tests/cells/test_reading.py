import numpy as np
import pandas as pd
import pytest

from urmove import UrmoveError
from urmove.cells import read_log

TOWERS = "radio,mcc,net,area,cell,unit,lon,lat,range"


@pytest.fixture
def read(write):
    """A log from rows like "08:00,a"."""
    return lambda *rows, day="2003-03-03", **options: read_log(
        write("time,cell", *(f"{day} {row}" for row in rows)), **options
    )


def test_repeats_are_no_change_and_rows_keep_their_numbers(read):
    log = read("08:00,a", "08:01,a", "08:02,06", "08:03,", "08:04,0", "08:05,-1", "08:06,6")
    assert (log.cells, list(log.rows)) == (["a", "06", "", "6"], [1, 3, 4, 7])
    assert list(log.stays_s) == [120, 60, 180, 0]


def test_equal_times_and_a_clock_set_back_keep_their_order(read):
    log = read("08:00,z", "08:00,a", "08:10,m", "07:30,b", "07:40,c")
    assert (log.cells, list(log.stays_s)) == (list("zambc"), [0, 600, 0, 600, 0])
    assert log.notes == ("the clock steps back at line 5; the rows keep their order",)


def test_the_end_of_summer_time_is_no_step_back(read):
    log = read("03:50,a", "03:05,b", "04:00,c", day="2003-10-26", timezone="Europe/Helsinki")
    assert (list(log.stays_s), log.notes) == ([900, 3300, 0], ())


def test_reversed_and_shuffled_logs_are_put_in_order(wandering):
    expected = read_log(wandering).cells
    for rows in (wandering[::-1], wandering.sample(frac=1, random_state=0)):
        assert read_log(rows).cells == expected


def test_a_long_silence_counts_as_a_day(walk):
    log = read_log(walk("a:5000 0:5000 b"))
    assert log.stays_s[0] == 86_400
    assert log.notes == ("over a day passes before row 2; such a stay counts as one day",)


def test_bad_rows_are_left_out_by_line_and_still_counted(write):
    good = [f"2003-03-03 08:0{minute},c{minute}" for minute in range(3)]
    log = read_log(write("Title", "time,cell", good[0], "soon,x", "", "1,2,3", *good[1:]))
    assert list(log.rows) == [1, 4, 5]
    assert [note.split(":")[0] for note in log.notes] == [
        "left out log.csv line 4",
        "left out log.csv line 6",
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["time,cell"], "a header and no rows"),
        (["time,cell", "2003-03-03 08:00,0"], "no row with a cell"),
        (["time,cell", "noon,1"], "line 2: its time is not a date"),
        (["time,mast", "2003-03-03 08:00,1"], "no column for cell.*--column cell=NAME"),
        (["time,cell", "03/04/2003 08:00,1"], "--date-order"),
    ],
)
def test_what_cannot_be_read_says_why(write, lines, message):
    with pytest.raises(UrmoveError, match=message):
        read_log(write(*lines))


def test_a_dataframe_with_blanks_keeps_whole_ids():
    times = pd.date_range("2003-03-03", periods=3, freq="min")
    log = read_log(pd.DataFrame({"time": times, "cell": [7, np.nan, 8]}), bases=[7.0])
    assert (log.cells, log.bases) == (["7", "", "8"], ("7",))


def test_tower_collectors_export(write):
    log = read_log(
        write(
            "mcc,mnc,lac,cell_id,short_cell_id,lat,lon,measured_at,net_type,neighboring,device",
            '244,05,40,1,,60.10,24.9,2020-06-01T09:00:00.000Z,GSM,false,"A phone"',
            '244,05,40,9,,60.10,24.9,2020-06-01T09:00:00.000Z,GSM,true,"A phone"',
            '244,05,40,1,,60.20,24.9,2020-06-01T09:01:00.000Z,GSM,false,"A phone"',
            '244,05,41,1,,0,0,2020-06-01T09:02:00.000Z,GSM,false,"A phone"',
        )
    )
    assert (log.cells, list(log.rows)) == (["244-5-40-1", "244-5-41-1"], [1, 4])
    assert log.positions == {"244-5-40-1": pytest.approx((60.15, 24.9))}
    assert str(log.times[0]) == "2020-06-01 12:00:00+03:00"


def test_towers_place_a_bare_id_only_if_it_is_unambiguous(read, write):
    rows = [f"GSM,244,5,{lac},{cell},0,24.9,60.{lac},1" for lac, cell in [(1, 7), (2, 8), (3, 8)]]
    log = read("08:00,7", "08:01,8", towers=write(TOWERS, *rows, name="towers.csv"))
    assert log.positions == {"7": (60.1, 24.9)}
    assert log.notes == ("no position for 1 cell",)


def test_towers_of_another_network_are_refused(read, write):
    towers = write(TOWERS, "GSM,208,1,1,7,0,2.3,48.8,1", name="towers.csv")
    with pytest.raises(UrmoveError, match="places none of the log's cells"):
        read("08:00,244-5-1-7", towers=towers)


def test_bases_from_a_file(read, write):
    log = read("08:00,244-5-1-7", "08:01,8", bases=write("cell", "7", "", "9", name="bases.csv"))
    assert log.bases == ("244-5-1-7", "9")
    assert log.notes == ("never in the log: 1 of 2 listed bases, such as 9",)


def test_ids_that_were_saved_as_numbers(read):
    log = read("08:00,12.0", '08:01,"1,334"', "08:02,0.0", "08:03,40.000")
    assert log.cells == ["12", "1334", "", "40.000"]
