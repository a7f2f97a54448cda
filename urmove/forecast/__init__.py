"""Where people will be in 1 to 15 minutes, after Gutowski et al. (2017), section 4.2."""
