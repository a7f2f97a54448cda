"""Days ahead: the hours of each place for up to a week, and the limits that they may pass."""
