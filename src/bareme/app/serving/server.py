"""Listening on this machine."""

import _thread
import logging
import secrets
import signal
import socket
import sys
from wsgiref.types import WSGIApplication

from waitress.server import create_server

from bareme.app.serving.guard import HOST, Guard
from bareme.support.errors import UserError
from bareme.support.i18n import _

LARGEST_UPLOAD = 4_000_000_000  # a whole class; intake then applies its limits to each student


class Server:
    """Takes connections from the moment it is made, and answers them during `run`."""

    def __init__(self, app: WSGIApplication, port: int) -> None:
        listener = _listen(port)
        guard = Guard(app, listener.getsockname()[1], secrets.token_urlsafe(24))
        self.address = guard.address
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting in turn is meant
        # One thread, since the language is the whole process's. Long work is done by `jobs`.
        self._server = create_server(
            guard, sockets=[listener], threads=1, max_request_body_size=LARGEST_UPLOAD
        )

    def run(self) -> None:
        """Answers until Ctrl+C, or `interrupt`."""
        self._server.run()


def interrupt() -> None:
    """Ends the server, from any thread. `bareme open` takes a request to end as it takes Ctrl+C."""
    _thread.interrupt_main(signal.SIGTERM)


def _listen(port: int) -> socket.socket:
    listener = socket.socket()
    # Windows's SO_REUSEADDR would let a second program share the port.
    if sys.platform == "win32":
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
    else:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((HOST, port))
    except OSError as error:
        listener.close()
        message = _("Cannot listen on port {port}: {cause}. Leave out --port to take a free one.")
        raise UserError(message.format(port=port, cause=error.strerror)) from None
    return listener
