-- Sprilo, track 3. See README.md.
return { extends = "race.lua", start = "race3-start.fm2" }
