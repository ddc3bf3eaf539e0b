-- Sonic R (PC, 1998): let gentle slopes act on a character who is moving.
--
-- The game skips slope forces on gentle slopes, so that a character at rest does not slide. It skips them at
-- speed too, and so small hills and banked turns do nothing. The fix applies the cut-off only at low speed,
-- and makes room by dropping a test for water: the game has no slopes under water.
--
-- The method and the address are from the article "Bughunting: Slopes" (2015-11-03), in the series "Sonic R
-- Bughunting". ebx points at the character.
return {
  format = 1,
  name = "Sonic R: gentle slopes act at speed",
  notes = "This recipe has not been run on the real game. It takes the published listing's bare numbers 44 "
    .. "and 00020000 as hex and the comparison as 32-bit, which is likely but unverified.",
  blocks = {
    {
      at = 0x485E20,
      size = 73,
      expect = [[
        66 83 7B 72 00  0F 84 ?? ?? ?? ??  8B 83 B4 00 00 00  C1 F8 10  3D 38 F1 FF FF  0F 8E ?? ?? ?? ??
        8B 43 40  C1 F8 10  85 C0  75 ??  F6 45 ?? 11  74 3D  8B 83 84 00 00 00  C1 F8 10  85 C0  7F 30
        8A 75 ??  F6 C6 08  74 05  F6 C6 80  75 23
      ]],
      -- The article gives neither, so they are read from the executable.
      values = {
        SlopeEnd = { offset = 0x07, type = "s32", add = 0x485E2B },
        Input = { offset = 0x3E, type = "s8" },
      },
      -- Assembling this proves that every other use of the two values agrees with what was read.
      old = [[
        cmp word [ebx+0x72], 0          ; in the air?
        jz near SlopeEnd
        mov eax, [ebx+0xB4]             ; steepness
        sar eax, 16
        cmp eax, 0xFFFFF138             ; the cut-off, -3784
        jle near SlopeEnd
        mov eax, [ebx+0x40]             ; in water?
        sar eax, 16
        test eax, eax
        jnz short SlopeEnd
        test byte [ebp+Input+1], 0x11   ; either accelerate input
        jz short 0x485E8C
        mov eax, [ebx+0x84]
        sar eax, 16
        test eax, eax
        jg short 0x485E8C
        mov dh, [ebp+Input]
        test dh, 8                      ; left
        jz short 0x485E69
        test dh, 0x80                   ; right
        jnz short 0x485E8C
      ]],
      -- 72 bytes. Execution falls through the one NOP of padding.
      code = [[
        cmp word [ebx+0x72], 0
        jz near SlopeEnd
        cmp dword [ebx+0x44], 0x20000   ; speed, against 2.0 in 16.16 fixed point
        jg short SlopeCheckSkip
        mov eax, [ebx+0xB4]
        sar eax, 16
        cmp eax, 0xFFFFF138
        jle near SlopeEnd
      SlopeCheckSkip:
        test byte [ebp+Input+1], 0x11
        jz short 0x485E8C
        mov eax, [ebx+0x84]
        sar eax, 16
        test eax, eax
        jg short 0x485E8C
        mov dh, [ebp+Input]
        test dh, 8
        jz short 0x485E69
        test dh, 0x80
        jnz short 0x485E8C
      ]],
    },
  },
}
