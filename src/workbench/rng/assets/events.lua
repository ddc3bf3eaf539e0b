-- The events that every generator has, unless its game defines the same name.
local long = 1000000

return {
  draw = {
    help = "plain draws of 0..max",
    keys = { max = { default = 255, into = "top" }, count = { min = 1, max = long, default = 1, into = "n" } },
    steps = {
      { times = "n", steps = { { draw = "top", into = "value" }, { add = "value", into = "values" } } },
    },
    results = { "values", "value" },
  },
  idle = {
    help = "frames with the same number of draws each",
    keys = { frames = { max = long }, per_frame = { max = long, default = 1 } },
    steps = {
      { times = "frames", steps = {
        { set = "frame", to = "frame + 1" },
        { times = "per_frame", steps = { { draw = 255, by = "idle" } } },
      } },
    },
  },
}
