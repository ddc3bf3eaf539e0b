"""Every command on a small input, a usual one and one of ten times that."""
import contextlib
import re
import shlex
from pathlib import Path

import inputs
from inputs import MIB, movie
from page import Table, mebibytes, seconds, target, times
from parts.workbench import PATTERN, SWEEP
from timing import Failed

MOST_GROWTH = 13  # ten times the input, and room for noise and the caches
FIVE_MINUTES = 18_000
SEARCH = ["-o", "route.fm2", "--threads", 1]
POP = "prince-of-persia"

# Their input has no size.
FIXED = ["demo --files .", "password decode bubble-bobble JIAIJ",
         "password encode mega-man-2 tanks=4", "password explain punch-out 005 737 5423", "password fields metroid",
         f"rng step {POP} 1 --count 4000000000", f"rng distance {POP} 1 2", f"rng period {POP}", f"rng events {POP}",
         f"rng event {POP} copy-protection 1 version=1.0", f"timer {POP} --frames 8700",
         "patch where demo.nes 0xFFFC", "patch asm demo.nes gems.s --at 0xC530 --end 0xC532 -o easy.nes"]


def search_cases():
    game = inputs.demo_game()

    def pool(aims):
        return inputs.edited("pool.lua", f"local aim, force = table.unpack(p.moves.parameters) aim.to = {aims - 1} "
                                         "force.stride, p.width, p.goal = 1, 1, 'balls < 5'")

    def shot_list(shots):
        return inputs.write("shots.txt", "0 18\n" * shots)

    return [
        ("search", "states wide", 1000, lambda n: [game.beam(n, 100), *SEARCH]),
        ("search", "frames deep", 1000, lambda n: [game.beam(32, n), *SEARCH]),
        ("search --report", "frames deep", 1000, lambda n: [game.beam(32, n), *SEARCH, "--report", "route.html"]),
        ("search --core nestopia", "frames deep", 10, lambda n: [game.beam(4, n), *SEARCH, "--core", "nestopia"]),
        ("search", "aims of a move", 25, lambda n: [pool(n), *SEARCH]),
        ("improve", "states wide", 100, lambda n: ["demo.lua", "demo.fm2", "--width", n, "--passes", 1, *SEARCH]),
        ("learn", "frames", FIVE_MINUTES, lambda n: ["demo.nes", movie(n), "--at", 100]),
        ("moves", "shots", 30, lambda n: ["pool.lua", shot_list(n), "-o", "shots.fm2"])]


def movie_cases(bench):
    def on_movie(name, *words, frames=FIVE_MINUTES):
        return name, "frames", frames, lambda n: ["demo.nes", movie(n), *words]

    def zipped(frames):
        bench.run("convert", movie(frames), "in.bk2")
        return "in.bk2"

    return [
        on_movie("play"),
        on_movie("play --watch-out", "--watch", "u8[$10]", "--watch-out", "watch.csv"),
        on_movie("play --ram-out", "--ram-out", "ram.bin"),
        on_movie("play --gif", "--gif", "run.gif", frames=300),
        on_movie("info"),
        ("convert .fm2", "frames", FIVE_MINUTES, lambda n: [movie(n), "out.bk2"]),
        ("convert .bk2", "frames", FIVE_MINUTES, lambda n: [zipped(n), "out.fm2"]),
        on_movie("resync", "--to", "quicknes", "-o", "quick.bk2"),
        on_movie("verify", frames=300),
        on_movie("ram --filter", "--filter", "1..end: delta < 200"),
        on_movie("ram --watch", "--watch", "$10", "--watch", "u16[$1E]", "--csv", "--plot", "plot.svg"),
        on_movie("disasm"),
        ("xref", "frames", FIVE_MINUTES, lambda n: ["demo.nes", "$10", movie(n)]),
        on_movie("trace --when", "--when", "address == $18 and write", "--limit", 0, frames=1800),
        ("trace", "lines", 100_000, lambda n: ["demo.nes", "--frames", 100_000, "--limit", n])]


