"""From a file of any form to a table, and from its cells to dates, durations and numbers."""
