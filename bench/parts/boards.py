"""One small game on each kind of cartridge board."""
import random
import subprocess
from pathlib import Path

import inputs
from page import Table, number

# The pad moves a player, the scroll and 16 sprites. `start` sets up an IRQ for line 100 or so, and `stop` ends it.
GAME = """
.macro poke address, value
  lda #value
  sta address
.endmacro
.org $E000
reset: sei
  poke $4017, $40
  poke $2006, $20
  poke $2006, 0
  tax
: txa
  and #$7F
  sta $2007
  lda #$F0
  sta $200,x
  lda #0
  sta 0,x
  inx
  bne :-
  poke $2007, $FD
  poke $2000, $88
  poke $2001, $1E
  cli
main: lda $10
: cmp $10
  beq :-
  poke $4016, 1
  poke $4016, 0
  ldx #8
: lda $4016
  lsr
  rol $11
  dex
  bne :-
.repeat 2, axis
  lsr $11
  bcc :+
  inc $12 + axis
: lsr $11
  bcc :+
  dec $12 + axis
: lda $12 + axis
  adc $14 + axis
  sta $14 + axis
.endrepeat
  ldx #60
: txa
  adc $14
  sta $203,x
  and #$0F
  sta $201,x
  txa
  asl
  adc $13
  sta $200,x
  .byte $CA, $CA, $CA, $CA
  bpl :-
  jmp main
nmi: pha
  poke $4014, 2
  lda $12
  sta $2005
  poke $2005, 0
  {start}
  inc $10
  pla
  rti
irq: pha
  {stop}
  poke $2005, 0
  sta $2005
  inc $16
  pla
  rti
.res $FFFA - *
.word nmi, reset, irq
"""

# The name, what it does, the mapper, `start` and `stop`.
BOARDS = [
    ("CNROM", "no IRQ", 3, "", ""),
    ("MMC2", "tiles that switch banks", 9, "poke $B000, 1; poke $C000, 2", ""),
    ("MMC3", "counts lines", 4, "poke $C000, 100; sta $C001; sta $E001", "sta $E000"),
    ("MMC5", "waits for a line", 5, "poke $5105, $44; poke $5203, 100; poke $5204, $80", "lda $5204"),
    ("VRC6", "counts lines by cycles", 24, "poke $F000, 136; poke $F001, 2", "sta $F002"),
    ("FME-7", "counts cycles", 69, "poke $8000, 15; poke $A000, $34; poke $8000, 13; poke $A000, $81", "poke $A000, 0"),
]


def cartridge(mapper, start, stop):
    source = inputs.write("board.s", GAME.format(start=start.replace(";", "\n"), stop=stop.replace(";", "\n")))
    subprocess.run(["cl65", "-t", "none", "-o", "board.bin", source], check=True)
    header = b"NES\x1a" + bytes([2, 4, mapper << 4 & 0xF0 | 1, mapper & 0xF0]) + bytes(8)
    return inputs.write("board.nes", header + Path("board.bin").read_bytes() * 4 + random.Random(1).randbytes(0x8000))


def boards(bench):
    """a beam search of one small game, on a board for each kind of IRQ"""
    table = Table("board", "mapper", "kind", "steps", "busy lanes", "steps a CPU second")
    for name, kind, mapper, start, stop in BOARDS:
        game = inputs.Game(name, cartridge(mapper, start, stop), inputs.movie(10), ["", "Left", "Right", "Up", "Down"],
                           "u8[$14] + u8[$15]")
        run = bench.search(game.beam(4096, 60, strategy="beam", state=["$12-$15"]), vectors="avx2")
        table.add(name, mapper, kind, number(run.json["steps"]), f"{run.json['busy_lanes']:.0f} of {run.json['lanes']}",
                  number(run.rate))
    return table