def tool_cases(bench, processes):
    def holding(size):
        return ["--pid", processes.enter_context(inputs.process_of(size))]

    def pair(size):
        return inputs.write_pair(inputs.speckled(size * MIB // 1024, gap=500))

    def patch(size):
        bench.run("patch", "create", *pair(size), "-o", "in.bps")
        return "in.bps"

    def states(count):
        values = [1]
        for _ in range(count * 3):
            values.append((values[-1] * 214013 + 2531011) % 2**32)
        seen = [value for draw, value in enumerate(values) if draw % 9 in (0, 1, 4)]  # 1, 3 or 5 draws a frame
        return inputs.write("states.txt", "".join(f"{value}\n" for value in seen))

    return [
        ("disasm --guess", "banks of 16 KiB", 12, lambda n: [inputs.banked_rom(n), "--guess"]),
        ("sweep", "calls", 1_000_000,
         lambda n: [*SWEEP[1:], "--set", "$502-$506=0..9", "--set", f"$10=0..{n // 100_000 - 1}"]),
        ("scan --pattern", "MiB", 100, lambda n: [*holding(n), *PATTERN]),
        ("scan --value", "MiB", 100, lambda n: [*holding(n), "--value", 57, "--state", "scan", "--restart"]),
        ("password list", "passwords", 100_000, lambda n: ["metroid", "--defaults", f"age=1..{n}"]),
        ("rng draw", "draws", 10_000, lambda n: [POP, 1, "--count", n]),
        ("rng identify", "states", FIVE_MINUTES, lambda n: ["--log", states(n)]),
        ("rng run", "frames", 1000, lambda n: [POP, "--state", 1, "room", "torches=2", "wait", f"frames={n}"]),
        ("rng find", "states", 10_000_000,
         lambda n: [POP, "version=1.0", "--count", "--to", n, "start-up", "want=draws == 16"]),
        ("patch create", "KiB", 4000, lambda n: [*pair(n), "-o", "out.bps"]),
        ("patch apply", "KiB", 4000, lambda n: ["old", patch(n), "-o", "out"]),
        ("patch info", "KiB", 4000, lambda n: [patch(n)]),
        ("patch merge", "KiB", 4000, lambda n: ["old", patch(n), "in.bps", "-o", "out.bps"]),
        ("pack plan", "levels", 10, lambda n: [inputs.dungeon(n), "--budget", 8 * n]),
        ("pack code", "levels", 10, lambda n: [inputs.dungeon(n), "--budget", 8 * n, "-o", "chests.s"])]


def command_names(bench):
    return re.findall(r"^  (\w+(?: \w+)?)  ", bench.run("--help").out, flags=re.M)


def command_of(name, names):
    return next(command for command in names if f"{name} ".startswith(f"{command} "))


def commands(bench):
    """every command, on a tenth of a usual input, on that input and on ten times it"""
    table = Table("command", "usual input", "a tenth", "usual", "ten times", "growth", "memory", "at ten times")
    names = command_names(bench)
    inputs.write("gems.s", "lda #3\n")
    with contextlib.ExitStack() as processes:
        cases = search_cases() + movie_cases(bench) + tool_cases(bench, processes)
        timed = {command_of(name, names) for name in [case[0] for case in cases] + FIXED}
        if timed != set(names):
            raise Failed(f"{Path(__file__).name} has no case for {', '.join(set(names) - timed)}")
        for name, unit, usual, words in cases:
            if bench.wants(name):
                command = command_of(name, names).split()
                statuses = (0, 1) if command == ["scan"] else (0,)  # the pattern is not there
                small, middle, large = (bench.typical(*command, *words(size), statuses=statuses)
                                        for size in (usual // 10, usual, usual * 10))
                processes.close()
                growth, memory_growth = large.cpu / middle.cpu, large.peak / middle.peak
                table.add(f"`{name}`", f"{usual:,} {unit}", seconds(small.cpu), seconds(middle.cpu), seconds(large.cpu),
                          target(times(growth), growth <= MOST_GROWTH), mebibytes(middle.peak),
                          target(mebibytes(large.peak), memory_growth <= MOST_GROWTH))
    for line in FIXED:
        if bench.wants(line):
            run = bench.typical(*shlex.split(line))
            name = "demo --files" if line.startswith("demo") else command_of(line, names)
            table.add(f"`{name}`", "", "", seconds(run.cpu), "", "", mebibytes(run.peak))
    return table
