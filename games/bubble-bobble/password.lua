-- Bubble Bobble (NES). The game writes three bits to a letter, but D and H have a fourth, which its decoder
-- keeps: so levels reach 159, and several passwords can mean the same.
return {
  format = 1,
  alphabet = { symbols = "BAIFJCGEDH", groups = { 5 } },
  layers = {
    { kind = "xor_chain" },
    { kind = "checksum", at = "4 2.1-2@3", of = "0 1 2.0 3" },
    { kind = "fields", fields = {
      { name = "level", at = "2.0 1 0@4", default = 1 },
      { name = "super", at = "3.2-3" }, -- any value but 0 is Super Bubble Bobble
      { name = "extra", at = "3.0-1" },
    } },
  },
  derived = {
    { name = "start", named = true, labels = { boss = 113 },
      equals = "if(level > 112 or (level == 100 and extra == 0), 113, max(level, 1))" },
  },
}
