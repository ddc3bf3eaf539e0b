"""The built-in pool game, searched with the Lunar Ball profile on one thread."""
import inputs
from page import Table, number, seconds, target, times
from parts.search import peer_name, peer_rate

FOUR_TABLES = "p.goal = 'stage == 5' aim.stride, force.stride, aim.pre_stride, force.pre_stride = 2, 16, 64, 40"
STRATEGIES = [("one shot, 128 x 5", ""),
              ("one shot, 256 x 20", "aim.stride, force.stride = 1, 4"),
              ("two shots, 8 pre-shots", "p.moves.lookahead = 2"),
              ("genetic, 16 generations", "p.moves.generations = 16"),
              ("beam of 4", "p.width = 4"),
              ("beam of 8, the default", "p.width = 8"),
              ("beam of 16", "p.width = 16")]


def play(bench, edits):
    profile = inputs.edited(inputs.GAMES / "lunar-ball/lunar-ball.lua",
                            f"local aim, force = table.unpack(p.moves.parameters) p.width = 1 {edits}")
    return bench.search(profile, "--rom", "pool.nes", "--start", inputs.movie(10))


def shots(bench):
    """full sweeps of 256 x 80 pool shots"""
    table = Table("sweep", "shots", "CPU", "busy lanes", "steps a CPU second", "shot frames a CPU second",
                  f"over {peer_name(bench)}", "target")
    for name, edits in (("lanes regrouped by `group`", ""), ("without `group`", "p.moves.group = nil")):
        run = play(bench, f"p.goal = 'balls < 5' {edits}")
        result, rate = run.json, run.json["shot_frames"] / run.cpu
        ratio = rate / peer_rate(bench)
        table.add(name, f"{result['shots_tried']:,}", seconds(run.cpu),
                  f"{result['busy_lanes']:.0f} of {result['lanes']}", number(run.rate), number(rate), times(ratio),
                  target("10x", ratio >= 10))
    return table


def strategies(bench):
    """four pool tables, with each way to choose shots"""
    table = Table("strategy", "frames", "frames saved", "shots played", "shots tried", "CPU")
    runs = [(name, play(bench, f"{FOUR_TABLES} {edits}")) for name, edits in STRATEGIES]
    greedy = runs[0][1].json["frames"]
    for name, run in runs:
        result = run.json
        table.add(name, f"{result['frames']:,}", f"{greedy - result['frames']:,}", len(result["moves"]),
                  f"{result['shots_tried']:,}", seconds(run.cpu))
    return table
