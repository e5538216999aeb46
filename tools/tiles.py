"""Draw klotski.png: the 18 parts of the pieces and the empty cell, in one row."""

import math
import struct
import zlib
from functools import cache
from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "reference" / "klotski" / "klotski.png"
SIDE = 96

Colour = tuple[int, ...]
_BOARD = (38, 43, 54)
_RED, _GREEN, _BLUE, _YELLOW = (214, 72, 66), (74, 163, 122), (72, 128, 200), (236, 182, 72)
# Rows, columns and colour of the pieces A to J.
_PIECES = [(2, 2, _RED), (1, 2, _GREEN), *[(2, 1, _BLUE)] * 4, *[(1, 1, _YELLOW)] * 4]
_MARGIN, _CORNER, _RIM = 4, 14, 5


def _mix(under: Colour, over: Colour, opacity: float) -> Colour:
    opacity = min(1.0, max(0.0, opacity))
    return tuple(round(a + (b - a) * opacity) for a, b in zip(under, over, strict=True))


@cache
def _pixel(x: float, y: float, rows: int, columns: int, colour: Colour) -> Colour:
    """x and y are distances from the centre of the piece: a rounded slab that bears a ring."""
    dx = x - (columns * SIDE / 2 - _MARGIN - _CORNER)
    dy = y - (rows * SIDE / 2 - _MARGIN - _CORNER)
    outside = math.hypot(max(dx, 0), max(dy, 0)) - _CORNER
    off_ring = abs(math.hypot(x, y) - min(rows, columns) * SIDE / 5) - 3
    pixel = _mix(_BOARD, _mix(colour, (0, 0, 0), 0.25), 0.5 - outside)
    pixel = _mix(pixel, colour, 0.5 - outside - _RIM)
    return _mix(pixel, (255, 255, 255), min(1.0, 0.5 - off_ring) / 2)


def scanlines() -> bytes:
    """The pixels, as PNG wants them before compression."""
    data = bytearray()
    for y in range(SIDE):
        data.append(0)
        for rows, columns, colour in _PIECES:
            for part in range(rows * columns):
                top = (part // columns - rows / 2) * SIDE + 0.5
                left = (part % columns - columns / 2) * SIDE + 0.5
                for x in range(SIDE):
                    data += bytes(_pixel(abs(left + x), abs(top + y), rows, columns, colour))
        data += bytes(_BOARD) * SIDE
    return bytes(data)


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png() -> bytes:
    tiles = sum(rows * columns for rows, columns, _ in _PIECES) + 1
    header = struct.pack(">IIBBBBB", tiles * SIDE, SIDE, 8, 2, 0, 0, 0)  # 8-bit RGB
    chunks = (b"IHDR", header), (b"IDAT", zlib.compress(scanlines(), 9)), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(_chunk(*chunk) for chunk in chunks)


if __name__ == "__main__":
    TARGET.write_bytes(png())
