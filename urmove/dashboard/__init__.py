"""The pages. Python decides what to show; the scripts in assets/ only draw it and take input."""
