"""From bytes to text, for every form that is text: unpacked, decoded and within the limits."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from urmove.errors import UrmoveError
from urmove.ingest.forms import limits
from urmove.ingest.forms.base import reading

SAMPLE_BYTES = 1 << 18
_BATCH_CHARACTERS = 32 << 20


class OpenText:
    def __init__(self, name: str, text: io.TextIOWrapper, raw: pa.NativeFile, packed: bool) -> None:
        self._name, self._text, self._raw, self._packed = name, text, raw, packed
        self._characters = 0

    @property
    def share_read(self) -> float:
        return float(self._raw.tell() / self._raw.size())

    def read(self, characters: int | None = None) -> str:
        return self._counted(self._text.read(characters or _BATCH_CHARACTERS))

    def line(self) -> str:
        line = self._counted(self._text.readline(limits.LINE_CHARACTERS + 1))
        limits.check_lines(self._name, line)
        return line

    def lines(self) -> str:
        """A batch of whole lines."""
        chunk = self.read() + self.line()
        limits.check_lines(self._name, chunk)
        return chunk

    def _counted(self, text: str) -> str:
        if self._packed:
            self._characters += len(text)
            limits.check_unpacked(self._name, self._characters, self._raw.tell(), limits.GZIP_BYTES)
        return text


class TextFile:
    def __init__(self, path: Path, encoding: str | None, content: bytes | None = None) -> None:
        """With `content`, the path is only its name."""
        self.path, self.name, self._content = path, path.name, content
        self._compression = "gzip" if path.suffix.lower() == ".gz" else None
        self._encoding = encoding or self._detect_encoding()

    @contextmanager
    def open(self) -> Iterator[OpenText]:
        with reading(self.path), self._raw() as raw:
            stream = pa.input_stream(raw, compression=self._compression)
            # A byte that does not decode spoils its own row and no more.
            with io.TextIOWrapper(stream, self._encoding, errors="replace") as text:
                yield OpenText(self.name, text, raw, bool(self._compression))

    def _raw(self) -> pa.NativeFile:
        return (
            pa.OSFile(str(self.path)) if self._content is None else pa.BufferReader(self._content)
        )

    def _detect_encoding(self) -> str:
        from charset_normalizer import from_bytes

        with pa.input_stream(self._raw(), self._compression) as stream:
            sample = stream.read(SAMPLE_BYTES).rstrip(bytes(range(128, 256)))  # no half character
        # With no text to score, the first that decodes wins. Scoring takes "TÃ¶Ã¶lÃ¶" for Töölö.
        match = from_bytes(
            sample,
            steps=1,
            chunk_size=1,
            threshold=np.inf,
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise UrmoveError(
                f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. "
                "If it is a CSV file, name its encoding with --encoding."
            )
        return match.encoding
