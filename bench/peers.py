"""The programs that frameshave is timed against."""
import json
import re
from hashlib import sha1
from pathlib import Path

from inputs import write
from timing import Failed, measure

# JaffarPlus's rate on the short problem over Nestopia's bare rate, where both were measured.
JAFFARPLUS_OVER_NESTOPIA = 18
SOL_COLUMNS = dict(Up="U", Down="D", Left="L", Right="R", Start="S", Select="s", B="B", A="A")


def bare_rate(bench, core, rom, start):
    """Rounds of load, run and save that a libretro core does in a CPU second."""
    return float(measure(bench.build / "libretro-bare", core, rom, start).out.split()[-1])


def sol_line(held):
    return "|..|" + "".join(mark if name in held.split("+") else "." for name, mark in SOL_COLUMNS.items()) + "|"


def jaffarplus_emulator(bench, game, unsaved):
    bench.run("convert", game.start, "start.sol", "--rom", game.rom, "--force", statuses=(0, 1))
    write("start.sol", "\n".join(line[:len(sol_line(""))] for line in Path("start.sol").read_text().split()))  # one pad
    image = bytearray(game.rom.read_bytes())
    image[7:16] = bytes([image[7] & 0xF0]) + bytes(8)  # quickerNES refuses NES 2.0 headers
    return {
        "Emulator Name": "QuickerNES", "Rom File Path": str(write("peer.nes", image)),
        "Rom File SHA1": sha1(image).hexdigest().upper(), "Initial Sequence File Path": "start.sol",
        "Initial State File Path": "", "Initial RAM Data File Path": "",
        "Use Flat Code Map": game.mapper in (0, 3),  # faster, unless code banks are switched
        "Controller 1 Type": "Joypad", "Controller 2 Type": "None",
        "Disabled State Properties": unsaved, "Nametable Block Size": 2048, "SRAM Block Size": 8192,
    }


def jaffarplus(bench, game, threads, *, pool, frames=0, goal=(), unsaved=()):
    """Runs JaffarPlus's Sprilo module, and gives the run and its steps. Without a goal, nothing is a repeat."""
    wins = [{"Label": 1, "Satisfies": [], "Actions": [{"Type": "Trigger Win"}],
             "Conditions": [dict(zip(("Property", "Op", "Value"), test)) for test in goal]}]
    script = {
        "Driver Configuration": {
            "End On First Win State": True, "Max Steps": frames,
            "Save Intermediate Results": {"Enabled": False, "Frequency (s)": 1.0, "Best Solution Path": "best.sol",
                                          "Worst Solution Path": "worst.sol"}},
        "Engine Configuration": {
            "State Database": {"Max Size (Mb)": pool},
            "Hash Database": {"Enabled": bool(goal), "Max Store Count": 2, "Max Store Size (Mb)": 100}},
        "Emulator Configuration": jaffarplus_emulator(bench, game, list(unsaved)),
        "Runner Configuration": {
            "Allowed Input Sets": [{"Conditions": [], "Inputs": list(map(sol_line, game.inputs)),
                                    "Stop Input Evaluation": False}],
            "Store Input History": {"Type": "Raw", "Max Size": 400}, "Hash Step Tolerance": 0,
            "Frameskip": {"Rate": 0, "Use Custom Input": False, "Custom Input": ""},
            "Candidate Input Sets": [], "Test Candidate Inputs": False, "Bypass Hash Calculation": False,
            "Show Allowed Inputs": False, "Show Empty Input Slots": False},
        "Game Configuration": {
            "Game Name": "NES / Sprilo", "Frame Rate": 60.1, "Last Input Step Reward": 0.0, "Print Properties": [],
            "Hash Properties": [], "Rules": wins if goal else [], "Bypass Emulator State": False},
    }
    run = measure("env", f"OMP_NUM_THREADS={threads}", bench.jaffarplus, write("peer.jaffar", json.dumps(script)),
                  statuses=range(3))  # its reason for ending: a win, no states left, or the last frame
    # Each report counts the steps so far by what became of them.
    fates = dict(re.findall(r"\] (.*States.*): +(\d+) \(.*of New States Processed", run.out))
    if not fates or goal and "Solution found" not in run.out:
        raise Failed(f"JaffarPlus did not finish: {run.out[-400:]}")
    return run, sum(map(int, fates.values()))


def state_bytes(run):
    """What JaffarPlus says that one state takes in its pool."""
    return int(re.search(r"State Size in DB: +(\d+)", run.out)[1])
