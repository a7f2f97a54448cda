"""Rows as they happen: taking them in, sending them, and forecasting from the newest."""
