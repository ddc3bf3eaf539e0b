-- Sprilo, track 3 on Hard: three laps, from the end of the countdown. See README.md for how to run it.

-- For each stretch of a lap: the point to steer for, and the test that ends the stretch.
local waypoints = {
  { 204, 176, "y > 174" },
  { 135, 187, "x < 138 and y > 180" },
  { 45, 37, "x < 50 and y < 40" },
  { 188, 119 },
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
  start    = "race3-start.fm2",
  vars     = { x = "u8[$02]", y = "u8[$03]", lap = "u8[$16]" },
  inputs   = { "A", "Left+A", "Right+A" },
  stages   = stages,
  position = { "x", "y" },
  state    = { "$01-$18", "$1C-$6B" },
}
