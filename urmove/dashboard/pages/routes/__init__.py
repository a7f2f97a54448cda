"""The Routes page: how people move between places."""
