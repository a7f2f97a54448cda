"""Ids as text, and the pseudonyms that stand for users."""

import hashlib
import unicodedata
import zlib
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Ints

MAC_SPELLINGS = (
    r"[0-9a-f]{2}(?:[:. -][0-9a-f]{2}){5}"
    r"|[0-9a-f]{4}(?:[:.-][0-9a-f]{4}){2}|[0-9a-f]{6}[:-]?[0-9a-f]{6}"
)
MAC = rf"(?i)^(?:{MAC_SPELLINGS})$"
# RADIUS names an access point as MAC:SSID (RFC 3580, section 3.20).
_MAC_AND_NETWORK = rf"(?i)^({MAC_SPELLINGS})[:;].*$"


def canonical(ids: pa.Array) -> pa.Array:
    """One spelling for each id: no spaces around it, and MAC addresses as 0a:1b:2c:3d:4e:5f."""
    ids = pc.utf8_trim_whitespace(ids)
    is_mac = pc.match_substring_regex(ids, MAC)
    digits = pc.ascii_lower(ids.filter(is_mac))
    for separator in ":.- ":
        digits = pc.replace_substring(digits, separator, "")
    for position in (10, 8, 6, 4, 2):
        digits = pc.binary_replace_slice(digits, position, position, ":")
    return pc.replace_with_mask(ids, is_mac, digits)


def canonical_ap(ids: pa.Array) -> pa.Array:
    """As `canonical`, without the SSID after a MAC address.

    A no-break space, or an accent written apart from its letter, makes no second access point.
    """
    is_special = pc.invert(pc.string_is_ascii(ids))
    composed = [unicodedata.normalize("NFC", text) for text in ids.filter(is_special).to_pylist()]
    ids = pc.replace_with_mask(ids, is_special, pa.array(composed, ids.type))
    ids = pc.replace_substring(ids, "\u00a0", " ")
    return canonical(pc.replace_substring_regex(ids, _MAC_AND_NETWORK, r"\1"))


def pseudonyms(users: pa.Array, key: bytes) -> Ints:
    """A keyed 64-bit BLAKE2b hash of each user id."""
    keyed = hashlib.blake2b(key=key, digest_size=8)
    digests = bytearray()
    for user in canonical(users).cast(pa.binary()).to_pylist():
        digest = keyed.copy()
        digest.update(user)
        digests += digest.digest()
    return np.frombuffer(digests, dtype="<u8")


def label_keys(labels: Iterable[str]) -> Ints:
    """A 64-bit hash of each label, the same in every workspace and process."""
    return np.asarray(pd.util.hash_array(np.array(list(labels), object), categorize=False))


def short_key(*parts: object) -> str:
    """A few characters that change with the parts' `repr`, to name a version of something."""
    return f"{zlib.crc32(repr(parts).encode()):x}"
