"""What phones and decks can and cannot do, over real sockets on loopback."""

import csv
import http.client
import io
import json
import signal
import socket
import sys
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest
import websocket

import alviz
from alviz.room._sockets import MAX_MESSAGE_BYTES
from tests.room.running import VOTE, Server

BATCH = VOTE | {"id": "batch", "size": 2, "points": [[0, 0], [0.5, 1], [1, 0]]}


@pytest.fixture
def deck(tmp_path):
    path = tmp_path / "class-1.html"
    path.write_text("<head></head><body>The answer is B.</body>")
    return path


@pytest.fixture
def server(deck):
    with Server(deck, public_url="https://vote.example.edu") as server:
        yield server
        assert "Traceback" not in server.kill()


def get(address, **headers):
    parts = urlsplit(address)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        connection.request("GET", address.partition(parts.netloc)[2], headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode("utf-8-sig")


def download(server):
    _, _, text = get(f"{server.address}/deck/votes.csv?token={server.token}")
    return list(csv.DictReader(io.StringIO(text)))


def test_a_phones_latest_vote_counts_once_and_only_while_the_vote_is_open(server):
    deck, ana, bo = server.presenter(), server.phone("ana"), server.phone("bo")
    deck.show()
    ana.vote(0)
    assert ana.vote(1)["answer"] == [1]
    reloaded = server.phone("ana")
    view = reloaded.send("ping")
    assert (view["title"], view["answer"], view["isOpen"]) == (VOTE["title"], [1], True)
    reloaded.vote(1)
    assert deck.counts() == [0, 1, 0]
    assert deck.send("ping")["nPhones"] == 2

    deck.show(is_open=False)
    assert bo.vote(2)["isUncounted"]
    assert not ana.vote(1)["isUncounted"]  # the same vote again, as after a lost connection
    deck.show(VOTE | {"id": "next"})
    assert ana.vote(0)["isUncounted"]
    deck.show()
    assert server.presenter().counts() == [0, 1, 0]
    assert "counts" not in ana.told + bo.told


def test_an_edited_question_does_not_inherit_votes_and_loses_none(server):
    deck = server.presenter()
    deck.show()
    server.phone().vote(0)
    deck.show(VOTE | {"options": ["9", "6"]})
    assert deck.counts() == [0, 0]
    assert [row["answer"] for row in download(server)] == ["6"]


def test_a_kill_loses_no_acknowledged_vote_even_if_it_cuts_a_line_short(server):
    server.presenter().show()
    server.phone("ana").vote(2)
    for earlier in (1, 2):
        address, token = server.address, server.token
        server.kill()
        (log,) = server.folder.glob("alviz-votes/*.jsonl")
        with log.open("a") as file:
            file.write('\n{"event": "vote", "pho')
        server.start()
        assert (server.address, server.token) == (address, token)
        assert server.presenter().counts() == [0, 0, earlier]
        assert server.phone("ana").send("ping")["answer"] == [2]
        server.phone().vote(2)
    cookie = f"alviz-presenter={token}"
    assert '"isResumed":true' in get(f"{address}/deck", Cookie=cookie)[2]
    server.kill()
    server.options["resumes"] = False
    server.start()
    assert server.address != address
    assert server.presenter().send("ping")["tallies"] == {}


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signal for one process's Ctrl+C")
def test_the_end_of_the_lecture_leaves_the_votes_as_csv(server):
    server.presenter().show()
    server.phone().vote(1)
    assert server.kill(signal.SIGINT).startswith("The votes are in")
    (path,) = server.folder.glob("alviz-votes/*.csv")
    assert "squares,Which is the third square?,,1,,9" in path.read_text("utf-8")


def test_only_the_token_reads_the_deck_and_only_the_code_joins(server):
    root, _, code = server.address.rpartition("/")
    status, _, page = get(f"{root}/{code.upper()}/")
    assert status == 200
    assert len(page.encode()) < 100_000
    for path in ("deck", "deck?token=", "deck?token=%C3%A9", "deck/votes.csv", "deck/socket"):
        assert get(f"{server.address}/{path}", Cookie="alviz-presenter=guess")[0] == 403
    for path in ("", "aaaaaa", "class-1.html", f"{code}/../class-1.html", f"{code}/alviz-votes"):
        status, _, text = get(f"{root}/{path}")
        assert (status, code in text) == (404, False)

    status, headers, _ = get(server.link)
    assert (status, headers["Location"]) == (302, "deck")
    assert "HttpOnly" in headers["Set-Cookie"]
    status, _, html = get(f"{server.address}/deck", Cookie=headers["Set-Cookie"].split(";")[0])
    assert "The answer is B." in html
    assert f'"address":"https://vote.example.edu/{code}"' in html
    assert server.token not in html + page


def test_a_socket_must_come_from_the_rooms_own_pages(server):
    for connect in (server.phone, server.presenter):
        for origin in ("http://elsewhere.example", "http://127.0.0.1:1", "null"):
            with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
                connect(origin=origin)
    assert server.phone(origin="https://vote.example.edu").send("ping")["heard"] == 1


def test_a_misbehaving_phone_is_dropped_and_the_others_notice_nothing(server):
    deck, ana = server.presenter(), server.phone()
    deck.show()
    ping = json.dumps({"kind": "ping", "number": 1})
    for messages in (
        [json.dumps({"kind": "show", "number": 1, "title": "Mine", "open": False})],
        [json.dumps({"kind": "names", "number": 1, "hidden": True})],
        [json.dumps({"kind": "name", "number": 1, "name": "x" * MAX_MESSAGE_BYTES})],
        [json.dumps({"kind": "vote", "number": 1, "id": "squares", "word": "", "answer": 1})],
        ['{"number": 1e999}'],
        ["[" * 10_000],
        ["null"],
        [b"\xff"],
        [ping] * 1000,
    ):
        phone = server.phone()
        with suppress(ConnectionError):
            for message in messages:
                phone.socket.send(message, 2 if isinstance(message, bytes) else 1)
        phone.wait_until_dropped()
    for answer in ([], [3], [-1], [True], [0.0], [[0]], [0, 1]):
        assert server.phone().vote(*answer)["isUncounted"]
    view = ana.vote(0)
    assert (view["title"], view["isOpen"], deck.counts()) == (VOTE["title"], True, [1, 0, 0])


def test_a_full_room_turns_new_phones_away_but_lets_its_own_back(deck):
    prelude = "import alviz.room._network as network; network.MAX_PHONES = 2"
    with Server(deck, prelude=prelude) as server:
        presenter, ana, bo = server.presenter(), server.phone("ana"), server.phone("bo")
        presenter.show()
        for phone in (ana, bo):
            phone.vote(0)
        assert server.phone().socket.recv_data()[1].endswith(b"The room is full.")
        ana.socket.close()
        presenter.until(lambda reply: reply["nPhones"] == 1)
        assert server.phone().socket.recv_data()[1].endswith(b"The room is full.")
        assert server.phone("ana").send("ping")["answer"] == [0]


def test_nicknames_are_short_plain_text_and_can_be_hidden(server):
    deck = server.presenter()
    deck.show(BATCH)
    names = {"=1+1": "=1+1", "<b>\n\u202eAna\ud83d</b>": "<b> Ana</b>", "😀" * 1000: "😀" * 24}
    for typed in names:
        phone = server.phone()
        phone.send("name", name=typed)
        assert phone.vote(0, 0, question=BATCH)["isUncounted"]
        phone.vote(2, 0, question=BATCH)
    assert deck.counts(BATCH) == [3, 0, 3]
    assert deck.tallies["batch"]["names"] == list(names.values())
    rows = download(server)
    assert [row["name"] for row in rows] == ["'=1+1", *list(names.values())[1:]]
    assert (rows[0]["phone"], rows[0]["answer"]) == ("1", "'=3^3, 6")
    deck.send("names", hidden=True)
    assert deck.tallies["batch"]["names"] == [row["name"] for row in download(server)] == [""] * 3


@pytest.mark.linux
@pytest.mark.skipif(sys.platform != "linux", reason="it limits the size of files")
def test_a_vote_that_cannot_be_saved_is_not_acknowledged_and_the_lecturer_is_told(deck):
    import resource

    with Server(deck) as server:
        presenter, phone = server.presenter(), server.phone()
        presenter.show()
        (log,) = server.folder.glob("alviz-votes/*.jsonl")
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (log.stat().st_size + 9, -1))
        assert phone.vote(0)["isUncounted"]
        assert "cannot be saved" in presenter.send("ping")["problem"]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
        phone.vote(1)
        assert presenter.send("ping")["problem"] == ""
        server.kill()
        server.start()
        assert server.presenter().counts() == [0, 1, 0]


