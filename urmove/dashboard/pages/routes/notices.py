"""What the Routes page says about the flows that it cannot show."""

from dataclasses import replace

import pandas as pd

from urmove.dashboard.ui import words
from urmove.dashboard.ui.frames import Notice, nobody_notice, privacy_notice
from urmove.dashboard.ui.view import View
from urmove.output import phrases
from urmove.privacy import WITHHELD_SHARE
from urmove.workspace import Workspace


def flows_notice(city: Workspace, view: View, flows: pd.DataFrame) -> Notice | None:
    if text := phrases.left_out(flows, city.privacy, city.words):
        is_thin = len(flows) < 10 and flows.attrs[WITHHELD_SHARE] > 0.7
        return privacy_notice(city, view, text, urgent=is_thin)
    if flows.empty and view.window(city).stats().empty:
        return nobody_notice(city, view)
    if flows.empty and city.privacy.blurs:
        return privacy_notice(city, view, f"Each flow has {words.few_people(city)}.", urgent=True)
    if flows.empty:
        text = "Nobody moved in this window."
        return privacy_notice(city, replace(view, by="zone"), text, urgent=True)
    return None
