#!/bin/sh
# Times `rng find` over all 2^32 starting states, and `password list`.
# Usage: bench/rng.sh [PROGRAM]. Needs GNU time.
set -eu
program=${1:-build/frameshave}

measure() {
  label=$1
  shift
  /usr/bin/time -f "$label: %e s, %U s of CPU, %M KiB" "$program" "$@" >/dev/null
}

measure "Bubble Bobble's passwords" password list bubble-bobble
measure "Punch-Out!!'s passwords" password list punch-out
set -- rng find prince-of-persia version=1.0 --count
measure "one draw" "$@" copy-protection want='slot == 5'
measure "three draws" "$@" skill=3 fight distance=20 kid_frame=152 want='blocks + strikes == 0' potion want.phase=3
measure "a whole layout" "$@" start-up want.slot=10 want.letters=YDNCKHMRSFJAOE
measure "a whole shuffle for every state" "$@" start-up want='draws == 16'
