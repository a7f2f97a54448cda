"""What the report points out, and what it leaves alone."""

import pandas as pd
import pytest
from tiny_logs import INPUTS

TABLE = pd.read_csv(INPUTS / "access_points.csv")


@pytest.fixture
def notices(load):
    def notices(log=INPUTS / "clean.csv", table=TABLE, **options):
        return "\n".join(load(log, access_points=table, **options).import_report.warnings)

    return notices


def test_a_sound_log_has_no_notice(notices):
    assert notices(INPUTS / "numeric_ids.csv") == ""


def test_silent_access_points(notices):
    table = pd.concat([TABLE, TABLE[:1].assign(ap="spare", name="Gare")])
    assert "1 access point silent, with no visit at all: Gare" in notices(table=table)


def test_missing_days_are_local_days(notices, write):
    log = write("user,ap,time", "ann,A,2015-10-17 00:30", "ann,A,2015-10-19 00:30")
    assert "1 day missing, with no visit at all: 2015-10-18" in notices(log)


def test_impossible_speeds(notices):
    assert "3 moves of 4 at an impossible speed" in notices(table=TABLE.assign(lat=[48, 47, 47]))


def test_the_share_of_randomised_addresses_counts_devices(notices, write):
    users = ["DA-11-22-33-44-55", "da:11:22:33:44:55", "00:11:22:33:44:55", "123456789012", "d2"]
    log = write("user,ap,time", *(f"{user},A,2015-10-17 10:00" for user in users))
    assert "50% of the MAC addresses read are randomised (1 of 2)" in notices(log)
