"""Receiving RADIUS accounting over UDP. docs/radius.md describes it.

One thread only receives, so that nothing is lost while the other waits for an import. The other
stores all that has come since its last turn, and answers those packets afterwards.
"""

import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from cachetools import TTLCache

from urmove.common.tasks import in_background
from urmove.demo import is_demo
from urmove.demo.sample import is_sample
from urmove.errors import UrmoveError
from urmove.pipeline.accounting import Accounting
from urmove.sources.radius_packets import (
    MalformedPacketError,
    Packet,
    WrongSecretError,
    read_packet,
)
from urmove.workspace import Workspace

SECRET_SETTING = "URMOVE_RADIUS_SECRET"
_LONGEST_PACKET_BYTES = 4096
_BUFFER_BYTES = 4 << 20
_MOST_WAITING = 100_000  # Later packets get no answer, so their senders try again.
_STOPPING_S = 0.25
_QUIET_AFTER_WARNING_S = 600
# Python's own 5 ms would allow only 200 packets a second while a page is being worked out.
_SWITCH_INTERVAL_S = 0.0002

_log = logging.getLogger(__name__)


def radius_secret() -> bytes:
    if not (secret := os.environ.get(SECRET_SETTING)):
        raise UrmoveError(
            f"RADIUS needs a secret. Set {SECRET_SETTING} to the one that the controller is given."
        )
    return secret.encode()


@contextmanager
def receiving_radius(city: Workspace, host: str, port: int, secret: bytes) -> Iterator[int]:
    """Store the packets that come to that port until the block ends. It yields the port."""
    if is_demo(city) or is_sample(city):
        raise UrmoveError("The demo and the sample take no rows. Serve a workspace of your own.")
    if city.manifest.has_trips:
        raise UrmoveError("This workspace holds trips, so it cannot take RADIUS. Use another.")
    with socket.socket(
        socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM
    ) as udp:
        try:
            udp.bind((host, port))
        except OSError as error:
            raise UrmoveError(
                f"Could not listen for RADIUS on {host}:{port}: {error.strerror}."
            ) from error
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        udp.settimeout(_STOPPING_S)
        receiver, interval_s = _Receiver(udp, secret, Accounting(city)), sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        threads = [in_background(receiver.receive), in_background(receiver.store_and_answer)]
        try:
            yield udp.getsockname()[1]
        finally:
            receiver.stop()
            for thread in threads:
                thread.join(8 * _STOPPING_S)
            sys.setswitchinterval(interval_s)


class _Receiver:
    def __init__(self, udp: socket.socket, secret: bytes, accounting: Accounting) -> None:
        self._udp = udp
        self._secret = secret
        self._accounting = accounting
        # A packet that is sent again unchanged has the same reply, so it waits only once.
        self._waiting: dict[tuple[Any, bytes], Packet] = {}
        self._news = threading.Condition()
        self._is_stopped = False
        self._warned: TTLCache[str, bool] = TTLCache(20, _QUIET_AFTER_WARNING_S)

    def stop(self) -> None:
        with self._news:
            self._is_stopped = True
            self._news.notify()

    def receive(self) -> None:
        while not self._is_stopped:
            try:
                datagram, source = self._udp.recvfrom(_LONGEST_PACKET_BYTES)
                packet = read_packet(datagram, self._secret, source[0], time.time())
            except WrongSecretError:
                self._warn(f"RADIUS packets from {source[0]} do not match {SECRET_SETTING}.")
            except MalformedPacketError:
                self._warn(f"{source[0]} sends packets that are not RADIUS accounting.")
            except OSError:
                # It timed out, or Windows reports that an earlier reply found nobody listening.
                continue
            else:
                with self._news:
                    if len(self._waiting) < _MOST_WAITING:
                        self._waiting.setdefault((source, packet.reply), packet)
                        self._news.notify()

    def store_and_answer(self) -> None:
        while batch := self._next_batch():
            try:
                reasons = self._accounting.store(list(batch.values()))
            except UrmoveError as error:
                self._warn(f"RADIUS packets were not stored, and got no answer. {error}")
            except Exception:
                # One batch must not end a feed that nobody is watching.
                _log.exception("RADIUS packets were not stored, and got no answer.")
            else:
                for reason in reasons:
                    self._warn(f"A RADIUS packet was answered but made no row, as {reason}.")
                for source, reply in batch:
                    with suppress(OSError):  # The sender will try again.
                        self._udp.sendto(reply, source)

    def _next_batch(self) -> dict[tuple[Any, bytes], Packet]:
        with self._news:
            self._news.wait_for(lambda: self._waiting or self._is_stopped)
            batch, self._waiting = self._waiting, {}
        return batch

    def _warn(self, text: str) -> None:
        with self._news:
            if text not in self._warned and len(self._warned) < self._warned.maxsize:
                self._warned[text] = True
                _log.warning(text)
