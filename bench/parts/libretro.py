"""Searches through libretro cores."""
import inputs
import peers
from page import Table, number, target

SEARCHES = [("Game Boy", "gambatte", "blastah.gb", "blastah/five-hits.lua", 200),
            ("Game Boy Advance", "mgba", "anguna.gba", "anguna/cell.lua", 64),
            ("SNES", "bsnes_mercury_performance", "uwol.sfc", "uwol/platform.lua", 32)]


def search_rate(bench, profile, files, width):
    """A search of one frame is taken from one of 30, which leaves out the start movie and the trial."""
    short, long = (bench.run("search", inputs.edited(profile, f"p.goal, p.stages, p.max_frames = '0', nil, {frames}"),
                             *files, "--width", width, "-o", "route.bk2", "--threads", 1, "--json", statuses=(1,))
                   for frames in (1, 30))
    return (long.json["steps"] - short.json["steps"]) / (long.cpu - short.cpu)


def cores(bench):
    """a search on each libretro core, beside the core's bare rate"""
    table = Table("system", "core", "bare", "search", "share", "target")
    for system, core, rom_name, profile_name, width in SEARCHES:
        rom, profile = bench.file(f"other/{rom_name}"), inputs.GAMES / profile_name
        start = profile.with_name("start.txt")
        bare = peers.bare_rate(bench, core, rom, start)
        rate = search_rate(bench, profile, ("--rom", rom, "--start", start), width)
        table.add(system, core, number(bare), number(rate), f"{rate / bare:.0%}", target("90%", rate >= 0.9 * bare))
    return table
