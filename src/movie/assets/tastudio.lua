-- From here on: BizHawk's TAStudio. A frame is a line of an input log, with a column for each of `buttons`.

local buttons = {}

local function line_of(pressed)
  local cells = {}
  for column, button in ipairs(buttons) do cells[column] = pressed[button] and "x" or "." end
  return "|" .. table.concat(cells) .. "|"
end

local editor = { extension = ".bk2", log_extension = ".txt" }

function editor.log(text) console.log(text) end
function editor.rom_hash() return movie.getheader().SHA1 end
function editor.selection() return tastudio.getselection() end
-- For a frame with no marker, some releases give nil and others an empty text.
function editor.is_marked(frame) return tastudio.getmarker(frame) ~= tastudio.getmarker(-1) end

function editor.frames()
  buttons = {}
  for name, value in pairs(movie.getinput(0)) do
    if type(value) == "boolean" then buttons[#buttons + 1] = name end
  end
  table.sort(buttons)
  editor.log_header = "LogKey:#" .. table.concat(buttons, "|") .. "|\n"
  editor.blank = line_of({})
  local frames = {}
  for frame = 0, movie.length() - 1 do frames[frame + 1] = line_of(movie.getinput(frame)) end
  return frames
end

function editor.read(path, frameshave)
  local log, names, frames = frameshave({ "inputs", path, "--for", "log" }), {}, {}
  for name in log:match("LogKey:([^\r\n]*)"):gmatch("[^#|]+") do names[#names + 1] = name end
  for line in log:gmatch("\n(|[^\r\n]*)") do
    -- An axis is a number and a comma.
    local cells, pressed = line:gsub(" *%-?%d+,", "."):gsub("|", ""), {}
    for column, name in ipairs(names) do pressed[name] = cells:sub(column, column) ~= "." end
    frames[#frames + 1] = line_of(pressed)
  end
  return frames
end

function editor.insert(frame) tastudio.submitinsertframes(frame, 1) end
function editor.delete(frame) tastudio.submitdeleteframes(frame, 1) end
-- TAStudio drops a change that the row already has when it is submitted, so the rows must move first.
function editor.rows_moved() tastudio.applyinputchanges() end
function editor.apply() tastudio.applyinputchanges() end

function editor.set(frame, line)
  for column, button in ipairs(buttons) do
    tastudio.submitinputchange(frame, button, line:sub(column + 1, column + 1) ~= ".")
  end
end

local clicked, closed = false, false
local form = forms.newform(240, 90, "frameshave", function() closed = true end)
forms.button(form, "Shorten the selection", function() clicked = true end, 10, 10, 200, 30)
event.onexit(function() forms.destroy(form) end)

while not closed do
  if clicked and tastudio.engaged() then
    tastudio.clearinputchanges()
    console.log(shorten(editor, shorten_in_editor))
  elseif clicked then
    console.log("Open the project in TAStudio first.")
  end
  clicked = false
  emu.yield()
end
