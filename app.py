"""`python app.py` is the same as `urmove`. A WSGI server takes `app:server`.

For WSGI, URMOVE_WORKSPACE names the workspace; without it, the demo city is served. It answers only
on loopback, unless URMOVE_TOKEN is set: then every request needs a token.
"""

import os

if __name__ == "__main__":
    from urmove.cli import main

    main()
elif __name__ != "__mp_main__":  # A background job's process imports this file under that name.
    from urmove import Workspace
    from urmove.dashboard.server.app import create_app
    from urmove.demo import demo_workspace

    city = Workspace(os.environ.get("URMOVE_WORKSPACE") or demo_workspace())
    server = create_app(city).server
