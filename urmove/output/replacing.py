"""Writing a file all or nothing, so that a failure leaves the earlier one whole."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from urmove.errors import UrmoveError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft of the same name to write, which takes the file's place once it is complete."""
    target = path.resolve()  # A link stays a link.
    try:
        with TemporaryDirectory(prefix=".urmove-", dir=target.parent) as folder:
            draft = Path(folder, path.name)
            # A GeoPackage may hold other layers, and they stay.
            if path.suffix.lower() == ".gpkg" and target.exists():
                shutil.copyfile(target, draft)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise UrmoveError(f"Could not write {path}: {error.strerror or error}.") from error
