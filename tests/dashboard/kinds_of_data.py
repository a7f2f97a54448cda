"""Tiny workspaces of trips and of counts, at the places of the odd cities."""

import pandas as pd
from dashboard import odd_cities

import urmove

FIRST_DAY = pd.Timestamp("2015-09-01")
DAYS = 91
CHRISTMAS = "2015-12-25"


def trips():
    """Each day, eight riders go from a to b, and six of them on to c."""
    legs = [("a", "b", 8, 8), ("b", "c", 17, 6)]
    return pd.DataFrame(
        {"user": f"u{rider}", "origin": origin, "destination": destination}
        | {"start": FIRST_DAY + pd.Timedelta(days=day, hours=hour), "duration": 600}
        for day in range(DAYS)
        for origin, destination, hour, riders in legs
        for rider in range(riders)
    )


def counts():
    """100 an hour until the end of 2015, but for what each line below changes."""
    hours = pd.date_range(FIRST_DAY, "2016-01-01", freq="h", inclusive="left")
    table = pd.DataFrame(100.0, hours, list("abc"))
    table.loc["2015-11-09":"2015-11-15", "a"] = 200
    table.loc["2015-11-09":"2015-11-15", "b"] = 101
    table.loc["2015-11-11", "c"] = None
    table.loc[f"{CHRISTMAS} 12:00", "b"] = 0
    return table.rename_axis(index="start", columns="ap").stack().rename("count").reset_index()


def daily_counts():
    table = counts()
    return table.groupby([table["start"].dt.date, "ap"])["count"].sum().reset_index()


def stray_row():
    """It is imported first, since beside the other rows it would be refused."""
    return odd_cities.walks(1, "1980-01-02 10:00Z", "a")


def working_week():
    return pd.concat(odd_cities.walks(start=f"2015-10-{day} 14:00Z") for day in range(12, 17))


LOGS = {
    "trips": [trips],
    "counts": [counts],
    "daily": [daily_counts],
    "both": [odd_cities.walks, counts],
    "stray": [stray_row, working_week],
}


def make(name, folder):
    for log in LOGS[name]:
        city = urmove.import_logs(
            folder,
            log(),
            access_points=odd_cities.table(),
            timezone="Europe/Paris",
            force=name == "stray",
            quiet=True,
        )
    return city
