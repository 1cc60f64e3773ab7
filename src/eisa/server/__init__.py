"""`eisa serve`: a runtime's control plane over HTTP. Needs the extra `server`."""

from eisa._util.extras import extra

with extra("server"):
    from eisa.server.app import create_app
    from eisa.server.http_host import Host, listen
    from eisa.server.main import serve

__all__ = ["Host", "create_app", "listen", "serve"]
