-- Kid Icarus (NES): 18 plain bytes. Only the checksum is tested, and the two revisions place it differently.

local weapons = { "flaming_arrow", "sacred_bow", "crystal_rod" }

local function revision(name, checksum, weapon_state, weapon_slot, filler)
  local fields = {
    { name = "score", at = "3-5" },
    { name = "hearts", at = "6 7.0-3" },
    { name = "debt", at = "8 7.4-7" },
    { name = "credit_card", at = "9.0" },
    { name = "mallets", at = "10" },
    { name = "feathers", at = "11" },
    { name = "bottles", at = "12" }, -- 64 more with a barrel
    { name = "strength", at = "13.4-7" },
    { name = "endurance", at = "13.0-3" },
    { name = "mirror_shield", at = "14.0-1" },
    { name = "arrow_of_light", at = "14.2-3" },
    { name = "pegasus_wings", at = "14.4-5" },
    { name = "centurions", at = "15" },
    { name = "area", at = "16.4-7", default = 2, labels = {
      world_1 = 2, fortress_1 = 3, world_2 = 4, fortress_2 = 5, world_3 = 6, fortress_3 = 7, world_4 = 8 } },
    { name = "substage", at = "16.0-2" },
    { name = "second_quest", at = "16.3" },
    { name = "filler", at = filler },
  }
  for i, weapon in ipairs(weapons) do
    fields[#fields + 1] = { name = weapon, at = (weapon_state:gsub("n", i - 1)) }
    fields[#fields + 1] = { name = "slot_" .. i - 1, at = (weapon_slot:gsub("n", i - 1)) }
  end
  return { name = name, layers = {
    { kind = "regroup", from = 6, to = 8, order = "little", show = "bytes" },
    checksum,
    { kind = "fields", fields = fields },
  } }
end

return {
  format = 1,
  alphabet = {
    symbols = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz?!",
    groups = { 6, 6, 6, 6 },
  },
  revisions = {
    revision("prg0", { kind = "checksum", at = "17", of = "0-16", modulo = 256 },
             "n.0-1 n.7", "n.2-3", "0-2.4-6 9.1-7 14.6-7"),
    revision("prg1", { kind = "checksum", at = "17 9.4-7", of = "0-16" },
             "n.0-2", "n.3-7", "9.1-3 14.6-7"),
  },
  derived = {
    { name = "fresh_game", equals = "area == 2 and substage == 0" }, -- the game drops the other fields
    { name = "crashes", equals = "area > 9" },
  },
}
