"""The outlook: each place's hours, one to seven days ahead. See docs/outlook.md."""
