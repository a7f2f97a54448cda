"""The Cells page: one phone's trips replayed, its bases and routes, and the models' scores."""
