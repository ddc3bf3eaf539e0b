-- Sprilo, track 1 on Hard: three laps, from the end of the countdown. See README.md for how to run it.

-- For each stretch of a lap: the point to steer for, and the test that ends the stretch.
local waypoints = {
  { 204, 164, "x > 200 and y < 170" },
  { 204, 69, "x > 190 and y < 73" },
  { 38, 45, "x < 45 and y < 50" },
  { 96, 191, "x > 90 and y > 185" },
  { 255, 190 },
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
  start    = "race1-start.fm2",
  vars     = { x = "u8[$02]", y = "u8[$03]", lap = "u8[$16]" },
  inputs   = { "A", "Left+A", "Right+A" },
  stages   = stages,
  position = { "x", "y" },
  state    = { "$01-$18", "$1C-$6B" },
}
