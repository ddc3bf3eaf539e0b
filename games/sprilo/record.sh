#!/bin/sh
# Makes the whole Sprilo run from nothing but the ROM. See README.md.
set -eu
if [ $# -lt 2 ]; then
    echo "usage: $0 SPRILO.nes OUT.fm2 [OPTION]..." >&2
    exit 2
fi
rom=$1 out=$2
shift 2
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
frameshave=${FRAMESHAVE:-frameshave}

"$frameshave" search "$here/menu.lua" --rom "$rom" -o "$work/grid.fm2" "$@"
for track in 1 3 4 2; do
    echo "== track $track"
    "$frameshave" search "$here/race$track.lua" --rom "$rom" --start "$work/grid.fm2" \
        --width 1000 -o "$work/rough.fm2" "$@"
    "$frameshave" improve "$here/improve.lua" "$work/rough.fm2" --rom "$rom" --start "$work/grid.fm2" \
        --width 1000 --window 2000 --passes 3 -o "$work/good.fm2" "$@"
    "$frameshave" improve "$here/improve.lua" "$work/good.fm2" --rom "$rom" --start "$work/grid.fm2" \
        --width 12000 --window 2000 --passes 1 -o "$work/best.fm2" "$@"
    if [ "$track" != 2 ]; then
        "$frameshave" search "$here/menu.lua" --rom "$rom" --start "$work/best.fm2" -o "$work/grid.fm2" "$@"
    fi
done
echo "== the last input"
"$frameshave" improve "$here/last-input.lua" "$work/best.fm2" --rom "$rom" --start "$work/grid.fm2" \
    --from 4400 --passes 2 -o "$out" "$@"
