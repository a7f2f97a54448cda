"""Services for a person in their context, after Gutowski et al. (2017), section 3."""
