"""The Trends page: how the count has gone over months and years."""
