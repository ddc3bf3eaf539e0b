"""The search and the NES core, beside the peers."""
import functools
import statistics

import inputs
import peers
import plot
from page import Table, mebibytes, number, seconds, target, times
from timing import CORES, Failed, in_turn

SHORT_STEPS = 835_020
FULL_BEAM = 500_000  # a game with fewer steps times little but the start of the program


@functools.cache
def wider(bench):
    """The targets are for AVX2. This lists what else there is to time: AVX-512, or nothing."""
    widest = bench.search(inputs.demo_game().beam(1, 1)).json["vectors"]
    return ["avx512"] * (widest == "avx512")


def short_game(bench):
    return inputs.Game("Sprilo", bench.file("games/sprilo.nes"), bench.file("sprilo/race4-short-start.fm2"),
                       ["A", "Left+A", "Right+A"], "")


@functools.cache
def our_shorts(bench):
    game = short_game(bench)
    ways = [(threads, vectors) for threads in sorted({1, CORES}) for vectors in ["avx2", *wider(bench)]]
    runs = in_turn(*(functools.partial(bench.search, inputs.GAMES / "sprilo/short.lua", "--rom", game.rom, "--start",
                                       game.start, threads=threads, vectors=vectors) for threads, vectors in ways),
                   rounds=21)
    if any(run.json["frames"] != 42 for run in runs):
        raise Failed("the short problem's answer is 42 frames, and frameshave gave another")
    return dict(zip(ways, runs))


def our_short(bench, threads, vectors="avx2"):
    return our_shorts(bench)[threads, vectors]


@functools.cache
def peer_short(bench, threads):
    run, steps = peers.jaffarplus(bench, short_game(bench), threads, pool=110,
                                  goal=[("Current Lap", "==", 0), ("Player Pos X", ">", 115)],
                                  unsaved=["SRAM", "CHRR", "NTAB", "SPRT", "CTRL"])
    if steps != SHORT_STEPS:
        raise Failed(f"JaffarPlus took {steps:,} steps, so it solved another problem")
    return run


@functools.cache
def nestopia_rate(bench):
    game = short_game(bench) if bench.corpus else inputs.demo_game()
    return peers.bare_rate(bench, "nestopia", game.rom, game.start)


def peer_rate(bench):
    """JaffarPlus's steps a CPU second on the short problem: the yardstick of the targets."""
    if bench.jaffarplus and bench.corpus:
        return SHORT_STEPS / peer_short(bench, 1).cpu
    return nestopia_rate(bench) * peers.JAFFARPLUS_OVER_NESTOPIA


def peer_name(bench):
    return "JaffarPlus" if bench.jaffarplus and bench.corpus else "JaffarPlus (estimated)"


def sprilo(bench):
    """Sprilo's short problem, with JaffarPlus and Nestopia"""
    table = Table("program", "threads", "CPU", "wall", "steps a CPU second", "bytes a state", "peak memory")
    programs = [("frameshave", our_short)]
    programs += [("frameshave, AVX-512", functools.partial(our_short, vectors=name)) for name in wider(bench)]
    for name, solve in programs + [("JaffarPlus", peer_short)] * bool(bench.jaffarplus):
        for threads in sorted({1, CORES}):
            run = solve(bench, threads)
            table.add(name, threads, seconds(run.cpu), seconds(run.wall), number(SHORT_STEPS / run.cpu),
                      number(peers.state_bytes(run) if solve is peer_short else run.json["state_bytes"]),
                      mebibytes(run.peak))
    table.add("Nestopia: load, run, save", 1, "", "", number(nestopia_rate(bench)))
    ours = our_short(bench, 1)
    ratio = ours.rate / peer_rate(bench)
    table.note = (f"On one thread that is **{times(ratio)}** {peer_name(bench)} "
                  f"({target('target 100x', ratio >= 100)}), in {mebibytes(ours.peak)} "
                  f"({target('target 40', ours.peak <= 40)}).")
    for name in wider(bench):
        table.note += f" With AVX-512 it is {times(our_short(bench, 1, vectors=name).rate / peer_rate(bench))}."
    return table


def peer_on(bench, game):
    """JaffarPlus's steps a CPU second and bytes a state."""
    if not bench.jaffarplus or game.mapper == 30:  # quickerNES has no such mapper
        return None, None
    run, steps = peers.jaffarplus(bench, game, 1, pool=8, frames=120)
    return steps / run.cpu, peers.state_bytes(run)


