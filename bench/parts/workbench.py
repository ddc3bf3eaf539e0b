"""The tools beside the search, on the jobs that have a target."""
import functools
import os

import inputs
from page import Table, mebibytes, number, seconds, target, times
from timing import measure

SWEEP = ["sweep", "gate.nes", "--symbols", "gate.labels", "--call", "check_password", "--keep", "carry"]
FIND = ["rng", "find", "prince-of-persia", "version=1.0", "--count"]
PATTERN = ["--pattern", "00 00 00 B0 1D 2B 0F 00 00 00"]
PAIRS = [("100 bytes inserted", inputs.inserted),
         ("pieces of 256 bytes shuffled", inputs.shuffled),
         ("every 16th byte changed", inputs.speckled),
         ("unrelated", inputs.unrelated),
         ("unrelated, of two byte values", functools.partial(inputs.unrelated, values=2))]


def built_in_jobs():
    return [
        ("`password list`: Bubble Bobble's 2,868", ["password", "list", "bubble-bobble"], 0.02),
        ("`sweep`: the same, from 100,000 calls", [*SWEEP, "--set", "$502-$506=0..9"], 0.2),
        ("`sweep`: 33 million calls", [*SWEEP, "--set", "$502-$506=0..31", "--list", 0], None),
        ("`rng find`, 2^32 states: one draw", [*FIND, "copy-protection", "want=slot == 5"], 3),
        ("`rng find`, 2^32 states: three draws",
         [*FIND, "skill=3", "fight", "distance=20", "kid_frame=152", "want=blocks + strikes == 0", "potion",
          "want.phase=3"], 3),
        ("`rng find`, 2^32 states: a whole layout",
         [*FIND, "start-up", "want.slot=10", "want.letters=YDNCKHMRSFJAOE"], 30)]


def corpus_jobs(bench):
    rom, movie = bench.file("games/nova.nes"), bench.file("nova/anypercent.fm2")
    return [
        ("`disasm --guess`: Babel Blox, 512 KiB", ["disasm", "--guess", bench.file("games/babel-blox.nes")], 1),
        ("`ram`, Nova's movie: two frames",
         ["ram", rom, movie, "--filter", "100: true", "--filter", "end: new ~= old"], 1),
        ("`ram`, Nova's movie: every frame", ["ram", rom, movie, "--filter", "1..end: delta < 200"], None),
        ("`disasm`, Nova's movie", ["disasm", rom, movie], None),
        ("`xref`, Nova's movie", ["xref", rom, "$4B", movie], None),
        ("`trace --when`, 4,000 frames of it",
         ["trace", rom, movie, "--frames", 4000, "--when", "address == $4B and write"], None)]


def tools(bench):
    """password, sweep, rng, ram, disasm, xref and trace, on every core"""
    table = Table("job", "wall", "CPU", "peak memory", "target")
    for name, words, limit in built_in_jobs() + (corpus_jobs(bench) if bench.corpus else []):
        if bench.wants(name):
            run = bench.typical(*words)
            table.add(name, seconds(run.wall), seconds(run.cpu), mebibytes(run.peak),
                      target(f"{limit} s", run.wall < limit) if limit else "")
    return table


def scans(bench):
    """scans of a 2 GiB process, beside scanmem; needs root, or a ptrace_scope of 0"""
    table = Table("scan", "wall", "CPU", "peak memory", "speed", "target")

    def add(name, run, *rest):
        table.add(name, seconds(run.wall), seconds(run.cpu), mebibytes(run.peak), *rest)

    with inputs.process_of(2048) as pid:
        scan = functools.partial(bench.run, "scan", "--pid", pid, statuses=(0, 1))
        run = scan(*PATTERN)
        rate = 2**31 / 1e9 / run.wall
        add("a pattern", run, f"{number(rate, 2)} GB/s", target("2 GB/s in 64 MiB", rate >= 2 and run.peak < 64))
        for bits, value in ((32, 123456789), (8, 57)):
            ours = scan("--type", f"s{bits}", "--value", value, "--state", f"{bits}.scan")
            theirs = measure("scanmem", "-p", pid, "-c", f"option scan_data_type int{bits}; {value}; exit")
            ratio = theirs.wall / ours.wall
            add(f"a value of {bits} bits", ours, f"{times(ratio)} scanmem", target("2x", ratio >= 2))
            add("the same in scanmem", theirs)
        add("narrowing those 8 million matches", scan("--filter", "new ~= old", "--state", "8.scan"))
    return table


def patches(bench):
    """patch create and apply, on files of 64 MiB"""
    table = Table("files", "BPS bytes", "create BPS", "its memory", "apply BPS", "apply UPS", "apply IPS32")
    for name, make in PAIRS:
        old, new = inputs.write_pair(make(64 * inputs.MIB))
        made = {kind: bench.run("patch", "create", old, new, "-o", f"p.{kind}") for kind in ("bps", "ups", "ips32")}
        applied = [bench.typical("patch", "apply", old, f"p.{kind}", "-o", "out").cpu for kind in made]
        bps = made["bps"]
        table.add(name, f"{os.path.getsize('p.bps'):,}", target(seconds(bps.cpu), bps.cpu < 5),
                  target(mebibytes(bps.peak), bps.peak <= 6 * 64),
                  *(target(seconds(cpu), cpu < 0.3) for cpu in applied))
    return table
