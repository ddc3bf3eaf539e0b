#!/bin/sh
# Times first scans of a 2 GiB process, beside scanmem, and the disassembly of ROMs.
# Usage: bench/inspect.sh [PROGRAM [ROM...]]. Needs GNU time, scanmem, and leave to read a sibling process
# (root, or a ptrace_scope of 0).
set -eu
program=${1:-build/frameshave}
[ $# -eq 0 ] || shift
work=$(mktemp -d)
trap 'kill "$holder"; rm -rf "$work"' EXIT

measure() {
  label=$1
  shift
  /usr/bin/time -q -o "$work/time" -f "$label: %e s, %U + %S s of CPU, %M KiB" "$@" >/dev/null 2>&1 || [ $? -eq 1 ]
  cat "$work/time"
}

# dd fills its buffer with noise, and then waits for ever to write it.
mkfifo "$work/pipe"
dd if=/dev/urandom of="$work/pipe" bs=2G count=1 iflag=fullblock &
holder=$!
exec 3<"$work/pipe"
head -c 1 <&3 >/dev/null

scan() {
  label=$1
  shift
  measure "$label" "$program" scan --pid "$holder" "$@"
}

scan "pattern" --pattern '00 00 00 B0 1D 2B 0F 00 00 00'
scan "32-bit value" --type s32 --value 123456789 --state "$work/wide"
measure "  scanmem" scanmem -p "$holder" -c 'option scan_data_type int32; 123456789; exit'
scan "8-bit value" --value 57 --state "$work/narrow"
measure "  scanmem" scanmem -p "$holder" -c 'option scan_data_type int8; 57; exit'
scan "narrowing those 8 million" --filter 'new ~= old' --state "$work/narrow"

for rom in "$@"; do
  measure "disasm ${rom##*/}" "$program" disasm --guess "$rom"
done
