local control = { probe = "angle", more = "Right", less = "Left" }

return {
  rom  = "pool.nes",
  vars = {
    stage = "u8[$187]", power = "u8[$3A0]", angle = "u8[$3C0]",
    ["rolling(n)"] = "u8[$300 + n] == $A2",
    balls = "count(n = 1, 7, u8[$300 + n] >= $A1)",
  },
  goal     = "stage == 2",
  position = { "u8[$370]", "u8[$330]" },  -- the cue ball, for the report
  moves = {
    parameters = {
      { name = "aim",   from = 0,   to = 255 },
      { name = "force", from = $12, to = $FF, step = 3, stride = 8 },
    },
    opening = { control },
    steps = {
      { steer = "angle", to = "aim", more = "Right", less = "Left", wrap = 256 },
      { wait = "power", to = "force" },
      { tap = "B" },
      { wait = "not any(n = 0, 7, rolling(n))" },
      control,  -- waits out the tally
    },
    gain    = "start(balls) - if(stage == start(stage), balls, 0)",
    blunder = "u8[$300] == $83",  -- the cue ball drops
  },
}
