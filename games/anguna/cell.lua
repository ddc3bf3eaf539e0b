-- Anguna (Game Boy Advance): out of the cell to the front of the door. Being hit may well be faster.
-- The ROM's SHA-1 is 270c426705df767a4ad2dc69d039842442f779b2.
return {
  core  = "mgba",
  rom   = "anguna.gba",
  start = "start.txt",  -- through the title and the story
  vars  = { x = "u32[$3002348]", y = "u32[$300234C]" },
  inputs = { "Right", "Down", "Left", "Down+Right", "Down+Left" },
  stages = {
    { goal = "y > 64", score = "-dist(x, y, 160, 70)" },  -- the gap in the cell's wall
  },
  goal     = "x <= 112 and y >= 112",
  score    = "-dist(x, y, 112, 112)",
  position = { "x", "y" },
  state    = { "$3002348-$300234F" },
  width    = 12,
  max_frames = 150,
}
