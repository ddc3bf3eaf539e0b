return {
  rom      = "demo.nes",
  vars     = { x = "u8[$10]", y = "u8[$11]", gems = "u8[$18]", which = "u8[$19]", mode = "u8[$1A]" },
  inputs   = { "Left", "Right", "Left+A", "Right+A" },
  goal     = "mode == 2",            -- through the door
  fail     = "mode == 1",            -- hurt
  score    = "gems",
  position = { "x", "y", "which" },  -- each order of the gems gets its chance
  width    = 4000,
}
