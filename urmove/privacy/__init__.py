"""Every decision to withhold a figure."""

from urmove.privacy.min_people import WITHHELD, Privacy

__all__ = ["WITHHELD", "Privacy"]
