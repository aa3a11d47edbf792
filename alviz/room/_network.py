"""Where the room listens. Nothing here contacts another machine."""

import errno
import ipaddress
import re
import socket
import sys
from collections.abc import Sequence
from contextlib import ExitStack

import psutil
from tornado.netutil import bind_sockets

LOOPBACK = "127.0.0.1"
MAX_PHONES = 5000
_N_PORTS_TRIED = 20
_SPARE_FILES = 100
_VIRTUAL = re.compile(
    r"docker|br-|bridge|veth|virbr|vmnet|vmware|vbox|virtualbox|u?tun|tap|ppp|wg|zt|tailscale|.*vpn",
    re.IGNORECASE,
)
_WIRELESS = re.compile(r"wl|wi-?fi|en0", re.IGNORECASE)


def local_addresses() -> list[str]:
    """Return this machine's IPv4 addresses, first those that a phone is likeliest to reach."""
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name, ipaddress.IPv4Address(each.address))
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in running and each.family == socket.AF_INET
    ]
    found.sort(key=lambda pair: (bool(_VIRTUAL.match(pair[0])), not _WIRELESS.match(pair[0])))
    usable = (str(ip) for _, ip in found if not (ip.is_loopback or ip.is_link_local))
    return list(dict.fromkeys(usable))


def listen(hosts: Sequence[str], first_port: int) -> tuple[list[socket.socket], int]:
    """Return sockets on the first port that is free at all of hosts, and that port."""
    for port in range(first_port, min(first_port + _N_PORTS_TRIED, 2**16)):
        with ExitStack() as opened:
            try:
                sockets = [
                    opened.enter_context(each)
                    for host in hosts
                    for each in bind_sockets(port, host, backlog=1024)
                ]
            except OSError as error:
                if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                    raise
            else:
                opened.pop_all()
                return sockets, port
    raise ValueError(f"Port {first_port} and those after it are taken. Name another with --port.")


def make_room_for_phones() -> int:
    """Let this process hold a socket for each phone, and return how many phones it can take."""
    if sys.platform == "win32":
        return 480  # there, Tornado can watch 512 sockets
    import resource

    # The usual limit on macOS is 256 open files, which one hall exceeds.
    now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_PHONES + _SPARE_FILES
    wanted = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
    if 0 <= now < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
    return wanted - _SPARE_FILES
