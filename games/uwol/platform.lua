-- Uwol, Quest for Money (SNES): in the first room, climb to the platform in the middle.
-- The ROM's SHA-1 is 3b676e2c52308829b57495fcffc332b3f1094e14.
return {
  core  = "bsnes_mercury_performance",
  rom   = "uwol.sfc",
  start = "start.txt",  -- through the logos, the title and the map
  vars  = {
    x  = "u16[$7E3757] // 64",
    y  = "u16[$7E3759] // 64",
    standing = "u8[$7E376D] ~= 0",
  },
  inputs = { "Right", "Right+B", "Left", "Left+B" },
  stages = {
    { goal = "standing and y < 120", score = "-dist(x, y, 80, 108)" },  -- the low platform on the left
  },
  goal     = "standing and y < 90",
  score    = "-dist(x, y, 112, 76)",
  position = { "x", "y" },
  state    = { "$7E3757-$7E375E", "$7E38AA-$7E38AB" },  -- place, speed, and the pad, which acts a frame later
  width    = 8,
  max_frames = 150,
}
