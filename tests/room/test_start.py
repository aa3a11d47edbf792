"""The command's options, the choice of an address, and which log a start goes on with."""

import os
import shutil
import socket
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from alviz.cli import main
from alviz.room import _network, _present
from alviz.room._log import RESUMED_FOR_SECONDS, Log
from alviz.room._room import Room
from tests.browser.lab import free_port

LOG = Path(__file__).parents[1] / "fixtures" / "room-1.jsonl"


def pretend_interfaces(monkeypatch, addresses, down=()):
    found = {
        name: [SimpleNamespace(family=socket.AF_INET6 if ":" in ip else socket.AF_INET, address=ip)]
        for name, ip in addresses.items()
    }
    states = {name: SimpleNamespace(isup=name not in down) for name in addresses}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: found)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command until it is ready. Return what it said, and where it asked to listen."""
    monkeypatch.chdir(tmp_path)
    Path("class-2.html").write_text("<head></head>")
    monkeypatch.setattr("alviz.course._deck_cache.built_deck", lambda *_: Path("class-2.html"))
    hosts = []

    async def interrupted(_):
        raise InterruptedError

    monkeypatch.setattr(_network, "bind_sockets", lambda _, host, **__: hosts.append(host) or [])
    monkeypatch.setattr(_present, "lead_games", interrupted)

    def run(*options):
        with pytest.RaisesGroup(InterruptedError):
            main(["present", "2", "--no-browser", "--port", str(free_port()), *options])
        return capsys.readouterr().out, hosts

    return run


def test_without_room_it_listens_on_loopback_alone(run, monkeypatch):
    pretend_interfaces(monkeypatch, {"wlan0": "192.0.2.7"})
    said, hosts = run("--public-url", "https://Vote.example.edu/hall/")
    assert hosts == ["127.0.0.1"]
    assert "Phones join at https://vote.example.edu/hall/" in said


def test_room_shows_the_wireless_address_before_a_cable_and_a_tunnel(run, monkeypatch):
    interfaces = {
        "lo": "127.0.0.1",
        "utun3": "198.51.100.2",
        "eth0": "203.0.113.4",
        "eth1": "169.254.7.7",
        "eth2": "2001:db8::1",
        "wlan1": "192.0.2.9",
        "wlp2s0": "192.0.2.7",
    }
    pretend_interfaces(monkeypatch, interfaces, down=["wlan1"])
    said, hosts = run("--room")
    assert hosts == ["127.0.0.1", "192.0.2.7", "203.0.113.4", "198.51.100.2"]
    assert "Phones join at http://192.0.2.7:" in said


def test_with_no_network_it_says_so_and_goes_on(run, monkeypatch):
    pretend_interfaces(monkeypatch, {"lo": "127.0.0.1"})
    said, hosts = run("--room")
    assert hosts == ["127.0.0.1"]
    assert "on no network" in said
    assert "Open the deck" in said


def test_a_folder_that_cannot_take_the_votes_is_named_before_the_lecture(run, capsys):
    Path("alviz-votes").touch()
    assert main(["present", "2", "--simulate", "1"]) == 1
    assert "in a folder where it can write alviz-votes" in capsys.readouterr().err


@pytest.mark.parametrize(
    "option", [["--port", "70000"], ["--simulate", "-1"], ["--public-url", "vote.example.edu"]]
)
def test_a_wrong_option_is_named(option, capsys):
    assert main(["present", "2", *option]) == 1
    assert option[0] in capsys.readouterr().err


def test_a_log_of_version_1_is_resumed_for_an_hour_and_by_one_process(tmp_path):
    path = Path(shutil.copyfile(LOG, tmp_path / "class-1-2026-01-05-abcdef.jsonl"))
    log = Log.recent(tmp_path, "class-1")
    room = Room(log)
    assert room.tally(room.questions["squares"]) == {"counts": [0, 2, 0]}
    assert room.to_csv().decode().splitlines()[1].endswith(",1,Ana,9")
    log.open()
    with pytest.raises(ValueError, match="Another alviz present"):
        Log.read(path).open()
    log.close()
    assert Log.recent(tmp_path, "class-2") is None
    os.utime(path, (0, time.time() - RESUMED_FOR_SECONDS - 1))
    assert Log.recent(tmp_path, "class-1") is None
    path.write_text(LOG.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(ValueError, match=r"later alviz.*--new"):
        Log.recent(tmp_path, "class-1")
    path.write_text(LOG.read_text().replace('"event": "show"', '"event": "shown"'))
    with pytest.raises(ValueError, match=r"damaged.*--new"):
        Room(Log.read(path))
