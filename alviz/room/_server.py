"""The room's addresses. Each starts with its code, and those under /deck also need the token."""

import secrets
from functools import cache
from pathlib import Path
from typing import Any

import segno
from tornado.httpserver import HTTPServer
from tornado.web import Application, Finish, RequestHandler

from alviz.room._sockets import MAX_MESSAGE_BYTES, Audience, DeckSocket, PhoneSocket
from alviz.widgets.kit.assets import module_source
from alviz.widgets.kit.page import script_json

_BROWSER = Path(__file__).with_name("browser")
_COOKIE = "alviz-presenter"


def room_server(
    audience: Audience, deck: str, address: str, *, is_reachable: bool, is_simulated: bool
) -> HTTPServer:
    """Return the server of a deck's HTML and of the phones' page, which is found at address."""
    code, shared = audience.room.log.code, {"audience": audience}
    routes: list[Any] = [
        (rf"(?i)/{code}/?", _PhonePage),
        (rf"(?i)/{code}/phone/([0-9a-f]{{32}})", PhoneSocket, shared),
        (rf"/{code}/deck", _DeckPage, shared),
        (rf"/{code}/deck/socket", _PresentersSocket, shared),
        (rf"/{code}/deck/votes\.csv", _Votes, shared),
    ]
    about = {
        "address": address,
        "qr": segno.make_qr(address).svg_data_uri(border=3, light="#fff"),
        "isReachable": is_reachable,
        "isSimulated": is_simulated,
        "isResumed": audience.room.has_votes,
    }
    application = Application(
        routes,
        default_handler_class=_NotFound,
        log_function=lambda _: None,  # the terminal may be on the projector
        websocket_max_message_size=MAX_MESSAGE_BYTES,
        websocket_ping_interval=30,
        address=address,
        deck=deck,
        presenter=_presenter_script(about),
        has_phones=is_reachable or is_simulated,
    )
    return HTTPServer(application, max_body_size=1, body_timeout=30, idle_connection_timeout=30)


def _phone_page() -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<title>The room</title>\n<link rel="icon" href="data:,">\n'
        f"{_style_and_script('phone')}"
    )


def _presenter_script(about: dict[str, Any]) -> str:
    data = f'<script type="application/json" id="room">{script_json(about)}</script>\n'
    return data + _style_and_script("presenter")


@cache
def _style_and_script(name: str) -> str:
    style = (_BROWSER / f"{name}.css").read_text(encoding="utf-8")
    script = module_source(_BROWSER / name)
    return f'<style>{style}</style>\n<script type="module">{script}</script>\n'


class _Page(RequestHandler):
    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("X-Frame-Options", "SAMEORIGIN")  # the speaker's view frames the deck

    def refuse(self, status: int, advice: str) -> Finish:
        self.set_status(status)
        return Finish(f'<meta name="viewport" content="width=device-width"><p>{advice}</p>')


class _NotFound(_Page):
    def prepare(self) -> None:
        raise self.refuse(404, "Scan the code on the screen, or type its whole address.")


class _PhonePage(_Page):
    def get(self) -> None:
        self.write(_phone_page())


class _PresentersOnly(_Page):
    def initialize(self, audience: Audience) -> None:
        self.room = audience.room

    def prepare(self) -> None:
        given = self.get_query_argument("token", "") or self.get_cookie(_COOKIE) or ""
        if not secrets.compare_digest(given.encode(), self.room.log.token.encode()):
            raise self.refuse(
                403, "This is the lecturer's. alviz present --no-browser prints its link."
            )


class _PresentersSocket(DeckSocket, _PresentersOnly):
    pass


class _DeckPage(_PresentersOnly):
    def get(self) -> None:
        if "token" in self.request.query_arguments:
            # The token moves into a cookie, since the address bar is on the projector.
            token, path = self.room.log.token, self.request.path
            self.set_cookie(_COOKIE, token, path=path, httponly=True, samesite="Lax")
            self.redirect("deck")
        elif self.settings["has_phones"] or self.room.connected:
            head, end, body = self.settings["deck"].partition("</head>")
            self.write(head + self.settings["presenter"] + end + body)
        else:
            self.write(self.settings["deck"])


class _Votes(_PresentersOnly):
    def get(self) -> None:
        name = self.room.log.path.with_suffix(".csv").name
        self.set_header("Content-Type", "text/csv; charset=utf-8")
        self.set_header("Content-Disposition", f'attachment; filename="{name}"')
        self.write(self.room.to_csv())
