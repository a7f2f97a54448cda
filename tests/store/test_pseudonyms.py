import os
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest
from tiny_logs import everything, log, walk

import urmove

T = "2015-10-17 10:00"


def test_no_file_or_report_holds_a_user_id(load, write, capsys):
    lines = [
        *(f"secret{number},A,{T}," for number in range(6)),
        "secret6,A,soon,",
        f"A,secret7,secret7,{T}",
        f'"secret8,A,{T},',
        "secret9",
        f"secret10,A,{T},secret10",
    ]
    city = load(write("user,ap,start,gender", *lines), quiet=False)
    texts = [*capsys.readouterr(), city.import_report.rejected.to_csv(), str(city.info())]
    assert "line 8" in texts[1]
    for path in city.path.rglob("*.*"):
        texts.append(path.read_bytes().decode("latin-1"))
        if path.suffix == ".parquet":  # compression could hide one
            texts.append(str(pq.read_table(path).to_pydict()))
    assert not [text for text in texts if "secret" in text]


def test_no_refusal_holds_a_user_id(load, write, build):
    headerless = write(f"secret,A,{T}", f"secret,B,{T}")
    for attempt in (
        lambda: load(headerless),
        lambda: load(pd.read_csv(headerless)),
        lambda: load(log("ann A 10:00"), access_points=headerless),
        lambda: load(log("secret A 10:00"), columns={"start": "user", "user": "start"}),
        lambda: build("ann A 10:00").forecast(T, "stay").for_user("secret"),
    ):
        with pytest.raises(urmove.UrmoveError) as refusal:
            attempt()
        assert "secret" not in str(refusal.value)


def test_each_workspace_has_its_own_pseudonyms(tmp_path):
    cities = (
        urmove.import_logs(tmp_path / n / "random", log("ann A 10:00"), quiet=True) for n in "12"
    )
    first, second = (pq.read_table(next(city.path.glob("tables/rows*")))["user"] for city in cities)
    assert first != second


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_only_the_owner_can_read_the_key(build):
    assert (build("ann A 10:00").path / "pseudonym.key").stat().st_mode & 0o777 == 0o600


def test_a_copy_without_the_key_can_be_explored_but_not_matched(build, tmp_path):
    city = build(*walk("ann", "ABC"))
    folder = shutil.copytree(city.path, tmp_path / "copy", ignore=shutil.ignore_patterns("*.key"))
    copy = urmove.import_logs(folder, bounce="30s", min_people=1, quiet=True)
    assert everything(copy) == everything(city)
    forecast = copy.forecast(T, "markov")
    assert forecast.crowd().loc[1, "A"] == 1
    with pytest.raises(urmove.UrmoveError, match=r"pseudonym\.key is missing"):
        forecast.for_user("ann")
    with pytest.raises(urmove.UrmoveError, match=r"pseudonym\.key is missing"):
        urmove.import_logs(folder, log("bob A 10:00"), quiet=True)
