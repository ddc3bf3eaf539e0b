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

race=
for track in 1 3 4 2; do
    echo "== track $track"
    grid=$work/grid$track.fm2
    "$frameshave" search "$here/menu.lua" --rom "$rom" ${race:+--start "$race"} -o "$grid" "$@"
    "$frameshave" search "$here/race.lua" --rom "$rom" --start "$grid" \
        --width 1000 -o "$work/first$track.fm2" "$@"
    race=$work/race$track.fm2
    "$frameshave" improve "$here/improve.lua" "$work/first$track.fm2" --rom "$rom" --start "$grid" \
        --width 1000 --window 2000 --passes 3 -o "$race" "$@"
done
echo "== track 2, wider"
"$frameshave" improve "$here/improve.lua" "$race" --rom "$rom" --start "$grid" \
    --width 12000 --window 2000 --passes 1 -o "$work/wide.fm2" "$@"
echo "== the last input"
"$frameshave" improve "$here/last-input.lua" "$work/wide.fm2" --rom "$rom" --start "$grid" \
    --from 4400 --passes 2 -o "$out" "$@"
