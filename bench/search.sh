#!/bin/sh
# One beam search of the built-in game: on one thread, on two, with checkpoints, and on two and eight MPI ranks.
# Usage: bench/search.sh [PROGRAM [PROFILE [OPTION]...]]. Needs python3 and GNU time, and mpirun for the ranks.
set -eu
program=$(realpath "${1:-build/frameshave}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$program" demo --files "$work" >/dev/null
if [ $# -gt 1 ]; then shift; else set -- "$work/demo.lua" --width 20000; fi

# run NAME COMMAND...: each process of the command adds a line to the file of costs.
run() {
  name=$1
  shift
  rm -f "$work/costs"
  "$@" -o "$work/route.fm2" --json >"$work/result"
  python3 - "$name" "$work" <<'PYTHON'
import json
import sys

result = json.load(open(f"{sys.argv[2]}/result"))
costs = [[float(field) for field in line.split()] for line in open(f"{sys.argv[2]}/costs")]
print(f"{sys.argv[1]:24} {result['frames']:6} {result['seconds']:7.2f} {sum(cost[0] + cost[1] for cost in costs):6.2f}"
      f" {result['steps'] / result['seconds'] / 1e6:9.2f} {max(cost[2] for cost in costs) / 1024:10.0f}"
      f" {result.get('bytes_sent', 0) / result['steps']:12.1f}")
PYTHON
}

timed() {
  command time -a -o "$work/costs" -f '%U %S %M' "$program" search "$@"
}

ranks() {
  count=$1
  shift
  mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
    -n "$count" time -a -o "$work/costs" -f '%U %S %M' "$program-mpi" search "$@"
}

echo "                         frames  wall s  CPU s M steps/s MiB a rank bytes a step"
run "one thread" timed "$@" --threads 1
run "two threads" timed "$@" --threads 2
run "saving every 5 s" timed "$@" --threads 1 --checkpoint "$work/saved" --checkpoint-every 5s
if [ -x "$program-mpi" ]; then
  run "two ranks" ranks 2 "$@" --threads 1
  run "eight ranks" ranks 8 "$@" --threads 1
fi
