-- Lunar Ball (Lunar Pool), after Bisqwit's description of his bot. The addresses are from published notes:
-- this profile has not been run on the commercial ROM. It is tested on the built-in pool game, which has the
-- same controls and addresses.
--
--   frameshave search lunar-ball.lua --rom lunar-ball.nes --start past-the-menu.fm2 -o run.fm2

local tables = 1  -- how many to clear

-- The cursor can move again: the balls have stopped, and the score has been tallied.
local control = { probe = "angle", more = "Right", less = "Left" }

return {
  vars = {
    stage = "u8[$187]",
    power = "u8[$3A0]",
    angle = "u8[$3C0]",

    -- Ball 0 is the cue ball.
    ["rolling(n)"] = "u8[$300 + n] & 3 == 2",
    ["live(n)"]    = "u8[$300 + n] & 3 == 1 or rolling(n)",
    balls          = "count(n = 1, 7, live(n))",

    -- The map has 26 x 19 cells of 8 pixels. A pocket is a hole with felt beside it.
    around           = { -27, -26, -25, -1, 1, 25, 26, 27 },
    ["felt(c)"]      = "u8[$600 + c] == 0 and c >= 0 and c < 26 * 19",
    ["pocket(c)"]    = "u8[$600 + c] & $10 and any(i = 0, 7, felt(c + around[i]))",
    ["gap(n, c)"]    = "dist(u8[$370 + n], u8[$330 + n], 28 + c % 26 * 8, 68 + c // 26 * 8)",
    ["to_pocket(n)"] = "min(c = 0, 26 * 19 - 1, gap(n, c), pocket(c))",
    mean_distance    = "sum(n = 1, 7, to_pocket(n), live(n)) // max(balls, 1)",
  },

  goal = "stage >= start(stage) + " .. tables,

  moves = {
    parameters = {
      { name = "aim",   from = 0,   to = 255 },
      { name = "force", from = $12, to = $FF, step = 3, pre_stride = 16 },
    },
    opening = { control },
    steps = {
      { steer = "angle", to = "aim", more = "Right", less = "Left", wrap = 256, costs = { tap = 2, delay = 15 } },
      { wait = "power", to = "force", limit = 200 },
      { tap = "B" },
      { wait = "not any(n = 0, 7, rolling(n))" },  -- cheaper than probing while the balls roll
      control,
    },
    limit = 2000,  -- with no friction, a shot may never end

    gain      = "start(balls) - if(stage == start(stage), balls, 0)",
    prospects = "1000 * 64 // (64 + mean_distance)",
    blunder   = "u8[$300] & 3 == 3",
  },
}
