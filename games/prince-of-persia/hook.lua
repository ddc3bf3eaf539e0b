-- Prince of Persia (DOS) 1.4, inside an emulator that is running it. See docs/scan.md.
-- The pattern and offsets are the ones published for the Collection: Limited Edition CD. They are
-- unverified here, and the layout of version 1.0 differs.
return {
  format = 1,
  pattern = "00 00 00 B0 1D 2B 0F 00 00 00",
  values = {
    { name = "rng", offset = -0x233, type = "u32" },
    { name = "minutes", offset = 0xCBD, type = "s16" },
    { name = "ticks", offset = 0xCC3, type = "u16" },
  },
  valid = "minutes >= 0 and minutes <= 60 and ticks >= 1 and ticks <= 719",
  rng = { game = "prince-of-persia", state = "rng" },
  timer = { game = "prince-of-persia", minutes = "minutes", ticks = "ticks" },
}