def test_a_taken_port_is_named_and_the_lecture_goes_on(deck):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with Server(deck, port=port) as server:
            assert f"Port {port} is taken" in server.said
            assert get(server.address)[0] == 200


def test_with_no_room_the_deck_is_served_as_it_is_and_nothing_is_written(deck):
    with Server(deck) as server:
        cookie = f"alviz-presenter={server.token}"
        assert get(f"{server.address}/deck", Cookie=cookie)[2] == deck.read_text()
        assert list(deck.parent.iterdir()) == [deck]


def test_a_rehearsal_is_marked_and_never_mixed_with_a_class(deck):
    with Server(deck, n_simulated=5) as server:
        presenter = server.presenter()
        presenter.show()
        presenter.until(lambda _: sum(presenter.tallies["squares"]["counts"]) == 5)
        assert {row["name"] for row in download(server)} == {f"Simulated {n}" for n in range(1, 6)}
    with Server(deck) as server:
        assert server.presenter().send("ping")["tallies"] == {}


@pytest.mark.slow
def test_a_phone_that_answers_as_the_simulated_oracle_gets_its_questions_and_its_curve(server):
    run = alviz.simulate_dual(interleave=0, n_queries=8, random_state=3)
    game = {"corpus": "reviews", "seed": 3, "schemes": ["certainty"] * 8}
    question = VOTE | {"options": ["neg", "pos", "?"], "game": game}
    deck, phone = server.presenter(), server.phone()
    deck.show(question | {"id": "own texts", "game": game | {"corpus": "class-1.html"}})
    deck.until(lambda _: "hand in files" in deck.tallies["own texts"].get("problem", ""))
    deck.show(question)
    for word, label in zip(run.texts, run.labels, strict=True):
        asked = phone.until(lambda view: view.get("question", {}).get("word"))["question"]["word"]
        assert asked == word
        vote = {"id": "squares", "word": word, "answer": [["neg", "pos", None].index(label)]}
        phone.socket.send(json.dumps({"kind": "vote", "number": 0, **vote}))
    phone.until(lambda view: view["isFinished"])
    assert phone.vote(0, word="unasked")["isUncounted"]

    def curve():
        students = deck.tallies["squares"].get("results", {}).get("students")
        return students[0]["accuracy"] if students else []

    deck.until(lambda _: len(curve()) == 9)
    assert curve() == pytest.approx(run.accuracy, abs=1e-5)
    assert [row["word"] for row in download(server)] == list(run.texts)
