"""The sockets of phones and decks: what each may send, and how they hear of changes."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from tornado.websocket import WebSocketClosedError, WebSocketHandler

from alviz.room._room import Room

MAX_MESSAGE_BYTES = 16_000
MAX_MESSAGES_A_SECOND = 20  # from one phone
_TICK_SECONDS = 0.03
_REFUSED, _FULL = 1008, 1013  # the WebSocket standard's codes for closing


class Audience:
    """The pages that are connected to a room."""

    def __init__(self, room: Room, max_phones: int) -> None:
        self.room, self.max_phones = room, max_phones
        self.phones: set[PhoneSocket] = set()
        self.decks: set[DeckSocket] = set()

    async def keep_informed(self) -> None:
        """Send out what has changed, many times a second. One sync serves all of a tick's votes."""
        room = self.room
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            try:
                room.log.sync()
            except OSError as error:
                room.report(error)
            tallies = {key: room.tally(room.questions[key]) for key in room.changed_tallies}
            status = {
                "nPhones": len(room.connected),
                "hidesNames": room.hides_names,
                "problem": room.problem,
            }
            for deck in self.decks:
                deck.inform(status, tallies)
            for socket in self.phones if room.changed_phones else ():
                if socket.phone in room.changed_phones:
                    socket.inform()
            room.changed_phones.clear()
            room.changed_tallies.clear()


class _Socket(WebSocketHandler):
    """Each message has a kind and a number. Each reply gives the last number that was heard."""

    def initialize(self, audience: Audience) -> None:
        self.audience, self.room = audience, audience.room
        self._heard = 0

    def check_origin(self, origin: str) -> bool:
        # A proxy may name another host than the one that the browser asked for.
        public = urlsplit(self.settings["address"])
        return origin == f"{public.scheme}://{public.netloc}" or super().check_origin(origin)

    def on_message(self, text: str | bytes) -> None:
        try:
            message = json.loads(text)
            self._heard = int(message["number"])
            self._take(message)
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            self._refuse("The room does not take such a message.")
        except OSError as error:
            self.room.report(error)

    def _take(self, message: dict[str, Any]) -> None:
        raise NotImplementedError

    def _refuse(self, reason: str) -> None:
        if (connection := self.ws_connection) is not None and connection.stream is not None:
            self.close(_REFUSED, reason)
            connection.stream.close()  # or Tornado would go on reading a flood for five seconds

    def _send(self, content: dict[str, Any]) -> None:
        with suppress(WebSocketClosedError):
            sent = self.write_message(content | {"heard": self._heard})
            # A page that has just left is no error.
            sent.add_done_callback(lambda sent: sent.cancelled() or sent.exception())


class PhoneSocket(_Socket):
    """A phone hears the open question, and sends its answer or its nickname."""

    def open(self, *path: str, **_: str) -> None:
        """Let a phone in, if there is room for it."""
        (self.phone,) = path
        self._second, self._n_messages, self._is_uncounted = 0, 0, False
        audience, known = self.audience, self.room.numbers
        n_others = max(len(audience.phones), 0 if self.phone in known else len(known))
        if n_others >= audience.max_phones:
            self.close(_FULL, "The room is full.")
            return
        self.set_nodelay(True)
        audience.phones.add(self)
        self.room.connected[self.phone] += 1
        self.room.changed_phones.add(self.phone)

    def on_close(self) -> None:
        """Keep its votes: it will be back when its screen is unlocked."""
        if self in self.audience.phones:
            self.audience.phones.remove(self)
            self.room.connected[self.phone] -= 1
            if not self.room.connected[self.phone]:
                del self.room.connected[self.phone]

    def on_ping(self, _: bytes) -> None:
        """Count it as a message, since it costs as much."""
        self._keep_to_the_rate()

    def inform(self) -> None:
        """Send the phone its view, which also acknowledges its vote."""
        self._send(self.room.view_for(self.phone) | {"isUncounted": self._is_uncounted})
        self._is_uncounted = False

    def _take(self, message: dict[str, Any]) -> None:
        self._keep_to_the_rate()
        if self.ws_connection is None:  # it has been refused
            return
        self.room.changed_phones.add(self.phone)
        match message:
            case {"kind": "vote", "id": str(question), "word": str(word), "answer": list(answer)}:
                self._is_uncounted = True  # and it stays so if the log cannot be written
                self._is_uncounted = not self.room.vote(self.phone, question, word, answer)
            case {"kind": "name", "name": str(name)}:
                self.room.rename(self.phone, name)
            case {"kind": "ping"}:
                pass
            case _:
                raise ValueError(message)

    def _keep_to_the_rate(self) -> None:
        second = int(time.monotonic())
        self._n_messages = self._n_messages + 1 if second == self._second else 1
        self._second = second
        if self._n_messages > MAX_MESSAGES_A_SECOND:
            self._refuse("Too many messages.")


class DeckSocket(_Socket):
    """The deck says what is on show, and hears the tallies."""

    def open(self, *_: str, **__: str) -> None:
        """Let the deck in. Its token has been checked."""
        self._told: tuple[dict[str, Any], int] | None = None
        self.set_nodelay(True)
        self.audience.decks.add(self)

    def on_close(self) -> None:
        """Leave the question as it is, since the deck may only be reloading."""
        self.audience.decks.discard(self)

    def inform(self, status: dict[str, Any], tallies: dict[str, Any]) -> None:
        """Send the deck every tally at first, and afterwards those that have changed."""
        if self._told is None:
            tallies = {key: self.room.tally(each) for key, each in self.room.questions.items()}
        if tallies or self._told != (status, self._heard):
            self._told = status, self._heard
            self._send(status | {"tallies": tallies})

    def _take(self, message: dict[str, Any]) -> None:
        match message:
            case {"kind": "show", "title": str(title), "open": bool(is_open)}:
                self.room.show(title, message.get("question"), is_open=is_open)
            case {"kind": "names", "hidden": bool(hidden)}:
                self.room.hide_names(hidden=hidden)
            case {"kind": "ping"}:
                pass
            case _:
                raise ValueError(message)
