"""A planner's questions, asked on Explore and Routes."""
