-- Sprilo: improves any one race, from the end of its countdown (--start) to the line. See README.md.
--
-- Walls are tested once a frame, and at full speed seven frames in eight move the car by two pixels. Lifting
-- off A shifts the eighth, and so changes which pixels the car lands on as it clips a corner. A lift of n
-- frames costs n * n / 64 pixels. Only lifts of 3 to 7 frames from full speed are tried: shorter ones fill
-- the beam with states that differ too little to matter.
return {
  extends  = "race.lua",
  vars     = {
    crashed   = "u8[$0C]",
    can_turn  = "u8[$06] == $FF",
    subpixel  = "u8[$09]",
    slowed    = "($F0 - u8[$08]) // 2",  -- frames of throttle short of full speed
    lifting   = "u8[$00] & $80 == 0",
    may_press = "not lifting or slowed >= 3",
    may_lift  = "slowed == 0 or (lifting and slowed < 7)",
  },
  inputs   = {
    { "A", when = "may_press" },
    { "Left+A", "Right+A", when = "may_press and can_turn" },
    { "", when = "may_lift" },
    { "Left", "Right", when = "may_lift and can_turn" },
  },
  fail     = "crashed",
  score    = "subpixel - 2 * slowed * slowed",  -- less what getting back to full speed will cost
  state    = { "$00", "$02-$04", "$06", "$08-$09", "$16", "$18" },
}
