"""Puts a page's lines in the order in which they are read.

Lines that were drawn one below the other stay together, which keeps table cells whole. The
blocks that result are ordered by where they lie, since a program may draw them in any order.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from crosstrace.formats.pages.line import Box, Line, reads_leftwards

# In the text's own size.
_NARROWEST_GUTTER, _NARROWEST_COLUMN, _LOOSEST_LEADING = 0.6, 8, 1.8


@dataclass
class _Block:
    lines: list[Line]
    box: Box


def reading_order(lines: list[Line]) -> list[Line]:
    """A page in a right-to-left script is mirrored, so that every page begins at the left."""
    if reads_leftwards("".join(line.text for line in lines)):
        lines = [line.mirrored() for line in lines]
    blocks: list[_Block] = []
    for line in lines:
        if blocks and _continues(blocks[-1].lines[-1], line):
            blocks[-1].lines.append(line)
            blocks[-1].box = Box.around((blocks[-1].box, line.box))
        else:
            blocks.append(_Block([line], line.box))
    return _rejoined([line for block in _ordered(blocks) for line in block.lines])


def _continues(above: Line, line: Line) -> bool:
    step = (line.box.middle - above.box.middle) / line.size
    is_alike = abs(line.size - above.size) < 0.1 * line.size
    # A line that spans the page does not belong to the column that ends above it, or begins below.
    juts = abs(line.box.left - above.box.left) > _NARROWEST_COLUMN * line.size
    return (
        0.6 < step < _LOOSEST_LEADING and is_alike and not juts and above.box.shares_width(line.box)
    )


def _ordered(blocks: list[_Block]) -> Iterator[_Block]:
    sections: list[list[_Block]] = []
    for band in _bands(blocks):
        if sections and _are_columns(sections[-1], band):
            sections[-1] += band
        else:
            sections.append(band)
    for section in sections:
        columns = _columns(section) if len(section) > 1 else [section]
        if len(columns) > 1:
            for column in columns:
                yield from _ordered(column)
        else:
            drawn = {id(block) for block in section}
            yield from (block for block in blocks if id(block) in drawn)


def _bands(blocks: list[_Block]) -> list[list[_Block]]:
    """From the top down, the groups that a horizontal line can part."""
    bands: list[list[_Block]] = []
    reached = float("-inf")
    for block in sorted(blocks, key=lambda block: block.lines[0].box.middle):
        first, last = block.lines[0], block.lines[-1]
        if first.box.middle - 0.3 * first.size > reached:
            bands.append([])
        bands[-1].append(block)
        reached = max(reached, last.box.middle + 0.3 * last.size)
    return bands


def _columns(blocks: list[_Block]) -> list[list[_Block]]:
    """Each keeps its blocks in the order in which they came."""
    starts, reached = [], float("-inf")
    for block in sorted(blocks, key=lambda block: block.box.left):
        if block.box.left - reached > _NARROWEST_GUTTER * block.lines[0].size:
            starts.append(block.box.left)
        reached = max(reached, block.box.right)
    ends = [*starts[1:], float("inf")]
    return [
        [b for b in blocks if start <= b.box.left < end]
        for start, end in zip(starts, ends, strict=True)
    ]


def _are_columns(section: list[_Block], band: list[_Block]) -> bool:
    """Whether both lie in the same columns of prose. A table's narrow cells are read by rows."""

    def wide(blocks: list[_Block]) -> list[bool]:
        return [
            any(b.box.width > _NARROWEST_COLUMN * b.lines[0].size for b in column)
            for column in _columns(blocks)
        ]

    together = wide(section + band)
    return len(together) > 1 and all(together) and max(len(section), len(band)) > 1


def _rejoined(lines: list[Line]) -> list[Line]:
    """Pieces of a line that still follow one another were parted by no column's edge."""
    joined: list[Line] = []
    for line in lines:
        if joined and (last := joined[-1]).is_level_with(line) and last.box.left < line.box.left:
            shift = len(last.text) + 1
            asides = (aside._replace(offset=aside.offset + shift) for aside in line.asides)
            joined[-1] = replace(
                max(last, line, key=lambda each: len(each.text)),
                text=f"{last.text} {line.text}",
                box=Box.around((last.box, line.box)),
                asides=(*last.asides, *asides),
            )
        else:
            joined.append(line)
    return joined
