"""Serves the page on loopback until it is interrupted."""

import os
import secrets
import socket
import sys
from contextlib import suppress

import uvicorn

from mailpager.errors import UserError
from mailpager.web.app import build_app
from mailpager.web.desk import Desk

LOOPBACK = "127.0.0.1"


def serve(desk: Desk, port: int) -> None:
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        # asyncio sets this only on sockets that it made. Without it, each page waits 40 ms for a delayed ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        # The access log would hold the token.
        settings = uvicorn.Config(
            build_app(desk, token, port), log_config=None, access_log=False, ws="none", proxy_headers=False
        )
        print(f"http://{LOOPBACK}:{port}/?token={token}", flush=True)
        print("Open this address in a browser. Whoever has it can read the mail. Ctrl-C stops.", file=sys.stderr)
        uvicorn.Server(settings).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UserError(f"can't listen on {LOOPBACK}:{port} ({cause}). Choose another with --port.") from error
