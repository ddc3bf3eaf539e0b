-- Sprilo: ends the last race as early as the car can roll over the line by itself. See README.md.
return {
  rom       = "sprilo.nes",
  vars      = { x = "u8[$02]", y = "u8[$03]", lap = "u8[$16]" },
  inputs    = { "A", "Left+A", "Right+A", "", "Left", "Right" },
  goal      = "lap == 3",
  position  = { "x", "y" },
  state     = { "$01-$18", "$1C-$6B" },
  objective = "last_input",
  coast     = 120,  -- the car stops in that many frames
}
