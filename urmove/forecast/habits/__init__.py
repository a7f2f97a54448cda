"""The default model: transition counts for richer states, weighed by a small learned layer."""
