"""The routes. A user signs in by a secret link, which stands in for your app's own sign-in."""

import hmac
import secrets
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import page
from coatcheck import Result
from coatcheck.service import Refused, Request, Service
from coatcheck.sql import StoreError
from office import JOBS, MAILS

LARGEST_FORM = 1 << 20
PATIENCE = 3  # Seconds. After that, the page says that the turn is still at work.
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Site(ThreadingHTTPServer):
    def __init__(
        self,
        address: tuple[str, int],
        service: Service,
        start: Callable[[Request], Future[Result]],
        key: bytes,
    ) -> None:
        super().__init__(address, Handler)
        self.service, self.start, self._key = service, start, key

    def secret(self, purpose: str, user: str) -> str:
        return hmac.digest(self._key, f"{purpose} {user}".encode(), "sha256").hex()

    def user_with(self, purpose: str, secret: str) -> str | None:
        given = secret.encode()
        return next((u for u in MAILS if hmac.compare_digest(self.secret(purpose, u).encode(), given)), None)


class Handler(BaseHTTPRequestHandler):
    server: Site
    timeout = 30

    def do_GET(self) -> None:
        secret = self.path.removeprefix("/enter/")
        if self.path == "/page.css":
            self._send(200, Path(__file__).with_name("page.css").read_text(), "text/css")
        elif self.server.user_with("session", secret):
            cookie = f"inbox={secret}; Path=/; HttpOnly; SameSite=Lax"
            self._send(303, "", headers={"Location": "/", "Set-Cookie": cookie})
        else:
            self._as_user(self._show)

    def do_POST(self) -> None:
        self._as_user(self._act)

    def log_message(self, format: str, *args: object) -> None:
        """Says nothing, since a path may be a sign-in link."""

    def _as_user(self, route: Callable[[str], None]) -> None:
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("inbox")
        user = self.server.user_with("session", cookie.value if cookie else "")
        if user is None:
            return self._send(
                401, page.notice("Open your sign-in link. The server printed it when it started.")
            )
        try:
            route(user)
        except Refused as refusal:
            self._send(409, page.notice(f"Nothing was done: {refusal}."))
        except StoreError:
            self._send(503, page.notice("The database does not answer. Try again in a moment."))

    def _show(self, user: str) -> None:
        if self.path != "/":
            return self._send(404, page.notice("There is no such page."))
        listed = self.server.service.conversations
        token = self.server.secret("form", user)
        self._send(200, page.inbox(user, token, listed(user, waiting=True), listed(user, most=10)))

    def _act(self, user: str) -> None:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > LARGEST_FORM:
            return self._send(413, page.notice("The form is too large, or does not give its length."))
        form = dict(parse_qsl(self.rfile.read(int(length)).decode(errors="replace"), keep_blank_values=True))
        if self.server.user_with("form", form.get("token", "")) != user:
            return self._send(403, page.notice("This form is not from your inbox. Go back and try again."))
        with suppress(TimeoutError):
            self.server.start(self._request(user, form)).result(PATIENCE)
        self._send(303, "", headers={"Location": "/"})

    def _request(self, user: str, form: Mapping[str, str]) -> Request:
        service, name = self.server.service, form.get("name", "")
        if self.path == "/job" and (job := JOBS.get(form.get("job", ""))):
            return service.say(user, secrets.token_hex(8), job.sentence, plan=job.plan)
        if self.path == "/resume":
            return service.resume(user, name, note=form.get("note", ""))
        if self.path != "/answer":
            raise Refused("there is no such job or form")
        card = service.card(user, form.get("card", ""))
        return service.answer(user, card.id, page.answer_in(form, card))

    def _send(
        self, status: int, body: str, kind: str = "text/html", headers: Mapping[str, str] | None = None
    ) -> None:
        data = body.encode()
        self.send_response(status)
        about = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(data))}
        for name, value in {**HEADERS, **about, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
