"""The Recommend page: a made-up visitor, and a recommender that is the viewer's own copy."""
