"""What the parameters of a window may be, with the words that the controls use."""

STEP_MINUTES = 5
WHOLE_DAY_MINUTES = 25 * 60  # the longest day; a window is cut to the day that it is in
MOST_DAYS_OF_VISITS = 62  # for a view that reads each visit, and not only the series
MOST_DAYS = 100 * 366

QUESTIONS = {"compare": "Compare", "unusual": "Unusual", "area": "Area"}
PROFILES = ["language", "age", "gender"]
WIDTHS = {15: "15 min", 60: "1 h", 180: "3 h", WHOLE_DAY_MINUTES: "Day"}
