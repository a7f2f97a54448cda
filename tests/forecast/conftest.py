import pandas as pd
import pytest
from habit_logs import moment
from random_logs import TABLE


@pytest.fixture
def city_of(load):
    """A new workspace, so with new pseudonyms, from rows in seconds."""

    def city_of(rows, **options):
        log = pd.DataFrame(
            {"user": row.user, "ap": row.ap, "start": moment(row.start), "end": moment(row.end)}
            for row in rows
        )
        return load(log, **{"access_points": TABLE, "timezone": "UTC"} | options)

    return city_of
