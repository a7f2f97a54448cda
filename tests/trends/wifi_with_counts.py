"""Ten devices pass a, b and c in each of three hours, while a counts 20 and b counts 30.

So the factor is 2.5. Fitted on the other place alone, each hour is 10 off, which is 40% in all.
"""

import pandas as pd
from dashboard import odd_cities

import urmove

HOURS = pd.date_range("2015-10-13 10:00", periods=3, freq="h")


def wifi_with_counts(folder):
    log = pd.concat(odd_cities.walks(10, hour) for hour in HOURS)
    counts = pd.concat(
        pd.DataFrame({"ap": ap, "start": HOURS, "count": count})
        for ap, count in [("a", 20), ("b", 30)]
    )
    # These make the day whole, and the last place one with too few people.
    ends = [odd_cities.walks(1, f"2015-10-13 {time}", "d") for time in ("00:00", "23:50")]
    options = {"access_points": odd_cities.table(zone="All"), "timezone": "UTC", "quiet": True}
    return urmove.import_logs(folder, [pd.concat([log, *ends]), counts], **options)
