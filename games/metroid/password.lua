-- Metroid (NES): 128 bits of data, rotated by a byte that the password also holds.

-- Bit n of the data is bit n % 8 of cell n // 8.
local function bits(...)
  local pieces = {}
  for i, n in ipairs({ ... }) do pieces[i] = n // 8 .. "." .. n % 8 end
  return table.concat(pieces, " ")
end

return {
  format = 1,
  alphabet = {
    symbols = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz?-",
    also = { _ = 255 }, blank = "_", -- a blank also sets two bits of the symbol before it
    groups = { 6, 6, 6, 6 },
  },
  layers = {
    { kind = "regroup", from = 6, to = 8 },
    { kind = "fields", fields = { { name = "shift", at = "16" } } },
    { kind = "rotate", left = "shift", length = 128, show = "data", show_cells = 16 },
    { kind = "checksum", at = "17", of = "0-15", plus = "shift", modulo = 256 },
    { kind = "fields", fields = {
      { name = "area", at = "8.0-3", labels = { Brinstar = 0, Norfair = 1, Kraid = 2, Tourian = 3, Ridley = 4 } },
      { name = "area_extra", at = "8.4-5" },
      { name = "suitless", at = "8.7" },
      { name = "gear", at = "9", flags = { "bombs", "high_jump", "long_beam", "screw_attack", "morph_ball",
                                           "varia", "wave_beam", "ice_beam" } },
      { name = "missiles", at = "10" },
      { name = "age", at = "11-14" }, -- raw: its low byte carries at 208, and one unit is 256 frames
      { name = "taken", at = bits(0, 6, 11, 24, 26),
        flags = { "morph_ball", "bombs", "varia", "high_jump", "screw_attack" } },
      -- One bit for each place on the map.
      { name = "missile_packs",
        at = bits(1, 8, 13, 14, 16, 17, 18, 19, 20, 21, 22, 27, 28, 31, 33, 34, 39, 40, 43, 46, 49) },
      { name = "energy_tanks", at = bits(4, 9, 12, 30, 36, 42, 45, 48) },
      { name = "doors", at = bits(2, 3, 5, 7, 10, 15, 23, 25, 29, 32, 35, 37, 38, 41, 44, 47, 50, 51, 52) },
      { name = "zebetites", at = bits(53, 54, 55, 56, 57) },
      { name = "mother_brain", at = bits(58) },
      { name = "ridley", at = "15.4-5", labels = { alive = 0, dead = 1, statue = 2 } },
      { name = "kraid", at = "15.6-7", labels = { alive = 0, dead = 1, statue = 2 } },
      { name = "unused", at = "7.3-7 8.6 15.0-3" },
    } },
  },
  derived = {
    { name = "capacity",
      equals = "5 * sum(i = 0, 20, missile_packs >> i & 1) + 75 * (ridley > 0) + 75 * (kraid > 0)" },
    { name = "tanks", equals = "min(6, sum(i = 0, 7, energy_tanks >> i & 1))" },
  },
  special = {
    { starts = "NARPASSWORD00000", note = "debug mode, whatever follows", flag = "debug", valid = true },
  },
}
