#!/bin/sh
# Times `sweep` on the built-in password cartridge, and `ram` on a movie.
# Usage: bench/ram.sh ROM MOVIE [PROGRAM]. Needs hyperfine.
set -eu
rom=$(realpath "$1")
movie=$(realpath "$2")
program=$(realpath "${3:-build/frameshave}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$program" demo --files . >/dev/null

sweep="'$program' sweep gate.nes --symbols gate.labels --call check_password --keep carry"
ram="'$program' ram '$rom' '$movie'"
hyperfine --shell=none --runs 3 \
  -n "sweep, 100,000 passwords" "$sweep --set 0x502-0x506=0..9 --alphabet BAIFJCGEDH" \
  -n "sweep, 33 million calls" "$sweep --set 0x502-0x506=0..31 --list 0" \
  -n "the replay alone" "'$program' play '$rom' '$movie'" \
  -n "ram, two frames" "$ram --filter '100: true' --filter 'end: new ~= old'" \
  -n "ram, changes" "$ram --filter 'end: changes > 0'" \
  -n "ram, every address on every frame" "$ram --filter '1..end: delta < 200'" \
  -n "ram, three watches as CSV" "$ram --watch 0x10 --watch u16[0x20] --watch s8[0x30] --csv"
