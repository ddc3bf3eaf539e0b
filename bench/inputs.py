"""The files that are timed. Each is written into the working folder, and comes out the same every time."""
import contextlib
import csv
import json
import random
import subprocess
from pathlib import Path
from typing import NamedTuple

from page import SOURCE

MIB = 1 << 20
GAMES = SOURCE / "games"


class Game(NamedTuple):
    name: str
    rom: Path
    start: Path
    inputs: list
    score: str

    @property
    def mapper(self):
        header = self.rom.read_bytes()
        return header[6] >> 4 | header[7] & 0xF0

    def beam(self, width, frames, **fields):
        return profile(rom=self.rom, start=self.start, inputs=self.inputs, score=self.score, width=width,
                       max_frames=frames, **fields)


def demo_game():
    return Game("Moon Hop", Path("demo.nes"), movie(10), ["", "Left", "Right", "A", "Left+A", "Right+A"],
                "u8[$10] + u8[$11]")


def corpus_game(bench, row):
    """Every direction or none, with and without the first action button. Right and down score."""
    name, buttons = row["game"], row["buttons"].split()
    directions = [button for button in buttons if button in ("Up", "Down", "Left", "Right")]
    actions = [button for button in buttons if button not in directions][:1]
    inputs = ["+".join(filter(None, (way, action))) for way in ["", *directions] for action in ["", *actions]]
    score = " + ".join(f"u8[{row[axis]}]" for axis in "xy" if row[axis] != "-") or "0"
    return Game(name, bench.file(f"games/{name}.nes"), bench.file(f"starts/{name}.fm2"), inputs, score)


def games(bench):
    if not bench.corpus:
        return [demo_game(), Game("pool", Path("pool.nes"), movie(10), ["", "Left", "Right", "B"], "u8[$370]")]
    return sorted(corpus_game(bench, row) for row in rows_of(bench.file("starts/starts.tsv"))
                  if bench.wants(row["game"]))


def rows_of(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def write(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def lua(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {lua(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "{ " + ", ".join(map(lua, value)) + " }"
    return str(value) if isinstance(value, int) else json.dumps(str(value), ensure_ascii=False)


def profile(**fields):
    return write("bench.lua", f"return {lua(fields)}\n")


def edited(path, edits):
    """A profile after some Lua has changed it, as `p`."""
    return write("bench.lua", f"local p = (function()\n{Path(path).read_text()}\nend)()\n{edits}\nreturn p\n")


def movie(frames):
    """Ten idle frames, then Left, Right and A at random, each choice held for a quarter of a second."""
    choose = random.Random(1).choice
    pads = ["........"] * 10
    while len(pads) < frames:
        pads += [choose(["R.", ".L", ".."]) + "....." + choose(".A")] * 15
    return write(f"{frames}.fm2", "version 3\n" + "".join(f"|0|{pad}|||\n" for pad in pads[:frames]))


def banked_rom(banks):
    """A mapper 2 cartridge whose 16 KiB banks all hold the demo's code."""
    bank = Path("demo.nes").read_bytes()[16:16 + 0x4000]
    return write("banked.nes", b"NES\x1a" + bytes([banks, 0, 0x20]) + bytes(9) + bank * banks)


def dungeon(levels):
    """Levels of 16 x 16 tiles, with about 12 chests in each."""
    tiles = random.Random(1).choices
    return write("map.txt", "\n".join(
        "".join("".join(tiles("#.C", (6, 14, 1), k=16)) + "\n" for _ in range(16)) for _ in range(levels)))


def noise(size, seed, values=256):
    return random.Random(seed).randbytes(size).translate(bytes(byte % values for byte in range(256)))


def inserted(size):
    old = noise(size, 1)
    return old, old[:size // 3] + noise(100, 2) + old[size // 3:-100]


def shuffled(size):
    old, starts = noise(size, 1), list(range(0, size, 256))
    random.Random(2).shuffle(starts)
    return old, b"".join(old[start:start + 256] for start in starts)


def speckled(size, gap=16):
    old = noise(size, 1)
    new = bytearray(old)
    new[::gap] = noise(len(new[::gap]), 2)
    return old, new


def unrelated(size, values=256):
    return noise(size, 1, values), noise(size, 2, values)


def write_pair(pair):
    return write("old", pair[0]), write("new", pair[1])


@contextlib.contextmanager
def process_of(mebibytes):
    """The id of a process that holds this much noise: dd fills its buffer, then waits for ever to write it."""
    with subprocess.Popen(["dd", "if=/dev/urandom", f"bs={mebibytes}M", "count=1", "iflag=fullblock"],
                          stdout=subprocess.PIPE) as holder:
        try:
            holder.stdout.read(1)
            yield holder.pid
        finally:
            holder.kill()
