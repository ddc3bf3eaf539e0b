"""The plots of docs/performance.md, as SVG."""
import math
from html import escape

from page import times

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 170, 60, 58, 20
PANELS_ACROSS, PANEL_HEIGHT, FRAME_LABELS = 3, 170, 52
OURS, PEER, GRID = "#2b6cb0", "#dd6b20", "#ddd"


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def box(x, y, width, height, colour):
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def picture(height, shapes):
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
                      'font-family="sans-serif" font-size="12" fill="#222">', box(0, 0, WIDTH, height, "white"),
                      *shapes, "</svg>\n"])


def heading(x, title, peer_name):
    shapes = [text(x, 22, title, 'font-weight="bold"'), box(x, 33, 10, 10, OURS), text(x + 15, 42, "frameshave")]
    return shapes + ([box(x + 110, 33, 10, 10, PEER), text(x + 125, 42, peer_name)] if peer_name else [])


def bars(rows, peer_name):
    """Each row is a name, our steps a second, and the peer's."""
    rows = sorted(rows, key=lambda row: -row[1])
    scale, bottom = (WIDTH - LEFT - RIGHT) / rows[0][1], TOP + ROW * len(rows)
    shapes = heading(LEFT, "Millions of search steps a CPU second, on one AVX2 core", peer_name)
    for million in range(int(rows[0][1] / 1e6) + 1):
        x = round(LEFT + million * 1e6 * scale)
        shapes += [box(x, TOP - 4, 1, bottom - TOP + 6, GRID),
                   text(x, bottom + 18, str(million), 'text-anchor="middle"')]
    for index, (name, ours, peer) in enumerate(rows):
        y = TOP + ROW * index
        shapes += [text(LEFT - 8, y + 11, name, 'text-anchor="end"'), box(LEFT, y, ours * scale, 10, OURS),
                   box(LEFT, y + 10, peer * scale, 6, PEER), text(LEFT + ours * scale + 5, y + 10, times(ours / peer))]
    return picture(bottom + 30, shapes)


def scale_between(function, values, first, last):
    """Maps the least of the values to `first` and the greatest to `last`, evenly in `function` of them."""
    low, high = function(min(values)), function(max(values))
    return lambda value: first + (last - first) * (function(value) - low) / (high - low)


def dot(x, y, colour):
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>'


def panel(left, top, result, peer_name):
    """One problem. A first route may be many times par and the last gain a single frame, so the scale of frames
    is linear near par and logarithmic far from it."""
    par, ours = result.problem.par, result.ours
    theirs = [point for point in result.theirs if point.frames]
    right, bottom = left + WIDTH // PANELS_ACROSS - FRAME_LABELS - 14, top + PANEL_HEIGHT - 62
    cpus = [point.cpu for point in ours + result.theirs]
    powers = range(math.ceil(math.log10(min(cpus))) - 1, math.floor(math.log10(max(cpus))) + 2)
    lengths = [par * 0.995, par * 2, *(point.frames for point in ours + theirs if point.frames)]
    x = scale_between(math.log, [10**power for power in powers], left, right)
    y = scale_between(lambda frames: math.asinh(100 * (frames / par - 1)), lengths, bottom - 4, top + 4)
    shapes = [text(left, top - 10, result.problem.name, 'font-weight="bold"')]
    for power in powers:
        shapes += [box(x(10**power), top, 1, bottom - top, GRID),
                   text(x(10**power), bottom + 15, f"{10**power:g}", 'text-anchor="middle"')]
    for frames in (round(par * factor) for factor in (0.9, 1, 1.02, 1.1, 2, 10)):
        if min(lengths) <= frames <= max(lengths):
            shapes += [box(left, y(frames), right - left, 1, "#222" if frames == par else GRID),
                       text(left - 5, y(frames) + 4, f"{frames:,}", 'text-anchor="end"')]
    if ours[-1].frames:
        steps = "".join(f"H{x(point.cpu):.1f}V{y(point.frames):.1f}" for point in ours[1:])
        shapes += [f'<path d="M{x(ours[0].cpu):.1f} {y(ours[0].frames):.1f}{steps}" fill="none" stroke="{OURS}" '
                   'stroke-width="2"/>', dot(x(ours[-1].cpu), y(ours[-1].frames), OURS)]
    else:
        shapes.append(text(right, top + 16, "no route", f'text-anchor="end" fill="{OURS}"'))
    if peer_name and not theirs:
        shapes.append(text(right, top - 10, "no route", f'text-anchor="end" fill="{PEER}"'))
    return shapes + [dot(x(point.cpu), y(point.frames), PEER) for point in theirs]


def curves(results, peer_name):
    """A panel for each result of parts/routes.py."""
    shapes = heading(FRAME_LABELS, "Frames of the best route against CPU seconds; the black line is par", peer_name)
    for index, result in enumerate(results):
        row, column = divmod(index, PANELS_ACROSS)
        shapes += panel(FRAME_LABELS + column * WIDTH // PANELS_ACROSS, TOP + 26 + row * PANEL_HEIGHT, result,
                        peer_name)
    return picture(TOP + PANEL_HEIGHT * math.ceil(len(results) / PANELS_ACROSS), shapes)
