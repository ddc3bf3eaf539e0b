-- Blastah (Game Boy): shoot five ships as soon as possible.
-- The ROM's SHA-1 is a600f0bbc75077b6715195638129cd2fca9380a3.
return {
  core  = "gambatte",
  rom   = "blastah.gb",
  start = "start.txt",  -- through the logo and the title
  vars  = {
    y    = "u8[$C01B]",
    x    = "u8[$C01C]",
    dead = "u8[$C02D]",
    hits = "u8[$C047] - 155",  -- the hundreds of the score, kept as the tile of that digit
  },
  inputs   = { "B", "Up+B", "Down+B", "Right+B" },
  goal     = "hits == 5",
  fail     = "dead",
  score    = "hits",
  position = { "x", "y" },
  width    = 24,
  max_frames = 400,
}
