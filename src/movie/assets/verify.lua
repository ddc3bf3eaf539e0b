-- Runs inside FCEUX for `frameshave verify`: writes the RAM after each frame of the movie, then quits.
local folder = os.getenv("HOME")
local dump = assert(io.open(folder .. "/ram", "wb"))
emu.speedmode("nothrottle")
if movie.active() then
  -- FCEUX may run some frames before it starts a script.
  if emu.framecount() ~= 0 then movie.playbeginning() end
  for frame = 1, movie.length() do
    repeat emu.frameadvance() until emu.framecount() ~= frame - 1
    if emu.framecount() ~= frame then break end
    dump:write(memory.readbyterange(0, 2048))
  end
end
dump:close()
emu.exit()
while true do emu.frameadvance() end
