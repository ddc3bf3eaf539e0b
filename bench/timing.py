"""Runs a whole process, and says what it cost."""
import json
import os
import shutil
import subprocess
import tempfile
import time
from typing import NamedTuple

CORES = len(os.sched_getaffinity(0))


class Missing(Exception):
    """A game or a program that a part needs is not here."""


class Failed(Exception):
    """A program did not do what was to be timed."""


class Run(NamedTuple):
    cpu: float  # seconds, user and system, children included
    wall: float
    peak: float  # MiB, of the largest process
    out: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rate(self):
        """A search's steps a CPU second."""
        return self.json["steps"] / self.cpu


def measure(*words, statuses=(0,), **variables):
    words = [str(word) for word in words]
    if not shutil.which(words[0]):
        raise Missing(words[0])
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, tempfile.NamedTemporaryFile() as peak:
        began = time.monotonic()
        # A child's peak starts at its parent's size, so the small GNU time stands between.
        child = subprocess.Popen(["time", "-q", "-f", "%M", "-o", peak.name, *words],
                                 stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=os.environ | variables)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in statuses:
            raise Failed(f"`{' '.join(words)}` exits {child.returncode}: {read(err)[-400:] or read(out)[-400:]}")
        return Run(usage.ru_utime + usage.ru_stime, wall, int(read(peak)) / 1024, read(out))


def read(file):
    file.seek(0)
    return file.read().decode(errors="replace").strip()


def median(attempt, most=5, seconds=1.0):
    """The middle one of up to `most` runs. No run is begun once they have taken `seconds`."""
    runs = [attempt()]
    while len(runs) < most and sum(run.wall for run in runs) < seconds:
        runs.append(attempt())
    return sorted(runs, key=lambda run: run.cpu)[len(runs) // 2]


def in_turn(*attempts, rounds=5):
    """The median run of each. They take turns, because a computer's speed drifts."""
    runs = [[attempt() for attempt in attempts] for _ in range(rounds)]
    return [sorted(column, key=lambda run: run.wall)[rounds // 2] for column in zip(*runs)]


class Bench:
    """What is being measured, and on which games."""

    def __init__(self, build, corpus, jaffarplus, release, only, time_scale):
        self.build, self.corpus, self.jaffarplus, self.release = build, corpus, jaffarplus, release
        self.only, self.time_scale = only, time_scale

    def wants(self, row):
        return not self.only or any(text in row for text in self.only)

    def file(self, name):
        if not self.corpus or not (self.corpus / name).exists():
            raise Missing(f"{name} in FRAMESHAVE_CORPUS")
        return self.corpus / name

    def run(self, *words, **how):
        return measure(self.build / "frameshave", *words, **how)

    def typical(self, *words, statuses=(0,)):
        return median(lambda: self.run(*words, statuses=statuses))

    def search(self, profile, *words, threads=1, vectors="", **how):
        return self.run("search", profile, "-o", "route.fm2", "--json", "--threads", threads, *words,
                        FRAMESHAVE_VECTORS=vectors, **how)
