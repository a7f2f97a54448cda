"""From bytes to text, for every form that is text: unpacked, decoded and within the limits."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import AnyStr, NamedTuple

import numpy as np
import pyarrow as pa
lazy from charset_normalizer import from_bytes

from urmove.errors import Notice, Setting, UrmoveError
from urmove.files import limits
from urmove.files.source import reading

SAMPLE_BYTES = 1 << 18
_BATCH_CHARACTERS = 15 << 20  # small enough for the allocator to use its memory again
_LINES_IN_A_FIELD = 100
# A server reads a batch in smaller chunks, as a chunk of bad rows takes 100 times its size.
_MOST_POSTED_BYTES, _POSTED_CHARACTERS = 32 << 20, 1 << 20
_FIELD_BYTES = 1 << 15
_OPEN_FIELD = re.compile(r'(?m)(?:^|[,;\t|]) *"(?:[^"]|"")*+\Z')


class Chunk(NamedTuple):
    """Whole rows of a file."""

    read: Callable[[], str]  # in any process
    first_line: int
    lines: int
    share_read: float


class OpenText:
    def __init__(self, name: str, text: io.TextIOWrapper, raw: pa.NativeFile, packed: bool) -> None:
        self._name = name
        self._text = text
        self._raw = raw
        self._packed = packed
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

    def lines(self, characters: int | None = None) -> str:
        """A batch of whole lines."""
        chunk = self.read(characters) + self.line()
        limits.check_lines(self._name, chunk)
        return chunk

    def _counted(self, text: str) -> str:
        if self._packed:
            self._characters += len(text)
            limits.check_unpacked(self._name, self._characters, self._raw.tell(), limits.GZIP_BYTES)
        return text


class TextFile:
    def __init__(self, path: Path, encoding: str | None, content: bytes | None = None) -> None:
        """If `content` is given, it is read in place of the file, and `path` only names it."""
        self.path = path
        self.name = path.name
        self._content = content
        self._compression = "gzip" if path.suffix.lower() == ".gz" else None
        self._encoding = encoding or self._detect_encoding()

    @contextmanager
    def open(self) -> Iterator[OpenText]:
        with reading(self.path), self._raw() as raw:
            stream = pa.input_stream(raw, compression=self._compression)
            # A byte that does not decode spoils its own row and no more.
            with io.TextIOWrapper(stream, self._encoding, errors="replace") as text:
                yield OpenText(self.name, text, raw, bool(self._compression))

    def chunks(self, skipped_lines: int) -> Iterator[Chunk]:
        """Cut the file into chunks of whole rows, never inside quotation marks."""
        if self._can_be_cut():
            return self._byte_ranges(skipped_lines)
        is_posted = self._content is not None and len(self._content) <= _MOST_POSTED_BYTES
        return self.texts(skipped_lines, _POSTED_CHARACTERS if is_posted else None)

    def _can_be_cut(self) -> bool:
        """Whether its lines can be found without decoding it."""
        if self._compression or self._content is not None:
            return False
        with reading(self.path), self.path.open("rb") as file:
            top = file.read(SAMPLE_BYTES)
            is_plain = b'\n"'.decode(self._encoding, "replace") == '\n"'
        return is_plain and b"\r" not in top.replace(b"\r\n", b"")[:-1]

    def _byte_ranges(self, skipped_lines: int) -> Iterator[Chunk]:
        path = self.path.absolute()
        first_line = skipped_lines + 1
        with reading(path), path.open("rb") as file:
            line = partial(file.readline, 4 * limits.LINE_CHARACTERS + 1)
            for _ in range(skipped_lines):
                line()
            size_bytes = path.stat().st_size
            offset = file.tell()
            block = bytearray(min(_BATCH_CHARACTERS, size_bytes))
            while filled := file.readinto(block):
                del block[filled:]
                rest = line()
                parts: list[bytes | bytearray] = [block, rest]
                parts.append(_rest_of_field(bytes(block[-_FIELD_BYTES:]) + rest, line))
                lines = sum(_count(part, b"\n") for part in parts)
                if b"\r" in block or b"\r" in rest + parts[-1]:
                    lines += sum(_count(part, b"\r") for part in parts) - b"".join(parts).count(
                        b"\r\n"
                    )
                last_byte = (parts[-1] or rest or block)[-1:]
                if last_byte not in b"\r\n":  # the last line has no line break
                    lines += 1
                read = partial(_decoded, path, offset, file.tell() - offset, self._encoding)
                offset = file.tell()
                yield Chunk(read, first_line, lines, offset / size_bytes)
                first_line += lines

    def texts(self, skipped_lines: int, characters: int | None = None) -> Iterator[Chunk]:
        """Cut the file into chunks of about `characters`, decoding each one at once."""
        first_line = skipped_lines + 1
        with self.open() as text:
            for _ in range(skipped_lines):
                text.line()
            while chunk := text.lines(characters):
                chunk += _rest_of_field(chunk[-_FIELD_BYTES:], text.line)
                lines = chunk.count("\n")
                if not chunk.endswith("\n"):
                    lines += 1
                yield Chunk(partial(str, chunk), first_line, lines, text.share_read)
                first_line += lines

    def _raw(self) -> pa.NativeFile:
        return (
            pa.OSFile(str(self.path)) if self._content is None else pa.BufferReader(self._content)
        )

    def _detect_encoding(self) -> str:

        with pa.input_stream(self._raw(), self._compression) as stream:
            sample = stream.read(SAMPLE_BYTES).rstrip(bytes(range(128, 256)))  # no half character
        # These options turn off the scoring of the text, so the first encoding that decodes wins.
        # Scoring would take "TÃ¶Ã¶lÃ¶" for Töölö.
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
                Notice(
                    f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252.",
                    " If it is a CSV file, name its encoding with {}.",
                    Setting("encoding"),
                )
            )
        return match.encoding


def _decoded(path: Path, offset: int, size: int, encoding: str) -> str:
    with reading(path), pa.OSFile(str(path)) as file:  # Arrow's memory is used again and again
        file.seek(offset)
        text = str(file.read_buffer(size), encoding, "replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    limits.check_lines(path.name, text)
    return text


def _rest_of_field[AnyStr: (bytes, str)](end: AnyStr, line: Callable[[], AnyStr]) -> AnyStr:
    """Read the lines that close a quoted field left open at `end`. A stray quote opens no field."""
    more = end[:0]
    for _ in range(_LINES_IN_A_FIELD):
        tail = end + more
        text = tail if isinstance(tail, str) else tail.decode("latin-1")
        if not ('"' in text and _OPEN_FIELD.search(text)):
            break
        more += line()
    return more


def _count(content: bytes | bytearray, byte: bytes) -> int:
    """Count a byte, twice as fast as `bytes.count` and without holding up other threads."""
    codes = np.frombuffer(content if byte in content else b"", np.uint8)
    blocks = (codes[at : at + SAMPLE_BYTES] for at in range(0, len(codes), SAMPLE_BYTES))
    return sum(int(np.count_nonzero(block == byte[0])) for block in blocks)
