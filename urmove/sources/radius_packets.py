"""What a RADIUS accounting packet says (RFC 2866, with Event-Timestamp from RFC 2869)."""

import hashlib
import io
from typing import NamedTuple

from pyrad.dictionary import Dictionary
from pyrad.packet import AccountingRequest, AcctPacket, StatusServer

# Text is read as octets, because an SSID need not be UTF-8.
_DICTIONARY = Dictionary(
    io.StringIO("""
ATTRIBUTE User-Name 1 octets
ATTRIBUTE NAS-IP-Address 4 octets
ATTRIBUTE Called-Station-Id 30 octets
ATTRIBUTE Calling-Station-Id 31 octets
ATTRIBUTE NAS-Identifier 32 octets
ATTRIBUTE Proxy-State 33 octets
ATTRIBUTE Acct-Status-Type 40 integer
ATTRIBUTE Acct-Delay-Time 41 integer
ATTRIBUTE Acct-Session-Id 44 octets
ATTRIBUTE Acct-Session-Time 46 integer
ATTRIBUTE Event-Timestamp 55 integer
ATTRIBUTE Message-Authenticator 80 octets
ATTRIBUTE NAS-IPv6-Address 95 octets
""")
)
_HEADER_BYTES = 20
_STATUSES = {1: "start", 2: "stop", 3: "update", 7: "on", 8: "off"}
# Equipment with no time server starts its clock in a year such as 1970, 2000 or 2002.
_EARLIEST_SET_CLOCK_S = 1_262_304_000  # 2010
_CLOCK_ERROR_S = 5
_LONGEST_SPAN_S = 366 * 86_400


class Sender(NamedTuple):
    """The controller or access point that made a packet. It need not give all of these."""

    identifier: str
    address: str
    host: str  # where the packet came from, which may be a proxy

    def is_same(self, other: Sender) -> bool:
        """Go by the names that both give, and by the host only if they have none in common."""
        pairs = [(self.identifier, other.identifier), (self.address, other.address)]
        agreements = [mine == theirs for mine, theirs in pairs if mine and theirs]
        return all(agreements) if agreements else self.host == other.host


class Packet(NamedTuple):
    status: str | None  # It is None for one that tells of no session, such as a tunnel's.
    time_s: int  # when the event happened, since 1970
    device: str
    called: str  # the access point's id, which is often followed by the SSID
    session: str
    session_s: int | None
    sender: Sender
    digest: bytes  # It is the same for a packet that is sent again, whatever its delay.
    reply: bytes


class MalformedPacketError(ValueError):
    pass


class WrongSecretError(ValueError):
    pass


def read_packet(datagram: bytes, secret: bytes, host: str, arrived_s: float) -> Packet:
    try:
        packet = AcctPacket(secret=secret, dict=_DICTIONARY, packet=datagram)
        is_accounting = packet.code in (AccountingRequest, StatusServer)
        facts = _facts(packet, host, arrived_s) if packet.VerifyAcctRequest() else None
    except Exception as error:  # pyrad lets several kinds of error out for bytes it cannot read.
        raise MalformedPacketError from error
    if not (is_accounting and _attributes_fit(packet.raw_packet)):
        raise MalformedPacketError
    if facts is None:
        raise WrongSecretError
    return facts


def _attributes_fit(packet: bytes) -> bool:
    """pyrad accepts a last attribute that says it is longer than what is left."""
    at = _HEADER_BYTES
    while at < len(packet):
        at += packet[at + 1]
    return at == len(packet)


def _facts(packet: AcctPacket, host: str, arrived_s: float) -> Packet:
    def number(name: str) -> int | None:
        return int(packet[name][0]) if name in packet else None

    def octets(name: str) -> bytes:
        return bytes(packet[name][0]) if name in packet else b""

    def text(name: str) -> str:
        return octets(name).decode(errors="backslashreplace").strip("\0 ")

    status = number("Acct-Status-Type")
    if status is None and packet.code == AccountingRequest:
        raise MalformedPacketError
    stamp_s, session_s = number("Event-Timestamp"), number("Acct-Session-Time")
    address = octets("NAS-IP-Address") or octets("NAS-IPv6-Address")
    sender = Sender(text("NAS-Identifier"), address.hex(), host)
    device = text("Calling-Station-Id") or text("User-Name")
    called, session = text("Called-Station-Id"), text("Acct-Session-Id")
    said = status, stamp_s, session_s, sender.identifier, address, device, called, session
    return Packet(
        _STATUSES.get(status or 0),
        _event_time_s(stamp_s, number("Acct-Delay-Time") or 0, arrived_s),
        device,
        called,
        session,
        session_s if session_s is not None and session_s <= _LONGEST_SPAN_S else None,
        sender,
        hashlib.blake2b(repr(said).encode(), digest_size=16).digest(),
        packet.CreateReply().ReplyPacket(),
    )


def _event_time_s(stamp_s: int | None, delay_s: int, arrived_s: float) -> int:
    """The sender's own stamp already allows for the delay, so it wins unless its clock is wrong."""
    if stamp_s and _EARLIEST_SET_CLOCK_S <= stamp_s <= arrived_s + _CLOCK_ERROR_S:
        return stamp_s
    return int(arrived_s) - (delay_s if delay_s <= _LONGEST_SPAN_S else 0)
