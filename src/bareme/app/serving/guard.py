"""Who may talk to the app, and what its pages may do."""

import hmac
import secrets
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from bareme.support.i18n import _

HOST = "127.0.0.1"
_INVITED = "invited"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; frame-src blob:; object-src blob:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    # The secret is in the address. With "no-referrer", our own forms would have no Origin.
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]


class Guard:
    """Lets through only requests that know the secret, and that no other site has a hand in.

    The secret is the first part of every path. A cookie would go to every port of this machine.
    """

    def __init__(self, app: WSGIApplication, port: int, secret: str) -> None:
        self._app, self._secret = app, secret
        self._host = HOST if port == 80 else f"{HOST}:{port}"
        self.address = f"http://{self._host}/{secret}/"
        self._used_invitations: set[str] = set()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def respond(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            return start_response(status, [*headers, *_HEADERS], *error)

        secret, slash, path = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if self._is_ours(environ) and secret == _INVITED and self._admits(path):
            respond("303 See Other", [("Location", self.address), ("Cache-Control", "no-store")])
            return []
        if not (self._is_ours(environ) and _same(secret, self._secret)):
            respond("403 Forbidden", [("Content-Type", "text/plain; charset=utf-8")])
            return [_("Open Bareme again, or use the whole address that it printed last.").encode()]
        environ["SCRIPT_NAME"], environ["PATH_INFO"] = f"/{secret}", slash + path
        return self._app(environ, respond)

    def _admits(self, invitation: str) -> bool:
        nonce, _slash, signature = invitation.partition("/")
        if nonce in self._used_invitations or not _same(signature, _signed(nonce, self._secret)):
            return False
        self._used_invitations.add(nonce)
        return True

    def _is_ours(self, environ: WSGIEnvironment) -> bool:
        """Whether our own page sent the request. Another Host is a name that was made to lead here;
        another Origin is another site."""
        origin = f"http://{self._host}"
        return bool(
            environ.get("HTTP_HOST") == self._host and environ.get("HTTP_ORIGIN", origin) == origin
        )


def invitation_to(address: str) -> str:
    """An address that leads to the app once. It goes on the browser's command line, which the
    other users of a computer can read."""
    origin, secret, _nothing = address.rsplit("/", 2)
    nonce = secrets.token_hex(8)
    return f"{origin}/{_INVITED}/{nonce}/{_signed(nonce, secret)}"


def _signed(nonce: str, secret: str) -> str:
    return hmac.digest(secret.encode(), nonce.encode(errors="replace"), "sha256").hex()


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
