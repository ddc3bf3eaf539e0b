-- Sprilo, track 2 on Hard: three laps, from the end of the countdown. See README.md for how to run it.

-- For each stretch of a lap: the point to steer for, and the test that ends the stretch.
local waypoints = {
  { 201, 163, "y > 160" },
  { 135, 178, "x < 140 and y > 170" },
  { 133, 86, "x < 135 and y < 93" },
  { 39, 133, "x < 45" },
  { 43, 39, "y < 50" },
  { 135, 39 },
}

local stages = {}
for lap = 1, 3 do
  for _, point in ipairs(waypoints) do
    stages[#stages + 1] = {
      goal  = point[3] or ("lap == " .. lap),
      score = ("-dist(x * 16, y * 16, %d, %d)"):format(point[1] * 16, point[2] * 16),
    }
  end
end

return {
  rom      = "sprilo.nes",
  start    = "race2-start.fm2",
  vars     = { x = "u8[$02]", y = "u8[$03]", lap = "u8[$16]" },
  inputs   = { "A", "Left+A", "Right+A" },
  stages   = stages,
  position = { "x", "y" },
  state    = { "$01-$18", "$1C-$6B" },
}