def summary(ratios, name):
    mean, worst = statistics.geometric_mean(ratios), min(ratios)
    return (f"- Against {name}, over {len(ratios)} of the games: geometric mean **{times(mean)}** "
            f"({target('target 20x', mean >= 20)}), worst {times(worst)} ({target('target 5x', worst >= 5)}).")


def games(bench):
    """a beam search of each game, with JaffarPlus"""
    table = Table("game", "mapper", "steps", "bytes a state", "busy lanes", "steps a CPU second", "peak memory",
                  *["AVX-512's gain" for _ in wider(bench)],
                  "over the peer on Sprilo", "the peer on this game", "over that", "its bytes a state")
    yardstick, counted, shares, gains = peer_rate(bench), [], [], []
    for game in inputs.games(bench):
        run, *others = in_turn(*(functools.partial(bench.search, game.beam(4096, 120), vectors=name)
                                 for name in ["avx2", *wider(bench)]), rounds=3)
        own, own_bytes = peer_on(bench, game)
        result, gain = run.json, [other.rate / run.rate for other in others]
        if result["steps"] >= FULL_BEAM:
            counted.append((game.name, run.rate, own))
            gains += gain
            shares += [result["state_bytes"] / own_bytes] if own else []
        table.add(game.name + " †" * (result["steps"] < FULL_BEAM), game.mapper, number(result["steps"]),
                  result["state_bytes"], f"{result['busy_lanes']:.0f} of {result['lanes']}", number(run.rate),
                  mebibytes(run.peak), *(f"{ratio:.2f}x" for ratio in gain), times(run.rate / yardstick),
                  *([number(own), times(run.rate / own), number(own_bytes)] if own else []))
    if counted:
        paired = [row for row in counted if row[2]]
        table.note = summary([rate / yardstick for _, rate, _ in counted], f"{peer_name(bench)} on Sprilo")
        if paired:
            table.note += "\n" + summary([rate / own for _, rate, own in paired], "JaffarPlus on the same game")
            mean = statistics.geometric_mean(shares)
            table.note += (f"\n- A state takes **{mean:.1%}** of the peer's bytes, as the geometric mean "
                           f"({target('target 10%', mean <= 0.1)}), and {max(shares):.1%} at worst.")
            table.plots["search-speed.svg"] = plot.bars(paired, "JaffarPlus, on the same game")
        if gains:
            table.note += f"\n- AVX-512 is {statistics.geometric_mean(gains):.2f}x as fast as AVX2, as the geometric mean."
    return table


def lanes(bench):
    """a smaller search of each game, for each lane width and thread count"""
    widths, teams = (1, 16, 32, 64), sorted({2, CORES} - {1})
    table = Table("game", *(f"{width} lane" + "s" * (width > 1) for width in widths),
                  *(f"{threads} threads" for threads in teams))
    columns = []
    for game in inputs.games(bench):
        # One lane gains nothing from a wide beam, and would take minutes over it.
        runs = [bench.search(game.beam(64 if width == 1 else 1024, 60), "--lanes", width, vectors="avx2")
                for width in widths]
        together = [bench.search(game.beam(1024, 60), threads=threads, vectors="avx2") for threads in teams]
        rates = [run.rate for run in runs] + [run.json["steps"] / run.wall for run in together]
        busy = [f" ({run.json['busy_lanes']:.0f})" * (run.json["lanes"] > 1) for run in runs] + [""] * len(teams)
        table.add(game.name, *(number(rate / 1000) + lanes for rate, lanes in zip(rates, busy)))
        columns.append(rates)
    table.add("geometric mean", *(number(statistics.geometric_mean(rates) / 1000) for rates in zip(*columns)))
    return table


def replay(bench):
    """`play` on one lane"""
    table = Table("movie", "frames", "CPU", "frames a CPU second", "target")
    movies = [("Moon Hop, at random", "demo.nes", inputs.movie(50_000), 0)]
    if bench.corpus:
        movies += [("Sprilo, any%", bench.file("games/sprilo.nes"), bench.file("sprilo/anypercent.fm2"), 43_000),
                   ("Nova the Squirrel, any%", bench.file("games/nova.nes"), bench.file("nova/anypercent.fm2"), 0)]
    for name, rom, movie, wanted in movies:
        run = bench.typical("play", rom, movie, "--json")
        rate = run.json["frames"] / run.cpu
        table.add(name, f"{run.json['frames']:,}", seconds(run.cpu), number(rate),
                  target(f"{wanted:,}", rate > wanted) if wanted else "")
    return table
