"""The owner's token, and the read-only one that follows from it until it is revoked."""

import hmac
import os
import time
from collections.abc import Sequence
from pathlib import Path

from urmove.errors import UrmoveError


class Tokens:
    def __init__(self, owner: str) -> None:
        self.owner = owner
        self._last_revocation = b""
        self._records: list[Path] = []

    @staticmethod
    def from_setting() -> Tokens | None:
        return Tokens(token) if (token := os.environ.get("URMOVE_TOKEN")) else None

    @property
    def read_only(self) -> str:
        """Follows from the owner's, so that one setting keeps both links over a restart."""
        return self._derived(b"read-only" + self._last_revocation)

    def keep_revocations_in(self, folders: Sequence[Path]) -> None:
        """Takes up the latest one that any of the folders holds for this owner's token."""
        self._records = [folder / f".revoked-{self._derived(b'revoked')}" for folder in folders]
        for record in self._records:
            try:
                self._last_revocation = max(self._last_revocation, record.read_bytes())
            except FileNotFoundError, NotADirectoryError:
                continue
            except OSError as error:
                raise UrmoveError(f"Could not read {record}: {error.strerror}.") from error

    def revoke_read_only(self) -> None:
        """The old token stops working at once, even if no folder can be written."""
        self._last_revocation = str(time.time_ns()).encode()
        if not sum(map(self._write, self._records)):
            raise UrmoveError(
                "The link is revoked, but that could not be saved: it would work again after a "
                "restart. Start the server with another token then."
            )

    def _write(self, record: Path) -> bool:
        staged = record.with_name(f"{record.name}.new")
        try:
            record.parent.mkdir(parents=True, exist_ok=True)
            staged.write_bytes(self._last_revocation)
            staged.replace(record)
        except OSError:
            return False
        return True

    def _derived(self, purpose: bytes) -> str:
        return hmac.new(self.owner.encode(), purpose, "sha256").hexdigest()[:24]
