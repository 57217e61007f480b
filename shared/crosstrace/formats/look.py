"""How a piece of text is set, as far as that decides whether a reader can see it."""

from typing import Literal, NamedTuple

Colour = tuple[int, int, int]
#: Text that is `white` has the colour of its background, whatever that is, and takes up room.
Hiding = Literal["hidden", "white", "tiny"]

WHITE: Colour = (255, 255, 255)
#: Of 255. A pale watermark has more.
LEAST_CONTRAST = 24
#: The labels of a chart that was scaled down can be nearly this small.
LEAST_POINTS = 2.5
#: A paragraph that is indented as a whole by this many points is set as a quotation.
QUOTE_INDENT = 18


class Look(NamedTuple):
    is_hidden: bool = False
    #: None where the program chooses a colour that can be read.
    colour: Colour | None = None
    #: None where it is a picture, or cannot be told.
    background: Colour | None = WHITE
    points: float = 12

    @property
    def hiding(self) -> Hiding | None:
        if self.is_hidden:
            return "hidden"
        if self.points < LEAST_POINTS:
            return "tiny"
        if self.colour and self.background:
            contrast = max(abs(a - b) for a, b in zip(self.colour, self.background, strict=True))
            return "white" if contrast < LEAST_CONTRAST else None
        return None


def hex_colour(value: str | None) -> Colour | None:
    """Of RRGGBB, with or without a #. Words such as "auto" and "transparent" give None."""
    try:
        red, green, blue = bytes.fromhex((value or "").removeprefix("#")[:6])
    except ValueError:
        return None
    return red, green, blue
