"""The Explore page: who is at each place."""
