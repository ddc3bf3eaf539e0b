"""One long search, spread over threads and ranks, and with checkpoints."""
import functools
import shutil

import inputs
from page import Table, mebibytes, number, seconds, target, times
from timing import CORES, in_turn, measure


def long_search(bench):
    if not bench.corpus:
        return inputs.demo_game().beam(40_000, 120)
    game = inputs.Game("Sprilo", bench.file("games/sprilo.nes"), bench.file("sprilo/race4-start.fm2"),
                       ["A", "Left+A", "Right+A"], "u8[$02] + u8[$03]")
    return game.beam(200_000, 110)


def nova_room(bench):
    return inputs.profile(
        rom=bench.file("games/nova.nes"), start=bench.file("nova/level1-start.fm2"),
        inputs=["", "Right+B", "Right+B+A", "Left+B", "Down+B", "Right+Down+B", "Right+Up+B", "Right+Up+B+A"],
        vars=dict(x="u16[$25]", y="u8[$27] * 256 + u8[$28]"), position=["x", "y"], score="x",
        goal="u8[$A7] == $31", fail="u8[$4B] == 0", strategy="beam")


def speed_up(first, run, count, wanted):
    """The figure, and beside that for two the target."""
    ratio = first.wall / run.wall
    return f"{ratio:.2f}x", target(times(wanted), ratio >= wanted) if count == 2 else ""


def threads(bench):
    """a search of several seconds, on more and more threads"""
    table = Table("threads", "wall", "CPU", "steps a second", "peak memory", "speed-up", "target")
    counts = sorted({CORES, *(1 << power for power in range(CORES.bit_length()))})
    runs = in_turn(*(functools.partial(bench.search, long_search(bench), threads=count) for count in counts))
    for count, run in zip(counts, runs):
        table.add(count, seconds(run.wall), seconds(run.cpu), number(run.json["steps"] / run.wall),
                  mebibytes(run.peak), *speed_up(runs[0], run, count, 1.8))
    return table


def on_ranks(bench, count, profile, *words):
    return measure("mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl",
                   "self,vader", "--mca", "oob_tcp_if_include", "lo", "-n", count, bench.build / "frameshave-mpi",
                   "search", profile, "-o", "route.fm2", "--threads", 1, "--json", *words)


def ranks(bench):
    """the same search, and two of other games, on one and two MPI ranks"""
    table = Table("search", "one rank", "two", "speed-up", "target", "memory of one", "of each of two", "share",
                  "bytes sent a step")
    searches = [("Sprilo" if bench.corpus else "Moon Hop", long_search, [])]
    if bench.corpus:
        thwaite = next(game for game in inputs.games(bench) if game.name == "thwaite")
        searches += [("Thwaite, 40,000 wide", lambda _: thwaite.beam(40_000, 60), []),
                     ("Nova's first room, with `position`, 6,000 wide", nova_room, ["--width", 6000])]
    idle = on_ranks(bench, 2, inputs.demo_game().beam(1, 1)).peak
    for name, profile, words in searches:
        one, two = in_turn(*(functools.partial(on_ranks, bench, count, profile(bench), *words) for count in (1, 2)))
        table.add(name, seconds(one.wall), seconds(two.wall), *speed_up(one, two, 2, 1.7), mebibytes(one.peak),
                  mebibytes(two.peak), f"{(two.peak - idle) / (one.peak - idle):.0%}",
                  number(two.json["bytes_sent"] / two.json["steps"]))
    table.note = f"*Share* leaves out the {mebibytes(idle)} that a rank takes for the program and MPI."
    return table


def checkpoints(bench):
    """the same search with checkpoints, and a search of 100,000 frames in little memory"""
    table = Table("search", "wall", "peak memory", "target")
    profile = long_search(bench)

    def save():
        shutil.rmtree("saved", ignore_errors=True)
        return bench.search(profile, "--checkpoint", "saved", "--checkpoint-every", "2s")

    plain, saving = in_turn(lambda: bench.search(profile), save, rounds=3)
    table.add("without checkpoints", seconds(plain.wall), mebibytes(plain.peak))
    table.add("a checkpoint every 2 s", seconds(saving.wall), mebibytes(saving.peak),
              target("5% more time", saving.wall < 1.05 * plain.wall))
    deep = bench.search(inputs.demo_game().beam(8, 100_000), "--memory", "32M")
    table.add(f"Moon Hop, {deep.json['frames']:,} frames deep, `--memory 32M`", seconds(deep.wall),
              mebibytes(deep.peak), target("32 MiB", deep.peak <= 32))
    return table
