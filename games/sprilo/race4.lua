-- Sprilo, track 4, timed to the last input as in the published run. See README.md.
return { extends = "last-input.lua", start = "race4-start.fm2" }
