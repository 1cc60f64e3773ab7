"""`eisa serve`: a runtime's control plane over HTTP. Needs the extra `server`."""

from eisa.extras import extra

with extra("server"):
    from eisa.server.app import create_app
    from eisa.server.hosting import Host, listen
    from eisa.server.serving import serve

__all__ = ["Host", "create_app", "listen", "serve"]
