"""Whole jobs. None has a time limit, so the frames are the same on every machine."""
import inputs
from page import Table, mebibytes, seconds, target


def sprilo_race(bench):
    return inputs.profile(
        rom=bench.file("games/sprilo.nes"), start=bench.file("sprilo/race1-start.fm2"),
        inputs=["A", "Left+A", "Right+A"], vars=dict(x="u8[$02]", y="u8[$03]"), position=["x", "y"],
        goal="u8[$16] == 3", width=2000)


def jobs(bench):
    """the demos, `improve` on Sprilo, and the shots of NESert Golfing, on every core"""
    table = Table("job", "frames", "wall", "CPU", "peak memory", "target")

    def add(name, words, field="frames", frames=None, limit=None):
        run = bench.run(*words, "-o", "route.fm2", "--json")
        met = run.json[field] <= (frames or run.json[field]) and run.wall <= (limit or run.wall)
        wanted = " in ".join(filter(None, [frames and f"{frames:,}", limit and f"{limit} s"]))
        table.add(name, f"{run.json[field]:,}", seconds(run.wall), seconds(run.cpu), mebibytes(run.peak),
                  target(wanted, met))

    add("`demo`", ["demo"])
    add("`demo pool`", ["demo", "pool"], limit=60)
    if bench.corpus:
        add("`improve` on Sprilo's first race; published: 1,271",
            ["improve", sprilo_race(bench), bench.file("sprilo/anypercent.fm2"), "--passes", 1], "after", 1267, 60)
        add("three holes of NESert Golfing",
            ["search", inputs.GAMES / "nesert-golfing/three-holes.lua", "--rom", bench.file("games/nesert-golfing.nes"),
             "--start", bench.file("starts/nesert-golfing.fm2")], limit=300)
    return table
