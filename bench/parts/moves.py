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
    """a full sweep of 256 x 80 pool shots"""
    table = Table("shots", "CPU", "busy lanes", "steps", "steps a CPU second", f"over {peer_name(bench)}", "target",
                  "frames if played one by one")
    run = play(bench, "p.goal = 'balls < 5'")
    result, ratio = run.json, run.rate / peer_rate(bench)
    table.add(f"{result['shots_tried']:,}", seconds(run.cpu), f"{result['busy_lanes']:.0f} of {result['lanes']}",
              number(result["steps"]), number(run.rate), times(ratio), target("10x", ratio >= 10),
              number(result["shot_frames"]))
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
