"""A room in a process of its own, on loopback, and sockets that speak to it."""

import json
import re
import signal
import subprocess
import sys
import uuid
from contextlib import ExitStack, suppress

import websocket

from tests.browser.lab import free_port

_KILL = getattr(signal, "SIGKILL", signal.SIGTERM)
_START = """
import asyncio, json, pathlib, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
from alviz.room._present import present
asyncio.run(present(pathlib.Path(sys.argv[1]), opens_browser=False, **json.loads(sys.argv[2])))
"""
VOTE = {"id": "squares", "title": "Which is the third square?", "options": ["6", "9", "=3^3"]}


class Server(ExitStack):
    """Its log goes in the deck's folder, or in the given one."""

    def __init__(self, deck, folder=None, *, prelude="", **options):
        super().__init__()
        self.deck, self.folder, self.prelude = deck, folder or deck.parent, prelude
        self.options = {"port": free_port()} | options
        self.callback(self.kill)
        self.start()

    def start(self):
        command = [sys.executable, "-c", self.prelude + _START, self.deck, json.dumps(self.options)]
        self.process = subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.said = ""
        while "Ctrl+C ends" not in self.said:
            line = self.process.stdout.readline()
            assert line, self.said
            self.said += line
        found = re.search(r"((http://127\.0\.0\.1:\d+/\w+)/deck\?token=(\S+))", self.said)
        self.link, self.address, self.token = found.groups()

    def kill(self, how=_KILL):
        """End the process, and return what it has printed since it started."""
        if self.process.returncode is not None:
            return ""
        self.process.send_signal(how)
        return self.process.communicate(timeout=60)[0]

    def socket_address(self, path):
        return f"{self.address.replace('http', 'ws', 1)}/{path}"

    def connect(self, path, **options):
        socket = websocket.create_connection(
            self.socket_address(path), timeout=60, http_no_proxy=["127.0.0.1"], **options
        )
        self.callback(socket.shutdown)
        return Page(socket)

    def phone(self, name=None, **options):
        identity = uuid.uuid5(uuid.NAMESPACE_OID, name) if name else uuid.uuid4()
        return self.connect(f"phone/{identity.hex}", **options)

    def presenter(self, **options):
        return self.connect(f"deck/socket?token={self.token}", **options)


class Page:
    """A phone or a deck. It gathers all that it is told."""

    def __init__(self, socket):
        self.socket, self.count, self.tallies, self.told = socket, 0, {}, ""

    def send(self, kind, **content):
        """Send a message, and return the reply that acknowledges it."""
        self.count += 1
        self.socket.send(json.dumps({"kind": kind, "number": self.count, **content}))
        return self.until(lambda reply: reply["heard"] == self.count)

    def until(self, is_wanted):
        while True:
            self.told += (text := self.socket.recv())
            reply = json.loads(text)
            self.tallies |= reply.get("tallies", {})
            if is_wanted(reply):
                return reply

    def show(self, question=VOTE, *, is_open=True):
        return self.send("show", title="A slide", question=question, open=is_open)

    def vote(self, *answer, question=VOTE, word=""):
        return self.send("vote", id=question["id"], word=word, answer=answer)

    def counts(self, question=VOTE):
        self.send("ping")
        return self.tallies[question["id"]]["counts"]

    def wait_until_dropped(self):
        """Read until the room closes the socket. If it never does, the timeout fails the test."""
        with suppress(websocket.WebSocketConnectionClosedException, ConnectionError):
            while self.socket.recv():
                pass
