"""How short a route the default search has after how much CPU time, beside an earlier release."""
import sys
from pathlib import Path
from typing import NamedTuple

import inputs
import plot
from page import Table, seconds
from timing import CORES, Missing, measure

THREADS = min(CORES, 2)  # the problems' times are for two cores
RELEASE_SHARES = (1, 1 / 4, 1 / 16)  # of the time
PLOT = "route-frames.svg"


class Problem(NamedTuple):
    name: str
    profile: Path
    par: int  # frames
    seconds: float


class Point(NamedTuple):
    cpu: float
    frames: int | None  # of the best route by then


class Result(NamedTuple):
    problem: Problem
    ours: list  # a point for each gain, and one for the end of the run
    theirs: list  # a point for each run, the longest first


def problems(bench):
    moon_hop = inputs.profile(rom="demo.nes", inputs=["Left", "Right", "Left+A", "Right+A"], goal="u8[$1A] == 2")
    listed = [Problem("moon-hop", moon_hop.rename("moon-hop.lua"), 200, 3)]
    if bench.corpus:
        index = bench.file("problems/problems.tsv")
        listed += [Problem(row["name"], index.with_name(f"{row['name']}.lua"), int(row["par"]), float(row["seconds"]))
                   for row in inputs.rows_of(index)]
    return [problem._replace(seconds=problem.seconds * bench.time_scale)
            for problem in listed if bench.wants(problem.name)]


def search(program, profile, limit):
    """The run, and where it ended."""
    movie = Path("route.bk2" if "neshawk" in profile.read_text() else "route.fm2")
    movie.unlink(missing_ok=True)
    run = measure(program, "search", profile, "-o", movie, "--json", "--threads", THREADS, "--time", f"{limit:.3f}s",
                  statuses=(0, 1))
    return run, Point(run.cpu, run.json["frames"] if run.json["found"] else None)


def our_curve(bench, problem):
    """The search tells its gains by the clock, so the run's CPU time is shared out evenly over its length."""
    run, end = search(bench.build / "frameshave", problem.profile, problem.seconds)
    return [Point(best["seconds"] * run.cpu / run.wall, best["frames"]) for best in run.json["best_routes"]] + [end]


def release_points(bench, problem):
    """Release 1 tells only how a run ended, and has no `level`. Where it finds no route, less time is not tried."""
    folder = inputs.lua(f"{problem.profile.resolve().parent}/")
    profile = inputs.edited(problem.profile,
                            f"p.level = nil p.rom = {folder} .. p.rom p.start = p.start and {folder} .. p.start")
    points = []
    for share in RELEASE_SHARES:
        points.append(search(bench.release, profile, problem.seconds * share)[1])
        if not points[-1].frames:
            break
    return points


def cells(point):
    return f"{point.frames:,}" if point.frames else "no route", seconds(point.cpu)


def routes(bench):
    """frames against CPU time in the default search, from nothing but a goal; with --release, in that too"""
    release = bench.release and measure(bench.release, "--version").out.replace("frameshave", "release")
    table = Table("problem", "`--time`", "par", "first route", "CPU to it", "CPU to par", "last route", "CPU in all",
                  *[release, "its CPU"] * bool(release))
    results = []
    for problem in problems(bench):
        print(f"routes: {problem.name}, {problem.seconds:g} s", file=sys.stderr)
        ours, theirs = our_curve(bench, problem), release_points(bench, problem) if release else []
        at_par = next((seconds(point.cpu) for point in ours if point.frames and point.frames <= problem.par), None)
        their_best = cells(min(theirs, key=lambda point: (point.frames or sys.maxsize, point.cpu))) if theirs else ()
        table.add(problem.name, f"{problem.seconds:g} s", f"{problem.par:,}", *cells(ours[0]), at_par or "**missed**",
                  *cells(ours[-1]), *their_best)
        results.append(Result(problem, ours, theirs))
    if not results:
        raise Missing("a problem that --only names")
    table.plots[PLOT] = plot.curves(results, release)
    table.note = f"![Frames against CPU time for each problem](images/{PLOT})"
    if bench.time_scale != 1:
        table.note += f"\n\nEach problem had {bench.time_scale:g} times the time that its par is meant for."
    return table
