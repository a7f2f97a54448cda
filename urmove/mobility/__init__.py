"""Stats, flows and routes of a window's visits, after Gutowski et al. (2017), section 4."""
