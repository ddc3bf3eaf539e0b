-- Stands in for TAStudio and TAS Editor, as their Lua references and sources describe them. It plays a user
-- who has in.txt or in.fm2 open, selects frames 100 to 300 and runs shorten.lua. Then it writes the rows to
-- out.txt or out.fm2, and the markers and messages to told.txt. A function that is not here fails the script.
local in_bizhawk = io.open("in.txt") ~= nil
local rows, queue, told = {}, {}, {}
local head, names = {}, {}

for line in io.lines(in_bizhawk and "in.txt" or "in.fm2") do
  if line:sub(1, 1) == "|" then
    rows[#rows + 1] = { line = line }
  elseif #rows == 0 then
    head[#head + 1] = line
    for name in (line:match("^LogKey:([^\r]*)") or ""):gmatch("[^#|]+") do names[#names + 1] = name end
  end
end

for _, row in ipairs(rows) do
  local cells = row.line:gsub("|", "")
  row.input = {}
  for column, name in ipairs(names) do row.input[name] = cells:sub(column, column) ~= "." end
  for column = 2, in_bizhawk and 0 or 9 do
    row.input[1] = (row.input[1] or 0) * 2 + (cells:sub(column, column) == "." and 0 or 1)
  end
end
for _, frame in ipairs({ 50, 170, 171, 660 }) do rows[frame + 1].marker = "was " .. frame end

local function tell(text) told[#told + 1] = text end
local function later(change) queue[#queue + 1] = change end
local function clear() queue = {} end
local function apply()
  for _, change in ipairs(queue) do change() end
  clear()
end

local function set(frame, key, value)
  later(function()
    while #rows <= frame do rows[#rows + 1] = { input = {} } end
    rows[frame + 1].input[key] = value
  end)
end

local function editor_library(first_index)
  return {
    engaged = function() return true end,
    getselection = function()
      local selection = {}
      for frame = 100, 300 do selection[first_index + frame - 100] = frame end
      return selection
    end,
    submitinsertframes = function(frame, count)
      later(function() for _ = 1, count do table.insert(rows, frame + 1, { input = {} }) end end)
    end,
    submitdeleteframes = function(frame, count)
      later(function() for _ = 1, count do table.remove(rows, frame + 1) end end)
    end,
    applyinputchanges = apply,
    clearinputchanges = clear,
  }
end

local function line_of(input)
  local cells = {}
  for column, name in ipairs(names) do cells[column] = input[name] and "x" or "." end
  for column = 1, in_bizhawk and 0 or 8 do
    cells[column] = math.floor((input[1] or 0) / 2 ^ (8 - column)) % 2 == 1 and "x" or "."
  end
  return (in_bizhawk and "|%s|\n" or "|0|%s|||\n"):format(table.concat(cells))
end

local api = { movie = { length = function() return #rows end } }
if in_bizhawk then
  local click, close
  api.tastudio = editor_library(0)
  function api.tastudio.getmarker(frame) return rows[frame + 1] and rows[frame + 1].marker end
  function api.tastudio.submitinputchange(frame, button, value)
    if not rows[frame + 1] or (rows[frame + 1].input[button] or false) ~= value then set(frame, button, value) end
  end
  function api.movie.getinput(frame) return rows[frame + 1].input end
  function api.movie.getheader() return { SHA1 = os.getenv("ROM_HASH") } end
  api.console = { log = tell }
  api.event = { onexit = function() end }
  api.forms = {
    newform = function(_, _, _, on_close) close = on_close return 1 end,
    button = function(_, _, on_click) click = on_click end,
  }
  api.emu = { yield = function() (click or close)() click = nil end }
else
  api.taseditor = editor_library(1)
  api.taseditor.submitinputchange = set
  function api.taseditor.markedframe(frame) return rows[frame + 1].marker ~= nil end
  function api.taseditor.getinput(frame, pad) return rows[frame + 1].input[pad] or 0 end
  function api.taseditor.registermanual(run) run() end
  api.rom = { gethash = function() return os.getenv("ROM_HASH") end }
  api.emu = { message = tell }
  api.print = function() end
end

local script = assert(loadfile("shorten.lua", "t", setmetatable(api, { __index = _G })))
if setfenv then setfenv(script, api) end
script()

local out = assert(io.open(in_bizhawk and "out.txt" or "out.fm2", "wb"))
out:write(table.concat(head, "\n"), "\n")
for index, row in ipairs(rows) do
  out:write(line_of(row.input))
  if row.marker then tell(("%s, is %d"):format(row.marker, index - 1)) end
end
out:close()
out = assert(io.open("told.txt", "wb"))
out:write(table.concat(told, "\n"), "\n")
out:close()

-- Inside the real FCEUX, which is how its own Lua is tried.
if emu then os.exit(0) end
