"""A module or a folder for each page. `built_in.py` lists them."""
