"""Running a room, from its start to Ctrl+C, with a simulated crowd if it is a rehearsal."""

import asyncio
import itertools
import math
import random
import webbrowser
from pathlib import Path

from alviz.room._log import Log
from alviz.room._network import LOOPBACK, listen, local_addresses, make_room_for_phones
from alviz.room._own_pace import lead_games
from alviz.room._room import Question, Room
from alviz.room._server import room_server
from alviz.room._sockets import Audience

FOLDER = Path("alviz-votes")


async def present(
    deck: Path,
    *,
    port: int,
    on_network: bool = False,
    public_url: str | None = None,
    n_simulated: int = 0,
    resumes: bool = True,
    opens_browser: bool = True,
) -> None:
    """Serve a deck and its room until cancelled."""
    hosts = local_addresses() if on_network else []
    if on_network and not hosts:
        _say("This computer is on no network, so no phone can reach it. Count hands instead.")
    is_reachable = bool(hosts or public_url)
    name = deck.stem.removesuffix("-draft") + "-simulated" * bool(n_simulated)
    log = (resumes and not n_simulated and Log.recent(FOLDER, name)) or Log.new(FOLDER, name)
    room = Room(log)
    if is_reachable or n_simulated:
        log.open()
    sockets, free_port = listen([LOOPBACK, *hosts], port)
    if free_port != port:
        _say(f"Port {port} is taken, so the room is on port {free_port}.")
    local, *on_hosts = (f"http://{host}:{free_port}/{log.code}" for host in (LOOPBACK, *hosts))
    addresses = [f"{public_url}/{log.code}"] * bool(public_url) + on_hosts or [local]
    audience = Audience(room, make_room_for_phones())
    html = deck.read_text(encoding="utf-8")
    server = room_server(
        audience, html, addresses[0], is_reachable=is_reachable, is_simulated=bool(n_simulated)
    )
    server.add_sockets(sockets)
    _introduce(room, addresses, is_reachable=is_reachable)
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(audience.keep_informed())
            tasks.create_task(lead_games(room))
            if n_simulated:
                tasks.create_task(_simulate_crowd(room, n_simulated))
            link = f"{local}/deck?token={log.token}"
            if opens_browser and await asyncio.to_thread(webbrowser.open, link):
                _say(f"The deck is open in your browser, at {local}/deck")
            else:
                _say(f"Open the deck at this address, and keep it off the projector:\n  {link}")
            _say("Ctrl+C ends the lecture.")
    finally:
        server.stop()
        log.close()
        if room.has_votes:
            log.path.with_suffix(".csv").write_bytes(room.to_csv())
            _say(f"The votes are in {log.path.with_suffix('.csv').resolve()}")


_TICK_SECONDS = 0.1
_CHANCE_TO_ANSWER = 0.1  # in each tick
_CHANCE_TO_AGREE = 0.7  # with the simulated oracle about a word; otherwise any answer is as likely


async def _simulate_crowd(room: Room, size: int) -> None:
    """Answer each open question within a few seconds, as so many phones."""
    phones = [f"Simulated {number}" for number in range(1, size + 1)]
    room.connected.update(phones)
    for phone in phones:
        room.rename(phone, phone)
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        if (question := room.question) is None or not room.is_open:
            continue
        for phone in phones:
            word = question.word_for(phone)
            if word is None or question.answer_of(phone, word) is not None:
                continue
            if random.random() < _CHANCE_TO_ANSWER:
                room.vote(phone, question.id, word, _answer(question, word))


def _introduce(room: Room, addresses: list[str], *, is_reachable: bool) -> None:
    if room.log.earlier:
        _say(f"Going on with the room in {room.log.path}. For another class, add --new.")
    if not is_reachable:
        _say(f"Phones need --room. This computer alone can join, at {addresses[0]}")
        return
    _say(f"Phones join at {addresses[0]}")
    for other in addresses[1:]:
        _say(f"  or perhaps at {other}")


def _say(text: str) -> None:
    print(text, flush=True)


def _answer(question: Question, word: str) -> list[int]:
    options = range(len(question.options))
    if points := question.points:
        # People tend to spread their points out.
        def narrowest_gap(batch: list[int]) -> float:
            pairs = itertools.combinations(batch, 2)
            return min((math.dist(points[i], points[j]) for i, j in pairs), default=0)

        return max((random.sample(options, question.size) for _ in range(5)), key=narrowest_gap)
    if word in question.likely:
        agrees = random.random() < _CHANCE_TO_AGREE
        return [question.likely[word] if agrees else random.choice(options)]
    leaning = random.Random(question.id)  # the same for the whole crowd
    return random.choices(options, [0.2 + leaning.random() for _ in options])
