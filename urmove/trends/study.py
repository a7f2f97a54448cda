"""A difference in differences of daily counts, as logarithms, on any number of dates at once."""

import numpy as np

from urmove.common.arrays import Floats, Ints, known_median, ratio

# The level before is the mean over these lengths, so the last days count most.
BEFORE_DAYS = 7, 14, 56
_TRIMMED_SHARE = 0.2
_JUMP_LOG = np.log(2)
_JUMP_DAYS = 7
_FAR_BEYOND_NOISE = 4


class Study:
    """`treated` is by day and `controls` by place and day, with NaN for the days to leave out."""

    def __init__(self, treated: Floats, controls: Floats, length: int) -> None:
        self._treated, self._controls, self._length = treated, controls, length
        is_paired = np.isfinite(treated + controls)
        self._running = [
            np.pad(np.where(is_paired, of, 0).cumsum(axis=1), [(0, 0), (1, 0)])
            for of in (treated, controls, 1)
        ]

    def effects(self, dates: Ints) -> Floats:
        """Give the effect that each control alone finds on each date."""
        return self._gap(dates, dates + self._length) - self._gap_before(dates)

    def own_changes(self, on: int) -> Floats:
        """Give each control's own change, from the four weeks before."""
        date = np.array([on])
        (_, before, days_before), (_, after, days_after) = (
            self._sums(*limits) for limits in [(date - 28, date), (date, date + self._length)]
        )
        return np.log(ratio(ratio(after + 0.5, days_after), ratio(before + 0.5, days_before)))[:, 0]

    def expected(self, on: int, weights: Floats, effect: float) -> Floats:
        """Give the count on each day without the change. After it, its sum agrees with `effect`."""
        each = np.log(self._controls + 0.5) + self._gap_before(np.array([on]))
        expected = np.exp(middle_mean(each, weights))
        is_known = np.isfinite(expected[on:] + self._treated[on:])
        if total := self._treated[on:][is_known].sum():
            expected[on:] *= total / np.exp(effect) / expected[on:][is_known].sum()
        return np.asarray(expected)

    def _gap_before(self, dates: Ints) -> Floats:
        gaps = np.array([self._gap(dates - days, dates) for days in BEFORE_DAYS])
        return ratio(np.nansum(gaps, axis=0), np.isfinite(gaps).sum(axis=0))

    def _gap(self, first: Ints, after: Ints) -> Floats:
        """Give the treated places' count over each control's, if half of the days have both."""
        treated, control, days = self._sums(first, after)
        is_known = (2 * days >= after - first) & (control > 0)
        return np.log(ratio(treated + 0.5, np.where(is_known, control + 0.5, 0)))

    def _sums(self, first: Ints, after: Ints) -> list[Floats]:
        return [of[:, after] - of[:, first.clip(0)] for of in self._running]


def control_weights(earlier_effects: Floats) -> Floats:
    """Favour the controls that found least on the dates when nothing changed."""
    return np.nan_to_num((known_median(np.abs(earlier_effects)) + 0.01) ** -3)


def middle_mean(values: Floats, weights: Floats) -> Floats:
    """Take each column's weighted mean, without its lowest and highest fifth by weight."""
    order = np.argsort(values, axis=0)
    ranked = np.take_along_axis(values, order, axis=0)
    weight = np.where(np.isnan(ranked), 0, weights[order])
    share = ratio(weight, weight.sum(axis=0))
    kept = np.diff(
        share.cumsum(axis=0).clip(_TRIMMED_SHARE, 1 - _TRIMMED_SHARE),
        axis=0,
        prepend=_TRIMMED_SHARE,
    )
    return ratio((kept * np.nan_to_num(ranked)).sum(axis=0), kept.sum(axis=0))


def level_jump(log_levels: Floats) -> tuple[int, float] | None:
    """Find the day on which a level doubled or halved for good, and by how much, if there is
    one.
    """
    days = np.flatnonzero(np.isfinite(log_levels))
    levels = log_levels[days]
    splits = range(_JUMP_DAYS, len(levels) - _JUMP_DAYS + 1)
    if not splits:
        return None
    misfits = [
        sum(np.abs(part - np.median(part)).sum() for part in np.split(levels, [split]))
        for split in splits
    ]
    split = splits[int(np.argmin(misfits))]
    jump = float(np.median(levels[split:]) - np.median(levels[:split]))
    is_jump = abs(jump) > max(_JUMP_LOG, _FAR_BEYOND_NOISE * min(misfits) / len(levels))
    return (int(days[split]), jump) if is_jump else None
