#!/usr/bin/env python3
"""Writes the heights and the surface labels of the built-in town. The sizes here are those in its scene."""
import math
import subprocess
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "content" / "built_in" / "terrain"
CELLS = 256
CELL_METRES = 2
# Samples count half millimetres from here, so that the streets are at exactly 0.
LOWEST_METRES = -8
SAMPLES_PER_METRE = 2000
RIVER_Z = 100
BLOCK_METRES = 60
GRASS, ASPHALT, PAVEMENT, MUD = 0, 64, 128, 192


def ramp(value: float, start: float, end: float) -> float:
    share = min(max((value - start) / (end - start), 0), 1)
    return share * share * (3 - 2 * share)


def height_at(x: float, z: float) -> float:
    from_river = abs(z - RIVER_Z)
    outside = ramp(math.hypot(max(abs(x) - 140, 0), max(abs(z - 16) - 156, 0)), 0, 100) * ramp(from_river, 24, 80)
    hills = 14 + 6 * math.sin(x / 37) * math.cos(z / 29) + 3 * math.sin((x + 2 * z) / 41)
    return outside * hills - 4 * (1 - ramp(from_river, 8, 20))


def from_street(x: float, z: float) -> float:
    """The distance to the middle of the nearest street, measured so that their ends are square."""
    streets = [(-120, row, 120, row) for row in range(-120, 61, BLOCK_METRES)]
    streets += [(column, -120, column, 60) for column in range(-120, 121, BLOCK_METRES)]
    streets += [(0, 60, 0, 150), (-60, 150, 60, 150)]
    return min(max(west - x, x - east, south - z, z - north) for west, south, east, north in streets)


def label_at(x: float, z: float) -> int:
    if abs(z - RIVER_Z) < 20:
        return MUD
    distance = from_street(x, z)
    return ASPHALT if distance < 6 else PAVEMENT if distance < 10 else GRASS


def write_png(name: str, side: int, depth: int, samples: list[int]) -> None:
    """With ImageMagick."""
    pixels = b"".join(sample.to_bytes(depth // 8, "big") for sample in samples)
    size = ["-size", f"{side}x{side}", "-depth", str(depth), "-endian", "MSB"]
    form = ["-define", "png:color-type=0", "-define", f"png:bit-depth={depth}", "-strip"]
    subprocess.run(["convert", *size, "gray:-", *form, str(FOLDER / name)], input=pixels, check=True)


def main() -> None:
    corners = [(index - CELLS / 2) * CELL_METRES for index in range(CELLS + 1)]
    middles = [corner + CELL_METRES / 2 for corner in corners[:-1]]
    # To the centimetre, which halves the download.
    heights = [round((round(height_at(x, z), 2) - LOWEST_METRES) * SAMPLES_PER_METRE) for z in corners for x in corners]
    write_png("town_heights.png", CELLS + 1, 16, heights)
    write_png("town_labels.png", CELLS, 8, [label_at(x, z) for z in middles for x in middles])


if __name__ == "__main__":
    main()
