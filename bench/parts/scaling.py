"""One long search, spread over threads and ranks, and with checkpoints."""
import functools

import inputs
from page import Table, mebibytes, number, seconds, target, times
from timing import CORES, measure


def long_search(bench):
    if not bench.corpus:
        return inputs.demo_game().beam(40_000, 120)
    game = inputs.Game("Sprilo", bench.file("games/sprilo.nes"), bench.file("sprilo/race4-start.fm2"),
                       ["A", "Left+A", "Right+A"], "u8[$02] + u8[$03]")
    return game.beam(200_000, 110)


@functools.cache
def alone(bench):
    return bench.search(long_search(bench))


def speed_up(first, run, count, wanted):
    """The figure, and beside that for two the target."""
    ratio = first.wall / run.wall
    return f"{ratio:.2f}x", target(times(wanted), ratio >= wanted) if count == 2 else ""


def threads(bench):
    """a search of about ten seconds, on more and more threads"""
    table = Table("threads", "wall", "CPU", "steps a second", "peak memory", "speed-up", "target")
    for count in sorted({CORES, *(1 << power for power in range(CORES.bit_length()))}):
        run = bench.search(long_search(bench), threads=count) if count > 1 else alone(bench)
        table.add(count, seconds(run.wall), seconds(run.cpu), number(run.json["steps"] / run.wall),
                  mebibytes(run.peak), *speed_up(alone(bench), run, count, 1.8))
    return table


def ranks(bench):
    """the same search on one and two MPI ranks"""
    table = Table("ranks", "wall", "memory of a rank", "bytes sent a step", "speed-up", "target")
    runs = [measure("mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
                    "--mca", "oob_tcp_if_include", "lo", "-n", count, bench.build / "frameshave-mpi",
                    "search", long_search(bench), "-o", "route.fm2", "--threads", 1, "--json") for count in (1, 2)]
    for count, run in enumerate(runs, 1):
        table.add(count, seconds(run.wall), mebibytes(run.peak),
                  number(run.json.get("bytes_sent", 0) / run.json["steps"]), *speed_up(runs[0], run, count, 1.7))
    return table


def checkpoints(bench):
    """the same search with checkpoints, and a search of 100,000 frames in little memory"""
    table = Table("search", "wall", "peak memory", "target")
    plain = alone(bench)
    table.add("without checkpoints", seconds(plain.wall), mebibytes(plain.peak))
    saving = bench.search(long_search(bench), "--checkpoint", "saved", "--checkpoint-every", "5s")
    table.add("a checkpoint every 5 s", seconds(saving.wall), mebibytes(saving.peak),
              target("5% more time", saving.wall < 1.05 * plain.wall))
    deep = bench.search(inputs.demo_game().beam(8, 100_000), "--memory", "32M")
    table.add(f"Moon Hop, {deep.json['frames']:,} frames deep, `--memory 32M`", seconds(deep.wall),
              mebibytes(deep.peak), target("32 MiB", deep.peak <= 32))
    return table
