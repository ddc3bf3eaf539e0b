-- Mega Man 2 (NES): one dot in row A for the energy tanks, and one for each boss, moved along by the tanks.

-- A boss's cells when alive and when defeated, once row A has become cell 0.
local function boss(alive, defeated)
  local function cell(dot) return (dot:byte(1) - ("B"):byte()) * 5 + tonumber(dot:sub(2)) end
  return cell(alive) .. " " .. cell(defeated)
end

return {
  format = 1,
  grid = { rows = 5, columns = 5, dots = 9 },
  layers = {
    { kind = "one_hot", groups = { "0-4" } },
    { kind = "fields", fields = { { name = "tanks", at = "0", max = 4 } } },
    { kind = "rotate", left = "tanks", first = 1, bits = 1 },
    { kind = "one_hot", groups = { boss("C3", "D1"), boss("D2", "E3"), boss("C4", "B4"), boss("B5", "D3"),
                                   boss("E2", "C5"), boss("E4", "C1"), boss("E1", "E5"), boss("D5", "B2") } },
    { kind = "fields", fields = {
      { name = "defeated", at = "0-7", named = true,
        flags = { "Bubble", "Air", "Quick", "Wood", "Crash", "Flash", "Metal", "Heat" } },
    } },
  },
  derived = {
    -- From Heat, Air and Flash.
    { name = "items", named = true, flags = { "Item1", "Item2", "Item3" },
      equals = "(defeated >> 7) | (defeated & 2) | (defeated >> 3 & 4)" },
    { name = "wily", equals = "defeated == 255" },
  },
}
