-- Sprilo, track 1. See README.md.
return { extends = "race.lua", start = "race1-start.fm2" }
