#!/bin/sh
# A libretro search against its core's bare rate of load, run and save, both in steps a CPU second.
# Run it from the source folder, after `make`, with FRAMESHAVE_CORPUS set.
set -eu
cmake --build build --target libretro-bare >/dev/null
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints the steps and CPU seconds of a search of that many frames, its worker processes included.
search() {
    printf 'local p = (function() %s end)()\np.goal, p.stages, p.width, p.max_frames = "0", nil, %d, %d\nreturn p' \
        "$(cat "$profile")" "$2" "$1" >"$work/profile.lua"
    /usr/bin/time -q -f '%U %S' -o "$work/time" build/frameshave search "$work/profile.lua" --rom "$rom" \
        --start "$start" -o "$work/out.bk2" --threads 1 --json 2>/dev/null >"$work/json" || true
    echo "$(sed 's/.*"steps": \([0-9]*\).*/\1/' "$work/json") $(awk '{ print $1 + $2 }' "$work/time")"
}

# A short search is taken from a longer one, which leaves out the start movie and the trial.
compare() {
    profile=$1 core=$2 rom=$FRAMESHAVE_CORPUS/$3 start=$4
    bare=$(build/libretro-bare "$core" "$rom" "$start" 2>/dev/null | tail -n 1)
    echo "$core $bare $(search 1 "$5") $(search 30 "$5")" | awk '{ rate = ($5 - $3) / ($6 - $4)
        printf "%-26s bare %5d  search %5d  %3.0f%%\n", $1, $2, rate, 100 * rate / $2 }'
}

compare games/blastah/five-hits.lua gambatte other/blastah.gb games/blastah/start.txt 200
compare games/anguna/cell.lua mgba other/anguna.gba games/anguna/start.txt 40
compare games/uwol/platform.lua bsnes_mercury_performance other/uwol.sfc games/uwol/start.txt 20
