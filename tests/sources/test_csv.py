import gzip

import pytest
from tiny_logs import INPUTS, everything, values

from urmove import UrmoveError

HEADER = "user,ap,start,note"
T = "2015-10-17 10:00:00"
CLEAN = (INPUTS / "clean.csv").read_text()


def good(*users):
    return [f"{user},A,{T},fine" for user in users]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", " | ").encode(),
        CLEAN.replace(",02:00:00:00:0a:01,", ', "02:00:00:00:0a:01",').encode(),
        f"sep=;\n{CLEAN.replace(',', ';')}".encode(),
        (CLEAN + "\n,,,,,,\n" + CLEAN).encode(),
    ],
    ids=["bom", "utf-16", "cr", "padded", "space before quote", "sep line", "joined files"],
)
def test_ways_to_save_a_csv(load, tmp_path, saved):
    (tmp_path / "saved.csv").write_bytes(saved)
    city = load(tmp_path / "saved.csv")
    assert everything(city) == everything(load(INPUTS / "clean.csv"))
    assert city.import_report.rejected.empty


def test_gzip(load, tmp_path):
    (tmp_path / "log.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert load(tmp_path / "log.csv.gz").info()["visits"] == 8


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_survive(load, write, encoding):
    for name in ("Töölö", "Bibliothèque"):
        log = write(HEADER, f"ann,{name},{T},", *good("b", "c", "d"), encoding=encoding)
        assert load(log).stats()["ap"].tolist() == ["A", name]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("title", ["« Été »", "€", "# encoding: latin1"])
def test_a_title_does_not_sway_the_encoding(load, write, title, encoding):
    log = write(title, HEADER, f"ann,Café,{T},", encoding=encoding)
    assert load(log).stats()["ap"].tolist() == ["Café"]


def test_a_named_encoding(load, write):
    log = write(HEADER, f"ann,Вокзал,{T},", encoding="cp1251")
    assert load(log, encoding="cp1251").stats()["ap"].tolist() == ["Вокзал"]


@pytest.mark.parametrize("batch", range(20, 110, 12))
def test_a_stray_quote_does_not_move_a_cut_into_a_field(load, write, monkeypatch, batch):
    monkeypatch.setattr("urmove.files.text._BATCH_CHARACTERS", batch)
    log = write(HEADER, f'a,A,{T},15" screen', f'b,A,{T},"two', 'lines"', *good("c"))
    assert load(log).import_report.rows_kept == 3


@pytest.mark.parametrize("batch", [1 << 20, 1, 70], ids=["whole", "by line", "in parts"])
def test_bad_rows_have_their_line_and_the_rest_is_kept(load, write, monkeypatch, batch):
    monkeypatch.setattr("urmove.files.text._BATCH_CHARACTERS", batch)
    log = write(
        "A title",
        HEADER,
        *good("a", "b"),
        "",
        f",A,{T},line 6",
        f'c,A,{T},"two',
        'lines"',
        "d,A,soon,line 9",
        *good("e", "f", "g"),
        f'h,A,{T},"line 13',
        *good("i", "j"),
        f'k,A,{T},"quoted"',
        f"l,A,{T},line 17,and more",
        f"m,,{T},line 18",
    )
    city = load(log)
    assert city.import_report.rejected["line"].tolist() == [6, 9, 13, 17, 18]
    assert (city.import_report.rows_read, city.info()["people"]) == (14, 9)


def test_a_bad_row_has_its_line_in_a_file_with_no_other_flaw(load, write):
    log = write(HEADER, *good("a", "b"), "c,A,soon,", *good("d"))
    assert load(log).import_report.rejected["line"].tolist() == [4]


def test_rows_between_two_stray_quotes_are_kept(load, write):
    city = load(write(HEADER, f'a,"A,{T},', *good("b", "c"), f'd,A,{T},12"'))
    assert values(city.import_report.rejected, "line") == [(2,)]
    assert city.info()["people"] == 3


def test_rows_between_two_stray_quotes_never_become_an_access_point(load, write):
    city = load(write(HEADER, f'a,"A,{T},', *good("b"), f'c,A",{T},', *good("d", "e")))
    assert city.stats()["ap"].tolist() == ["A"]
    assert "several lines" in city.import_report.rejections()[0]


def test_a_long_list_of_bad_rows_is_summed_up(load, write):
    report = load(write(HEADER, *good(*range(30)), *[f",A,{T},"] * 25)).import_report
    assert len(report.rejected) == 25
    assert "and 5 more: it has no user" in str(report)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "is empty"),
        ([HEADER], "a header and no rows"),
        (good("ann"), "no header line"),
        (["who,ap,start"], "no column for user. Its columns are: who, ap, start.*--column user="),
        (["user,ap,start,Start"], "two columns named"),
        (["x" * 200_000], "Could not read"),
        ([HEADER, *good("a"), "b,A,soon,", "c,A,soon,"], "2 of 3 rows are bad"),
        (["user,ap,Heure", "a,A,16:05"], "not a date and time"),
        (["user,ap,start", "a,A,2015-10-17"], "not a date and time"),
        ([HEADER, f"1.82891E+17,A,{T},"], "lost digits"),
        ([HEADER, *(f"a,A,{d}/2015 10:00," for d in ("17/10", "10/17", "03/10"))], "two ways"),
    ],
)
def test_refusals_name_the_cause(load, write, lines, cause):
    with pytest.raises(UrmoveError, match=cause):
        load(write(*lines))


def test_columns_can_be_pointed_to(load, write):
    log = write("Kuka,user,Missä,Milloin", f"ann,guest,A,{T}", f"bob,guest,A,{T}")
    city = load(log, columns={"user": "kuka", "ap": "Missä", "start": "Milloin"})
    assert values(city.stats(), "ap", "people") == [("A", 2)]
