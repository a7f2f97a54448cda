"""How the basemap looks. It is quiet and nearly grey, since the data is drawn over it."""

from typing import NamedTuple

TILE_PX = 512  # every size in pixels is in these, two to a CSS pixel
ZOOMS = range(11, 20)
THEMES = ("light", "dark")
FADE_M = 70.0  # over which the map melts into the ground at its edge


class Colour(NamedTuple):
    light: str
    dark: str

    def of(self, theme: str) -> str:
        return self.light if theme == "light" else self.dark


class Paint(NamedTuple):
    """One coat of paint on the shapes of a kind: a fill, or a stroke along them."""

    kind: str
    colour: Colour
    from_zoom: int
    width_px: float | None = None  # at zoom 16; None fills
    growth: float = 1.7  # of the width, with each zoom
    casing_px: float = 0.0  # added to the width at any zoom

    def stroke_px(self, zoom: int) -> float | None:
        if self.width_px is None:
            return None
        return max(self.width_px * self.growth ** (zoom - 16), 1.0) + self.casing_px


class Lettering(NamedTuple):
    colour: Colour
    from_zoom: int
    size_px: int


GROUND = Colour("#eef0f2", "#14181f")
HALO = Colour("#f8f9fa", "#14181f")
_WATER = Colour("#c9d9e4", "#102133")
_PAVING = Colour("#f7f8f9", "#252b37")
_CASING = Colour("#d6dae1", "#14181f")
_STREET = Colour("#ffffff", "#2e3643")
_MAIN_STREET = Colour("#ffffff", "#394251")
_MINOR_PX, _MEDIUM_PX, _MAJOR_PX = 10.0, 12.0, 15.0

# From the bottom up.
PAINTS = (
    Paint("sea", _WATER, 11),
    Paint("park", Colour("#dde8de", "#15221f"), 11),
    Paint("square", _PAVING, 14),
    Paint("paving", _PAVING, 14),
    Paint("green", Colour("#d7e4d8", "#162621"), 12),
    Paint("water", _WATER, 11),
    Paint("river", _WATER, 11, 12.0),
    Paint("path", Colour("#f7f9f8", "#242f34"), 15, 2.0, 1.4),
    Paint("service", Colour("#fafbfc", "#272e3a"), 15, 4.5),
    Paint("rail", Colour("#cfd4db", "#2b323e"), 12, 1.6, 1.3),
    Paint("building", Colour("#dfe2e7", "#1c212b"), 14),
    Paint("building", Colour("#cfd4db", "#29303c"), 16, 1.0, 1.2),
    Paint("minor", _CASING, 15, _MINOR_PX, casing_px=2),
    Paint("medium", _CASING, 13, _MEDIUM_PX, casing_px=2),
    Paint("major", _CASING, 11, _MAJOR_PX, casing_px=2),
    Paint("minor", _STREET, 13, _MINOR_PX),
    Paint("medium", _MAIN_STREET, 12, _MEDIUM_PX),
    Paint("major", _MAIN_STREET, 11, _MAJOR_PX),
    Paint("tram", Colour("#e3e6ea", "#414a5a"), 17, 1.0, 1.3),
)

_STREET_NAME = Colour("#636c7a", "#98a2b3")

# Where names compete for room, the earlier kind wins.
LETTERING = {
    "square": Lettering(_STREET_NAME, 16, 23),
    "major": Lettering(Colour("#525b69", "#aeb7c6"), 14, 24),
    "park": Lettering(Colour("#5c7d65", "#74998a"), 14, 23),
    "water": Lettering(Colour("#557891", "#6589ab"), 12, 23),
    "medium": Lettering(_STREET_NAME, 15, 23),
    "minor": Lettering(_STREET_NAME, 16, 22),
}
