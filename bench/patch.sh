#!/bin/sh
# Times `patch create` and `patch apply` on 64 MiB files that differ in several ways.
# Usage: bench/patch.sh [PROGRAM]. Needs python3 and GNU time.
set -eu
program=$(realpath "${1:-build/frameshave}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

write_pair() {
  python3 - "$1" <<'PYTHON'
import random
import sys

SIZE = 64 << 20
generator = random.Random(1)


def noise(kinds=256):
    return generator.randbytes(SIZE).translate(bytes(byte % kinds for byte in range(256)))


def shuffled(data, piece):
    starts = list(range(0, SIZE, piece))
    generator.shuffle(starts)
    return b"".join(data[start:start + piece] for start in starts)


def speckled(data, gap):
    changed = bytearray(data)
    changed[::gap] = generator.randbytes(len(changed[::gap]))
    return changed


kind = sys.argv[1]
old = noise(2 if kind == "two-values" else 256)
new = {
    "inserted": lambda: old[:SIZE // 3] + generator.randbytes(100) + old[SIZE // 3:-100],
    "shuffled": lambda: shuffled(old, 256),
    "speckled": lambda: speckled(old, 16),
    "unrelated": noise,
    "two-values": lambda: noise(2),
}[kind]()
open("old", "wb").write(old)
open("new", "wb").write(new)
PYTHON
}

measure() {
  label=$1
  shift
  env time -f "$label: %e s, CPU %U + %S s, %M KiB" "$program" patch "$@" >/dev/null
}

for kind in inserted shuffled speckled unrelated two-values; do
  write_pair $kind
  for format in bps ups ips32; do
    measure "$kind $format create" create old new -o patch.$format
    measure "$kind $format apply ($(wc -c <patch.$format) bytes)" apply old patch.$format -o out
    cmp out new
  done
done
