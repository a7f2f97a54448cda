"""The Data page: drop files, check how they are read, import them, and choose a workspace."""
