-- Sprilo, track 4 on Hard: the first 14 pixels, searched in full. See README.md for how to run it.
return {
  rom      = "sprilo.nes",
  start    = "race4-short-start.fm2",
  vars     = { x = "u8[$02]", lap = "u8[$16]" },
  inputs   = { "A", "Left+A", "Right+A" },
  goal     = "lap == 0 and x > 115",
  state    = { "$01-$18", "$1C-$6B" },  -- all of the race but the pad and the frame clock
  strategy = "exhaustive",
}
