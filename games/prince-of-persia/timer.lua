-- Prince of Persia (DOS): the hour that the player has. See docs/prince-of-persia.md.
return {
  format = 1,
  minutes = 60,
  ticks = 719,         -- not 720, so the hour is 60 frames short
  ticks_a_second = 12, -- fights run at 10 frames a second, but each frame is still one tick
  hall_places = 6,
  not_counted = {
    title = "the title and the demo; a new game starts again at 60:719",
    loading = "loading and level changes",
    cutscene = "cutscenes",
    protection = "level 15, the copy protection",
    ending = "level 14",
    dead = "while the prince is dead",
    restart = "one frame for each restart of a level (Ctrl+A)",
    jaffar = "from the frame on which Jaffar dies, until the prince dies and level 13 restarts",
  },
}
