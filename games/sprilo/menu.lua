-- Sprilo: from power-on or a results screen to the end of the next race's countdown. See README.md.
return {
  rom      = "sprilo.nes",
  vars     = {
    mode = "u8[$01]", countdown = "u8[$1A]", laps = "u8[$17]", hard = "u8[$0A] == $F0",
    -- A track is known by the x of its finish line.
    track = "if(u8[$24] == 146, 1, if(u8[$24] == 127, 2, if(u8[$24] == 184, 3, if(u8[$24] == 118, 4, 0))))",
    -- The track that follows power-on, then those that follow tracks 1 to 4. Track 2 comes last, because its
    -- home straight is the longest: the car rolls down it after the last input.
    following = { 1, 3, 0, 4, 2 },
    racing = "mode == 2",
  },
  inputs   = { "", { "A", "Start", "Down+A+Start", when = "mode == 1 or mode == 3" } },
  goal     = "racing and countdown == 0",
  fail     = "racing and not (hard and laps == 3 and track == following[start(track)])",
  state    = { "$01-$6B" },
  strategy = "exhaustive",
}
