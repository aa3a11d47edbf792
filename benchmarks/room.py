"""How soon a hall's votes reach the screen, what they cost, and whether a kill loses any."""

import asyncio
import json
import random
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from tornado.websocket import WebSocketClosedError, websocket_connect

from benchmarks._harness import Row, require, under, within

SIZES = (300, 1000, 3000)
VOTING_SECONDS = 3
_PREDICTION = "> **Predict.** Which?\n>\n> - **A.** This\n> - **B.** That"
# Notes the count of votes that each frame shows.
_WATCH = """() => {
  window.frames_ = [];
  const status = document.querySelector(".present .vote-status");
  const note = () => frames_.push([Date.now() / 1000, Number.parseInt(status.textContent)]);
  new MutationObserver(() => requestAnimationFrame(note)).observe(status, { childList: true });
}"""


def rows() -> Iterator[Row]:
    """Let halls of each size vote on a real deck in Chromium, and kill the room under the last."""
    import numpy as np

    from alviz.room._network import make_room_for_phones
    from tests.browser import lab
    from tests.course.decks import open_deck
    from tests.room.running import Server

    require(make_room_for_phones() >= max(SIZES), "this system allows enough sockets")
    with tempfile.TemporaryDirectory() as folder, lab.chromium(lab.find_browser()) as browser:
        deck, first = _deck(Path(folder)), {}
        for size in SIZES:
            with Server(deck, folder, resumes=False, public_url="http://127.0.0.1") as server:
                screen, _ = open_deck(browser, f"{server.link}#/1")
                screen.evaluate(_WATCH)
                before = _usage(server)
                sent, after = _in_thread(_vote(server, size))
                screen.get_by_text(f"{size} have voted").wait_for()
                lab.wait_for_frames(screen)
                times, counts = np.transpose(screen.evaluate("frames_"))
                delays = times[np.searchsorted(counts, np.arange(size) + 1)] - sorted(sent)
                yield Row(
                    f"95% of {size:,} votes reach the screen", np.quantile(delays, 0.95),
                    target=under(0.3) if size == SIZES[0] else None,
                    method=f"All vote within {VOTING_SECONDS} s, on loopback. From sending the "
                    "k-th vote to the first frame that counts k.",
                )  # fmt: skip
                for name, unit in (("CPU time", "s"), ("memory", "bytes")):
                    used = after[name] - before[name]
                    if first.setdefault(name, used) is not used:
                        yield Row(
                            f"The room's {name} for {size:,} phones", used, unit=unit,
                            reference=f"{SIZES[0]} phones", theirs=first[name],
                            target=within(round(1.5 * size / SIZES[0])),
                            method="To join and vote once, beyond what the empty room had used.",
                        )  # fmt: skip
                screen.close()
                n_acknowledged, n_lost = _in_thread(_kill_while_voting(server, SIZES[0]))
                require(0 < n_acknowledged < SIZES[0], "the kill came in the middle of the vote")
                require(n_lost == 0, "a restart has every acknowledged vote")
        yield Row(
            "Acknowledged votes lost by a kill", n_lost, unit="",
            method=f"SIGKILL while {SIZES[0]} more phones vote, after {n_acknowledged} were "
            "acknowledged. Each then asks the restarted room for its answer.",
        )  # fmt: skip


def _deck(folder: Path) -> Path:
    import nbformat

    from alviz.course._deck_cache import built_deck

    slides = {"alviz": {"slides": [{"title": "That", "answer": "B"}]}}
    cell = nbformat.v4.new_markdown_cell(_PREDICTION, metadata=slides)
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "1.ipynb")
    return built_deck("1", folder)


def _in_thread(work: Any) -> Any:
    """Playwright has this thread's event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, asyncio.wait_for(work, 120)).result()


def _usage(server: Any) -> dict[str, float]:
    process = psutil.Process(server.process.pid)
    return {"CPU time": sum(process.cpu_times()[:2]), "memory": process.memory_info().rss}


async def _join(server: Any, phones: list[str]) -> list[tuple[Any, dict[str, Any]]]:
    """Return each phone's socket, and the view that it is first sent."""
    sockets = [await websocket_connect(server.socket_address(f"phone/{each}")) for each in phones]
    return [(socket, json.loads(await socket.read_message())) for socket in sockets]


async def _answer(socket: Any, view: dict[str, Any]) -> tuple[float, bool]:
    """Vote at a random moment. Return that moment, and whether the vote was acknowledged."""
    await asyncio.sleep(random.uniform(0, VOTING_SECONDS))
    vote = {"kind": "vote", "number": 1, "id": view["question"]["id"], "word": "", "answer": [1]}
    sent, reply = time.time(), None
    with suppress(WebSocketClosedError):
        await socket.write_message(json.dumps(vote))
        reply = await socket.read_message()
    return sent, reply is not None and json.loads(reply)["answer"] == [1]


def _leave(joined: list[tuple[Any, dict[str, Any]]]) -> None:
    for socket, _ in joined:
        socket.stream.close()


async def _vote(server: Any, size: int) -> tuple[list[float], dict[str, float]]:
    joined = await _join(server, [uuid.uuid4().hex for _ in range(size)])
    answers = await asyncio.gather(*(_answer(*phone) for phone in joined))
    require(all(is_counted for _, is_counted in answers), "every vote is acknowledged")
    usage = _usage(server)
    _leave(joined)
    return [sent for sent, _ in answers], usage


async def _kill_while_voting(server: Any, size: int) -> tuple[int, int]:
    phones = [uuid.uuid4().hex for _ in range(size)]
    joined = await _join(server, phones)
    asyncio.get_running_loop().call_later(VOTING_SECONDS / 2, server.kill)
    answers = await asyncio.gather(*(_answer(*phone) for phone in joined))
    acknowledged = [
        each for each, (_, is_counted) in zip(phones, answers, strict=True) if is_counted
    ]
    server.options["resumes"] = True
    server.start()
    joined = await _join(server, acknowledged)
    _leave(joined)
    return len(acknowledged), sum(view["answer"] != [1] for _, view in joined)
