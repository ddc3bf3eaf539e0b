return {
  format = 1,
  generator = {
    kind = "lcg", bits = 32, multiplier = 0x343FD, increment = 0x269EC3,
    output = { shift = 16 },
  },
}
