#!/usr/bin/env python3
"""Draw what seccomp costs a container's start, as SVG, from the output of bench.py --json."""

import json
import sys
from pathlib import Path

# A label, the row for getting the program, and the row for loading it.
BARS = [
    ("libseccomp, as runc calls it", ("compile", "libseccomp, as runc calls it"), "runc's tree"),
    ("libseccomp, as crun calls it", ("compile", "libseccomp, as crun calls it"), "crun's list"),
    ("scbpf, miss (direct)", ("compile", "miss from structs, direct"), "scbpf"),
    ("scbpf, drop-in", ("drop-in", "as crun calls it, drop-in"), "scbpf"),
    ("scbpf, hit", ("compile", "hit from structs"), "scbpf"),
]
PARTS = [("getting the program", "#3b6ea5"), ("loading it into the kernel", "#e09f3e")]
LEFT, WIDTH, TOP, PITCH = 205, 440, 62, 30


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y}"{style}>{words}</text>'


def box(x, y, width, height, colour):
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(report):
    ms = {(row["section"], row["name"]): row["median"] / 1000 for row in report["rows"]}
    bars = [(label, (ms[get], ms["load", load])) for label, get, load in BARS]
    scale = WIDTH / max(sum(parts) for _, parts in bars)
    height = TOP + PITCH * len(bars) + 4
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" '
        'font-family="sans-serif" font-size="13" fill="#222">'
    )
    yield box(0, 0, 720, height, "#fff")
    yield text(12, 22, "What a seccomp profile costs each container start", ' font-weight="bold"')
    for i, (name, colour) in enumerate(PARTS):
        yield box(LEFT + 165 * i, 36, 12, 12, colour)
        yield text(LEFT + 165 * i + 17, 47, name)
    for i, (label, parts) in enumerate(bars):
        x, y = LEFT, TOP + PITCH * i
        yield text(LEFT - 8, y + 15, label, ' text-anchor="end"')
        for part, (_, colour) in zip(parts, PARTS, strict=True):
            yield box(x, y, part * scale, 20, colour)
            x += part * scale
        yield text(x + 6, y + 15, f"{sum(parts):.{1 if sum(parts) > 2 else 2}f} ms")
    yield "</svg>"


if __name__ == "__main__":
    print(*draw(json.loads(Path(sys.argv[1]).read_text())), sep="\n")
