-- Punch-Out!! (NES). Digits stand for three bits, but 8 and 9 carry a fourth that the game does not clear, so
-- most results have several passwords.
return {
  format = 1,
  alphabet = { symbols = "0123456789", also = { O = 0, I = 1, L = 1 }, groups = { 3, 3, 4 } },
  layers = {
    { kind = "add_key", key = { 6, 3, 5, 7, 9, 0, 1, 4, 2, 8 }, modulo = 10 },
    { kind = "fields", fields = { { name = "rotation", at = "9.0-1", equals = "(circuit + losses + 1) % 3" } } },
    { kind = "rotate", right = "rotation", bits = 3, length = 28 },
    { kind = "regroup", from = 3, to = 6 },
    { kind = "fields", fields = {
      { name = "wins", at = "2.0-1 3.2-3 1.0-1 0.2-3", decimal = true, default = 3 },
      { name = "losses", at = "4.4-5", max = 2 },
      { name = "kos", at = "0.0-1 1.2-3 3.0-1 2.2-3", decimal = true },
      { name = "circuit", at = "4.2-3", max = 2, labels = { Major = 0, World = 1, MachoMan = 2 } },
      { name = "checksum", at = "2.4-5 1.4-5 0.4-5 3.4-5",
        equals = "255 - (wins // 10 + wins % 10 + kos // 10 + kos % 10 + losses)" },
    } },
  },
  rules = {
    { test = "wins >= 3", message = "the game wants at least 3 wins" },
    -- Below ten wins the game compares the units with the tens, which lets knock-outs exceed wins.
    { test = "if(wins < 10, 11 * wins, wins) >= kos", message = "there are too many knock-outs for the wins" },
  },
  special = {
    { starts = "0073735963", note = "Mike Tyson" },
    { starts = "1357924680", note = "Another World Circuit, with Select held" },
    { starts = "1061130120", note = "the credits, with Select held" },
    { starts = "0755416113", note = "a busy tone" },
    { starts = "8004222602", note = "a busy tone" },
    { starts = "2068822040", note = "a busy tone" },
  },
}
