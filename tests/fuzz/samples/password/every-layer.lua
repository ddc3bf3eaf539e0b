return {
  alphabet = { symbols = "ABCDEF", groups = { 6 } },
  layers = {
    { kind = "add_key", key = { 1, 4 }, modulo = 6 },
    { kind = "fields", fields = { { name = "turn", at = "5.0-1" } } },
    { kind = "rotate", left = "turn * 3 - 1", bits = 2, length = 10 },
    { kind = "xor_chain" },
    { kind = "regroup", from = 2, to = 4, order = "little" },
    { kind = "checksum", at = "2.0-1", of = "0 1", plus = "turn", modulo = 4 },
    { kind = "fields", fields = { { name = "x", at = "0 1.0-1@2", max = 13 } } },
  },
  derived = { { name = "y", equals = "x + turn" } },
  rules = { { test = "checksum ~= 3 and y ~= 7", message = "unlucky" } },
}
