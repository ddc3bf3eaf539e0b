-- From here on: FCEUX's TAS Editor. A frame is a line of an .fm2 with four pads.

local LETTERS, PADS = "RLDUTSBA", 4

local function line_of(numbers)
  local fields = { numbers[0] }
  for pad = 1, PADS do
    fields[pad + 1] = LETTERS:gsub("()(.)", function(column, letter)
      return math.floor(numbers[pad] / 2 ^ (8 - column)) % 2 == 1 and letter or "."
    end)
  end
  return "|" .. table.concat(fields, "|") .. "||"
end

-- The command, at 0, and each pad's buttons, as TAS Editor numbers them.
local function numbers_of(line)
  local command, fields = line:match("^|(%d+)|(.*)")
  local numbers, pad = { [0] = tonumber(command), 0, 0, 0, 0 }, 1
  for field in fields:gmatch("([^|]*)|") do
    for letter in field:gmatch(".") do numbers[pad] = numbers[pad] * 2 + (letter == "." and 0 or 1) end
    pad = pad + 1
  end
  return numbers
end

local editor = {
  extension = ".fm2",
  log_extension = ".fm2",
  log_header = "version 3\nfourscore 1\n",
  blank = line_of({ [0] = 0, 0, 0, 0, 0 }),
  selection = taseditor.getselection,
  is_marked = taseditor.markedframe,
  log = print,
}

function editor.rom_hash() return rom.gethash("md5") end

function editor.frames()
  local frames = {}
  for frame = 0, movie.length() - 1 do
    local numbers = {}
    for pad = 0, PADS do numbers[pad] = taseditor.getinput(frame, pad) end
    frames[frame + 1] = line_of(numbers)
  end
  return frames
end

function editor.read(path)
  local frames = {}
  for line in read_file(path):gmatch("\n(|[^\n]*)") do frames[#frames + 1] = line_of(numbers_of(line)) end
  return frames
end

function editor.insert(frame) taseditor.submitinsertframes(frame, 1) end
function editor.delete(frame) taseditor.submitdeleteframes(frame, 1) end
-- TAS Editor applies changes in order, so all of them can be one step of its history.
function editor.rows_moved() end
function editor.apply() taseditor.applyinputchanges("frameshave") end

function editor.set(frame, line)
  for pad, number in pairs(numbers_of(line)) do taseditor.submitinputchange(frame, pad, number) end
end

-- Up to 2.6.6, only the Windows build of FCEUX lets a script into TAS Editor. The others run this function,
-- but show it nothing. So the selection is read from the saved project, and the result is a new project.
local function shorten_saved_project(_, scratch)
  local facts = run(scratch, { "info", settings.project, "--json" })
  local first, last = facts:match('"selected_from": (%d+), "selected_to": (%d+)')
  if first == last then fail("Select two or more frames, and save the project as " .. settings.project) end
  local after = scratch.path("after.fm3")
  local json = improve(editor, scratch, settings.project, after, tonumber(first), tonumber(last))
  local gain = tonumber(json:match('"before": (%d+)')) - tonumber(json:match('"after": (%d+)'))
  if gain <= 0 then return verdict(gain) end
  local result = settings.project:gsub("%.%w+$", "") .. ".shorter.fm3"
  run(scratch, { "convert", after, result })
  return verdict(gain) .. " Open " .. result
end

taseditor.registermanual(function()
  taseditor.clearinputchanges()
  local message = shorten(editor, taseditor.engaged() and shorten_in_editor or shorten_saved_project)
  print(message)
  emu.message(message)
end, "Shorten")
print("Select frames in TAS Editor, and choose Run Function.")
