return {
  alphabet = { symbols = "BCDFGHJKLMNPQRST", groups = { 2, 2 } },
  layers = {
    { kind = "add_key", key = { 3, 1, 4, 1 } },
    { kind = "xor_chain" },
    { kind = "checksum", at = "3", of = "0-2", modulo = 16 },
    { kind = "fields", fields = {
      { name = "level", at = "0 1.0", max = 20, default = 1 },
      { name = "lives", at = "1.1-3", default = 3 },
      { name = "keys", at = "2", flags = { "red", "green", "blue", "gold" } },
    } },
  },
  rules = { { test = "lives > 0", message = "there are no lives left" } },
}
