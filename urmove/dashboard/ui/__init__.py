"""What a page is, and what pages are made of: views, the shell, widgets, charts and frames."""
