-- Sprilo: any one race, from the end of its countdown (--start) to the line. See README.md.
return {
  rom      = "sprilo.nes",
  vars     = { x = "u8[$02]", y = "u8[$03]", lap = "u8[$16]" },
  inputs   = { "A", "Left+A", "Right+A", "", "Left", "Right" },
  position = { "x", "y" },
  goal     = "lap == 3",
}
