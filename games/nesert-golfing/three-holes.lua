-- NESert Golfing 1.3, by Brad Smith: the next three holes, from a movie that ends in a game for one player.
--
--   frameshave search three-holes.lua --rom dgolf.nes --start first-tee.fm2 -o golf.fm2 --moves-out shots.txt
--
-- A stroke: hold A, pull back with the pad, and let go. The ball flies opposite to the pull.

local take_club = { hold = "A", wait = "swinging" }

return {
  vars = {
    hole     = "u8[$38]",
    ball_x   = "u16[$53]",  -- over 255 when the ball is off the screen
    cup_x    = "u16[$89]",
    swinging = "u8[$9C]",
    swing_x  = "s16[$9D]",
    swing_y  = "s16[$9F]",
  },

  goal = "hole == start(hole) + 3",

  moves = {
    parameters = {
      { name = "pull_x", from = -2560, to = 768,  step = 32, stride = 2 },
      { name = "pull_y", from = 0,     to = 2048, step = 32, stride = 2 },
    },
    opening = { take_club },
    steps = {
      { hold = "A", steer = {
          { value = "swing_x", to = "pull_x", more = "Right", less = "Left" },
          { value = "swing_y", to = "pull_y", more = "Down",  less = "Up" },
      } },
      { wait = "not swinging" },
      take_club,  -- waits for the ball to stop, and for the next hole to scroll in
    },
    limit = 900,

    gain      = "hole - start(hole)",
    prospects = "if(hole == start(hole), 1000 - 4 * abs(ball_x - cup_x), 0)",
    blunder   = "ball_x > 255 and hole == start(hole)",
  },
}
