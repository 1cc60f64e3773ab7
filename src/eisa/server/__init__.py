"""`eisa serve`: a runtime's control plane over HTTP. Needs the extra `server`."""

from eisa.transport.wire import server_extra

with server_extra():
    from eisa.server.app import create_app
    from eisa.server.hosting import Host, listen
    from eisa.server.serving import serve

__all__ = ["Host", "create_app", "listen", "serve"]
