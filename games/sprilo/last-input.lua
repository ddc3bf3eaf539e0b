-- Sprilo: ends the last race as early as the car can roll over the line by itself. See README.md.
return {
  extends   = "race.lua",
  state     = { "$01-$18", "$1C-$6B" },
  objective = "last_input",
  coast     = 120,  -- the car stops in that many frames
}
