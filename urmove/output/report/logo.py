"""A logo, drawn again from its pixels, so that nothing else of its file reaches a report."""

import io
from base64 import b64encode
from os import PathLike
from typing import IO

from PIL import Image, ImageOps

from urmove.errors import UrmoveError

_FORMATS = ["PNG", "JPEG", "WEBP", "GIF"]
_MOST_PIXELS = 40_000_000
_LARGEST_PX = 900, 300


def read_logo(file: str | PathLike[str] | IO[bytes]) -> str:
    """Give it as a PNG picture in base 64."""
    png = io.BytesIO()
    try:
        with Image.open(file, formats=_FORMATS) as picture:
            if picture.width * picture.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except FileNotFoundError:
        raise UrmoveError(f"There is no file {file}.") from None
    except Image.DecompressionBombError:
        raise UrmoveError(f"A logo has at most {_MOST_PIXELS:,} pixels.") from None
    except OSError, ValueError, SyntaxError:
        raise UrmoveError(
            "A logo must be a whole PNG, JPEG, WebP or GIF picture. SVG is not taken, as it can "
            "hold a script."
        ) from None
    upright.thumbnail(_LARGEST_PX)
    Image.frombytes("RGBA", upright.size, upright.tobytes()).save(png, "PNG")
    return b64encode(png.getvalue()).decode()
