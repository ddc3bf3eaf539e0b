#!/bin/sh
# Searches the built-in pool game with the Lunar Ball profile, on one thread: a full sweep of 256 x 80 shots, and
# then all four tables with each strategy.
# Usage: bench/moves.sh [PROGRAM]. Needs python3 and GNU time.
set -eu
program=$(realpath "${1:-build/frameshave}")
profile=$(realpath "$(dirname "$0")/../games/lunar-ball/lunar-ball.lua")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$program" demo --files . >/dev/null
{
  echo 'version 3'
  yes '|0|........|||' | head -n 10
} >start.fm2

# run NAME EDITS: EDITS is Lua that changes the profile p, its moves m, and their parameters aim and force.
run() {
  {
    echo 'local p = (function()'
    cat "$profile"
    echo "end)() local m = p.moves local aim, force = table.unpack(m.parameters) p.width = 1 $2 return p"
  } >bench.lua
  command time -f '%U %S' -o cpu "$program" search bench.lua --rom pool.nes --start start.fm2 -o route.fm2 \
    --threads 1 --json >result
  python3 - "$1" <<'PYTHON'
import json
import sys

result = json.load(open("result"))
seconds = sum(map(float, open("cpu").read().split()))
print(f"{sys.argv[1]:30} {result['frames']:6} {len(result['moves']):5} {result['shots_tried']:8} {seconds:6.1f}"
      f" {result['steps'] / seconds / 1e6:9.2f} {result['shot_frames'] / seconds / 1e6:15.2f}"
      f" {result['busy_lanes']:5.1f} of {result['lanes']}")
PYTHON
}

echo "                               frames moves    shots  CPU s M steps/s M shot frames/s  busy lanes"
sweep="p.goal = 'balls < 5'"
run "one full sweep" "$sweep"
run "the same without a group" "$sweep m.group = nil"

tables="p.goal = 'stage == 5' aim.stride, force.stride, aim.pre_stride, force.pre_stride = 2, 16, 64, 40"
run "one shot, 128 x 5" "$tables"
run "one shot, 256 x 20" "$tables aim.stride, force.stride = 1, 4"
run "two shots, 8 pre-shots" "$tables m.lookahead = 2"
run "genetic, 16 generations" "$tables m.generations = 16"
run "beam of 4" "$tables p.width = 4"
run "beam of 8" "$tables p.width = 8"
run "beam of 16" "$tables p.width = 16"
