"""Figures as Markdown, and their places in docs/performance.md."""
import math
import os
import platform
import re
from pathlib import Path

from timing import CORES, Failed

SOURCE = Path(__file__).resolve().parent.parent
PAGE = SOURCE / "docs/performance.md"
IMAGES = SOURCE / "docs/images"


class Table:
    """The first column names a row, and the others hold figures."""

    def __init__(self, *heads):
        self.heads, self.rows, self.note, self.plots = heads, [], "", {}

    def add(self, *cells):
        self.rows.append([*map(str, cells), *[""] * (len(self.heads) - len(cells))])

    def markdown(self):
        rows = [self.heads, *self.rows]
        widths = [max(3, *map(len, column)) for column in zip(*rows)]
        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        lines = ["| " + " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + " |"
                 for row in [self.heads, rule, *self.rows]]
        return "\n".join(lines + ["", self.note] * bool(self.note))


def number(value, digits=3):
    """Rounded to significant digits, as 0.0123, 12.3 or 12,300."""
    decimals = digits - 1 - math.floor(math.log10(abs(value))) if value else 0
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def seconds(value):
    return f"{number(value * 1000, 2)} ms" if value < 0.0995 else f"{number(value, 2 if value < 1 else 3)} s"


def mebibytes(value):
    return f"{value:,.0f} MiB"


def times(value):
    return f"{value:.1f}x" if value < 100 else f"{value:.0f}x"


def target(text, met):
    return text if met else f"{text}: **missed**"


def describe_machine(bench):
    processor = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", processor)
    vectors = [label for flag, label in (("avx2", "AVX2"), ("avx512bw", "AVX-512")) if flag in processor]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    table = Table("processor", "cores", "vectors", "memory", "system", "program")
    table.add(name[1] if name else platform.machine(), CORES, ", ".join(vectors), f"{memory:.0f} GiB",
              platform.freedesktop_os_release()["PRETTY_NAME"], bench.run("--version").out)
    return table


def update(name, table):
    """Replaces what stands between <!-- NAME --> and <!-- end -->."""
    text, found = re.subn(f"(<!-- {name} -->\n).*?(<!-- end -->)",
                          lambda match: f"{match[1]}\n{table.markdown()}\n\n{match[2]}", PAGE.read_text(), flags=re.S)
    if not found:
        raise Failed(f"{PAGE} has no <!-- {name} -->")
    PAGE.write_text(text)
