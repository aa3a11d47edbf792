"""Debian's Firefox and WebKit, which Playwright cannot drive, through their own WebDriver.

Each browser is a function that sends one command, under the names of classic WebDriver.
"""

import json
import os
import signal
import subprocess
import time
import urllib.request
from contextlib import closing, contextmanager

import websocket

from tests.browser.lab import NO_PROXY, free_port

PROGRAMS = {"firefox": ["firefox-esr"], "webkit": ["WebKitWebDriver", "xvfb-run"]}
OFFLINE = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'


def eventually(attempt, log=None):
    """Try until the answer is true, and return it."""
    deadline = time.monotonic() + 120
    while True:
        try:
            if answer := attempt():
                return answer
        except OSError:  # nothing listens yet
            pass
        assert time.monotonic() < deadline, log.read_text() if log else "it never came true"
        time.sleep(0.1)


@contextmanager
def running(command, home):
    with (home / "log").open("w") as log:
        process = subprocess.Popen(
            command, env=os.environ | {"HOME": str(home)}, stdout=log, stderr=log,
            start_new_session=True,
        )  # fmt: skip
    try:
        yield home / "log"
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(60)


@contextmanager
def webkit(home):
    port = free_port()

    def post(path, **body):
        address = f"http://127.0.0.1:{port}/session{path}"
        request = urllib.request.Request(address, json.dumps(body).encode())
        with NO_PROXY.open(request, timeout=120) as reply:
            return json.load(reply)["value"]

    with running(
        ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"], home
    ) as log:
        session = eventually(lambda: post("", capabilities={}), log)["sessionId"]
        yield lambda command, **body: post(f"/{session}/{command}", **body)


@contextmanager
def firefox(home):
    port = free_port()
    (home / "user.js").write_text(OFFLINE)
    command = ["firefox-esr", "--headless", "--profile", home, f"--remote-debugging-port={port}"]

    def connect():
        address, direct = f"ws://127.0.0.1:{port}/session", ["127.0.0.1"]
        return websocket.create_connection(address, 120, suppress_origin=True, http_no_proxy=direct)

    with running(command, home) as log, closing(eventually(connect, log)) as socket:

        def call(method, **params):
            socket.send(json.dumps({"id": 1, "method": method, "params": params}))
            reply = json.loads(socket.recv())
            assert reply["type"] == "success", reply
            return reply["result"]

        def send(command, **body):
            if command == "url":
                return call("browsingContext.navigate", **tab, **body, wait="complete")
            if command == "actions":
                return call("input.performActions", **tab, **body)
            expression = f"(() => {{ {body['script']} }})()"
            done = call("script.evaluate", target=tab, expression=expression, awaitPromise=False)
            assert done["type"] == "success", done
            return done["result"].get("value")

        call("session.new", capabilities={})
        tab = {"context": call("browsingContext.create", type="tab")["context"]}
        yield send
