"""The Forecast page: one person, the crowd, the backtest, and the study of durations."""
