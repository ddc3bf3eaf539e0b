return {
  generator = { kind = "galois", bits = 16, shift = "left", taps = $39, output = { bits = 8 } },
  settings = { luck = { max = 1, default = 0 } },
  events = {
    chest = {
      help = "opens chests",
      keys = { chests = { max = 9, default = 1 } },
      steps = {
        { set = "gold", to = 0 },
        { times = "chests", steps = {
          { draw = 3, into = "roll", by = "chest" },
          { get = "coins", from = { { 1, 1, 5, 20 }, { 1, 5, 20, 50 } }, at = { "luck", "roll" } },
          { set = "gold", to = "gold + coins" },
        } },
      },
      results = { "gold" },
    },
  },
}
