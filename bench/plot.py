"""The search's rate against the peer's, as bars on a linear scale."""
from html import escape

from page import times

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 170, 60, 58, 20
OURS, PEER = "#2b6cb0", "#dd6b20"


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y}" {style}>{escape(words)}</text>'


def box(x, y, width, height, colour):
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def bars(rows, peer_name):
    """Each row is a name, our steps a second, and the peer's."""
    rows = sorted(rows, key=lambda row: -row[1])
    scale, bottom = (WIDTH - LEFT - RIGHT) / rows[0][1], TOP + ROW * len(rows)
    shapes = [box(0, 0, WIDTH, bottom + 30, "white"),
              text(LEFT, 22, "Millions of search steps a CPU second, on one AVX2 core", 'font-weight="bold"'),
              box(LEFT, 33, 10, 10, OURS), text(LEFT + 15, 42, "frameshave"),
              box(LEFT + 110, 33, 10, 10, PEER), text(LEFT + 125, 42, peer_name)]
    for million in range(int(rows[0][1] / 1e6) + 1):
        x = round(LEFT + million * 1e6 * scale)
        shapes += [box(x, TOP - 4, 1, bottom - TOP + 6, "#ddd"),
                   text(x, bottom + 18, str(million), 'text-anchor="middle"')]
    for index, (name, ours, peer) in enumerate(rows):
        y = TOP + ROW * index
        shapes += [text(LEFT - 8, y + 11, name, 'text-anchor="end"'), box(LEFT, y, ours * scale, 10, OURS),
                   box(LEFT, y + 10, peer * scale, 6, PEER), text(LEFT + ours * scale + 5, y + 10, times(ours / peer))]
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}" '
                      'font-family="sans-serif" font-size="12" fill="#222">', *shapes, "</svg>\n"])
