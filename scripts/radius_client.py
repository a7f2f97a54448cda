"""A RADIUS sender on loopback, for tests and benchmarks. It shares no code with the receiver."""

import hashlib
import select
import socket
import struct
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

STATUS = {"start": 1, "stop": 2, "update": 3, "on": 7, "off": 8}
_TYPES = {
    "user": 1,
    "nas_ip": 4,
    "called": 30,
    "device": 31,
    "nas": 32,
    "proxy_state": 33,
    "status": 40,
    "delay": 41,
    "session": 44,
    "session_s": 46,
    "stamp": 55,
}


def attributes(status: str, **values: str | bytes | int) -> bytes:
    encoded = b""
    for name, value in {"status": STATUS[status], **values}.items():
        if isinstance(value, int):
            value = value.to_bytes(4)
        elif isinstance(value, str):
            value = value.encode()
        encoded += bytes([_TYPES[name], len(value) + 2]) + value
    return encoded


def request(body: bytes, secret: bytes, number: int = 0, code: int = 4) -> bytes:
    head = struct.pack("!BBH", code, number, 20 + len(body))
    return head + hashlib.md5(head + bytes(16) + body + secret).digest() + body


def is_reply_to(sent: bytes, reply: bytes, secret: bytes) -> bool:
    signature = hashlib.md5(reply[:4] + sent[4:20] + reply[20:] + secret).digest()
    return reply[0] == 5 and reply[4:20] == signature


def send_all(
    port: int,
    secret: bytes,
    bodies: Iterable[bytes],
    sockets: int = 1,
    retry_s: float = 3,
    on_answer: Callable[[int], None] = lambda answered: None,
) -> int:
    """Send each packet until it is answered, 256 at a time on each socket. Count the retries."""
    waiting: Iterator[bytes] = iter(bodies)
    udps = [socket.socket(type=socket.SOCK_DGRAM) for _ in range(sockets)]
    free = [(udp, number) for number in range(256) for udp in udps]
    under_way: dict[tuple[socket.socket, int], tuple[bytes, float]] = {}
    retries = answered = 0
    try:
        while True:
            while free and (body := next(waiting, None)) is not None:
                udp, number = slot = free.pop()
                under_way[slot] = request(body, secret, number), time.monotonic()
                udp.sendto(under_way[slot][0], ("127.0.0.1", port))
            if not under_way:
                return retries
            ready = select.select(udps, [], [], 0.05)[0]
            for udp in ready:
                with suppress(ConnectionError):
                    reply = udp.recv(4096)
                    slot = udp, reply[1]
                    if slot in under_way and is_reply_to(under_way[slot][0], reply, secret):
                        del under_way[slot]
                        free.append(slot)
                        answered += 1
                        on_answer(answered)
            for slot, (packet, sent_s) in [] if ready else under_way.items():
                if time.monotonic() - sent_s > retry_s:
                    slot[0].sendto(packet, ("127.0.0.1", port))
                    under_way[slot] = packet, time.monotonic()
                    retries += 1
    finally:
        for udp in udps:
            udp.close()
