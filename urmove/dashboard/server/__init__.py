"""The web server: the app, who may see what, the HTTP API, files, tiles and background jobs."""
