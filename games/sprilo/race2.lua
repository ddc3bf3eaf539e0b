-- Sprilo, track 2. See README.md.
return { extends = "race.lua", start = "race2-start.fm2" }
