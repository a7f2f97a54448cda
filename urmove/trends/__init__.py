"""The series of counts at each place, and the questions about time that rest on it."""
