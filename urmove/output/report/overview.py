"""The sections on where people were, for how long, who they were, and what stood out."""

import numpy as np
import pandas as pd

from urmove.common.clock import describe_span
from urmove.mobility.stats import GENDER_LABELS, Portrait
from urmove.output import phrases
from urmove.output.colours import duration_scale, people_scale
from urmove.output.report.blocks import Bars, Figures, Finding, Section, Table, Text, note
from urmove.output.report.subject import MOST_ROWS, Subject, numbered
from urmove.output.unusual_hours import TOO_FEW_DAYS, can_tell_usual, most_unusual, on_holiday
from urmove.privacy import WITHHELD
from urmove.trends.chance import Z_95
from urmove.trends.unusual import NOTABLE_SCORE

_NEARLY_WHOLE = 0.95
_FEWEST_DAYS_FOR_USUAL = 3  # With fewer, each would only be the mirror image of the others.


def totals(subject: Subject) -> Figures:
    city, everyone, count = subject.city, subject.everyone, subject.count
    summed = "" if city.has_log else ", summed over counters"
    pairs = [(count(subject.people), subject.words.people + summed)]
    if everyone and (stats := everyone.stats) is not None:
        if city.has_wifi:
            median = describe_span(stats["median_duration_s"])
            pairs += [(count(stats["visits"]), "visits"), (median, "median visit")]
        else:
            pairs += [(_shown(stats[end]), end) for end in ("departures", "arrivals")]
    use = "shown" if city.privacy.blurs else "in use"
    return Figures([*pairs, (f"{len(subject.stats):,}", f"{subject.noun}s {use}")])


def places(subject: Subject) -> Section:
    city, words, noun = subject.city, subject.words, subject.noun
    stats, people = _busiest_first(subject)
    listed, withheld = stats[stats["badge"] != ""], subject.stats.attrs[WITHHELD]
    scale = people_scale(words.people.capitalize(), people, city.min_people)
    about = f"Larger dots hold more {words.people}."
    about += f" A ring has fewer than {city.min_people}." * bool(withheld)
    columns = {noun.capitalize(): subject.marked_names(listed)}
    columns[words.people.capitalize()] = list(map(subject.count, listed["people"]))
    if city.has_wifi:
        columns["Visits"] = list(map(subject.count, listed["visits"]))
        columns["Mean visit"] = list(map(describe_span, listed["mean_duration_s"]))
        columns["Median visit"] = list(map(describe_span, listed["median_duration_s"]))
    elif city.has_log:
        for end in ("departures", "arrivals"):
            columns[end.capitalize()] = list(map(_shown, listed[end]))
    else:
        columns["Time with data"] = list(map("{:.0%}".format, listed["coverage"]))
    blocks = [
        subject.dot_map(stats, scale, scale.classes(people), people, about),
        Table(list(columns), list(zip(*columns.values(), strict=True)), is_numbered=True),
        note(f"No figures for {withheld:,} {noun}s, with {subject.few}." * bool(withheld)),
    ]
    return Section(f"Where {words.people} were", _busiest(subject, listed), blocks)


def _busiest_first(subject: Subject) -> tuple[pd.DataFrame, np.ndarray]:
    stats = subject.stats.sort_values("people", ascending=False, kind="stable")
    return numbered(stats, ~stats["suppressed"]), stats["people"].to_numpy(float, na_value=np.nan)


def _busiest(subject: Subject, listed: pd.DataFrame) -> Finding | None:
    if listed.empty:
        return None
    names, counts = listed["name"].tolist(), listed["people"].tolist()
    sentence = (
        f"The busiest {subject.noun} was {names[0]}, with {subject.words.of_people(counts[0])}."
    )
    doubts = []
    if len(listed) > 1:
        is_close = counts[0] - counts[1] < Z_95 * np.sqrt(counts[0] + counts[1])
        doubts.append(
            f"Next came {names[1]}, with {subject.count(counts[1])}"
            + (", so the order may be chance." if is_close else ".")
        )
    if "coverage" in listed and (partial := (subject.stats["coverage"] < _NEARLY_WHOLE).sum()):
        doubts.append(
            f"Gaps in the data make the total too low at {partial:,} of the {subject.noun}s."
        )
    doubts.append(subject.blur or subject.who_is_counted)
    return Finding(sentence, " ".join(doubts))


def durations(subject: Subject) -> Section | None:
    if not subject.everyone or (overall := subject.everyone.stats) is None:
        return None
    stats, people = _busiest_first(subject)
    mean_s, timeout_s = stats["mean_duration_s"].to_numpy(), subject.city.manifest.timeout_s
    scale = duration_scale(mean_s)
    finding = Finding(
        f"Half of all visits were shorter than {describe_span(overall['median_duration_s'])}.",
        phrases.timeout_note(stats, timeout_s)
        or "A visit is the time that a device was connected, which may be less than the stay.",
    )
    about = f"Larger dots hold more {subject.words.people}. The busiest are numbered."
    blocks = [
        subject.dot_map(stats, scale, scale.classes(mean_s / 60), people, about),
        Bars({"Visits by length, in minutes": phrases.groups(subject.everyone.durations)}),
    ]
    return Section("How long they stayed", finding, blocks)


def who(subject: Subject) -> Section | None:
    charts = profiles(subject, subject.everyone)
    about = note(f"These are {subject.words.people}, by what the data states of them.")
    return Section("Who they were", None, [Bars(charts), about]) if charts else None


def profiles(subject: Subject, portrait: Portrait | None) -> dict[str, pd.DataFrame]:
    if portrait is None or portrait.stats is None or not portrait.people > 0:
        return {}
    groups = {
        "gender": phrases.groups(portrait.genders).rename(GENDER_LABELS),
        "age": phrases.groups(portrait.decades).rename({"unknown": "Not stated"}),
        "language": phrases.languages(portrait.languages)[:MOST_ROWS].rename(phrases.language_name),
    }
    stated = subject.city.profiles
    return {
        name.capitalize(): of[of["count"] != 0] for name, of in groups.items() if name in stated
    }


def unusual(subject: Subject) -> Section | None:
    city, brief, count = subject.city, subject.brief, subject.count
    title, is_asked = "What was unusual", "unusual" in brief.asked
    first, last = city.period
    if (last - first).days < _FEWEST_DAYS_FOR_USUAL or not can_tell_usual(city):
        return Section(title, None, [Text(TOO_FEW_DAYS)]) if is_asked else None
    table = most_unusual(city, *brief.period, brief.by, brief.where)
    notable = table[table["score"].abs() >= NOTABLE_SCORE].drop_duplicates("ap").head(MOST_ROWS)
    if notable.empty:
        return Section(title, None, [Text("No hour stood out.")]) if is_asked else None
    columns = notable[["name", "hour", "holiday", "people", "usual"]].to_numpy()
    rows = [
        (name, f"{phrases.day(hour)}, {hour:%H:%M}{on_holiday(day)}", count(people), count(usual))
        for name, hour, day, people, usual in columns
    ]
    name, when, people, usual = rows[0]
    counted = subject.words.counted
    finding = Finding(
        f"The most unusual hour was at {name} ({when}), with {people} {counted} where {usual} "
        "are usual.",
        "The usual is the same hour on similar days. The data cannot tell an event from a fault.",
    )
    head = [subject.noun.capitalize(), "In the hour from", counted.capitalize(), "Usually"]
    return Section(title, finding, [Table(head, rows, text_columns=2)])


def _shown(value: float) -> str:
    return "–" if pd.isna(value) else f"{value:,.0f}"
