-- From here on: what both editors share. It must run on Lua 5.1 (FCEUX) and 5.4 (BizHawk).
--
-- The editor's inputs, saved or not, are spliced into the saved project's header, and `improve` searches the
-- selection. A frame is a string in the editor's own terms, and the list of a movie's frames counts from 1.

local windows = package.config:sub(1, 1) == "\\"

local function fail(message) error(message, 0) end

local function quoted(word)
  if not windows then return "'" .. word:gsub("'", "'\\''") .. "'" end
  if word:find('["%%]') then fail('Windows cannot pass on a name with " or % in it: ' .. word) end
  return '"' .. word .. '"'
end

local function read_file(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

local function write_file(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
end

-- Temporary files, which `remove` takes away again.
local function new_scratch()
  local stem = os.tmpname()
  -- Older Windows libraries name a file in the root folder.
  if windows and stem:sub(1, 1) == "\\" then stem = os.getenv("TEMP") .. stem end
  local scratch, paths = {}, { stem }
  function scratch.path(name)
    paths[#paths + 1] = stem .. "-" .. name
    return paths[#paths]
  end
  function scratch.remove()
    for _, path in ipairs(paths) do os.remove(path) end
  end
  return scratch
end

-- Runs frameshave with the words of all the lists, and returns what it printed.
local function run(scratch, ...)
  local words = { quoted(settings.program) }
  for _, list in ipairs({ ... }) do
    for _, word in ipairs(list) do words[#words + 1] = quoted(tostring(word)) end
  end
  local output, errors = scratch.path("output"), scratch.path("errors")
  local line = table.concat(words, " ") .. " > " .. quoted(output) .. " 2> " .. quoted(errors)
  local status = os.execute(windows and '"' .. line .. '"' or line)
  if status ~= true and status ~= 0 then
    fail(read_file(errors):match("([^\r\n]+)%s*$") or "frameshave was stopped")
  end
  return read_file(output)
end

local function selected_range(selection)
  local first, last
  for _, frame in pairs(selection or {}) do
    first, last = math.min(first or frame, frame), math.max(last or frame, frame)
  end
  if first == last then fail("Select the frames to shorten first: two or more.") end
  return first, last
end

-- By old frame: how many rows should be gone once the gain that begins there is made.
local function read_leads(json)
  local leads = {}
  for gained, frame, old_frame in json:gmatch('"gained": (%-?%d+), "frame": (%d+), "old_frame": (%d+)') do
    leads[tonumber(old_frame) - math.max(tonumber(gained), 0)] = tonumber(old_frame) - tonumber(frame)
  end
  return leads
end

local function tell_lost_gains(editor, json)
  local pattern = '"gained": (%d+), "first": (%d+), "last": (%d+), "reason": "(.-)", "inputs": "(.-)"'
  for gained, first, last, reason, inputs in json:gmatch(pattern) do
    editor.log(("Found but not kept: %s gained in frames %s to %s; %s. Inputs: %s"):format(
      gained, first, last, reason, inputs))
  end
end

-- Deletes and inserts rows, so that the editor moves its markers along. A row with a marker is never deleted.
-- Returns the frames as they then stand.
local function move_rows(editor, old, leads)
  local rows, wanted = {}, 0
  for frame = 0, #old - 1 do
    wanted = leads[frame] or wanted
    while frame - #rows > wanted do
      editor.insert(#rows)
      rows[#rows + 1] = editor.blank
    end
    if frame - #rows < wanted and not editor.is_marked(frame) then
      editor.delete(#rows)
    else
      rows[#rows + 1] = old[frame + 1]
    end
  end
  return rows
end

local function frames_to_last_input(editor, frames)
  local count = #frames
  while count > 0 and frames[count] == editor.blank do count = count - 1 end
  return count
end

-- Returns the JSON of `frameshave improve`.
local function improve(editor, scratch, before, after, first, last)
  local game = settings.profile and { settings.profile, before, "--rom", settings.rom } or { settings.rom, before }
  local json = run(scratch, { "improve" }, game, settings.search_options, settings.game_options,
    { "--from", math.floor(first), "--to", math.floor(last), "-o", after, "--json" })
  tell_lost_gains(editor, json)
  return json
end

local function verdict(gain)
  if gain <= 0 then return "Nothing shorter was found. The movie is unchanged." end
  return ("The movie is %d %s shorter."):format(gain, gain == 1 and "frame" or "frames")
end

local function shorten_in_editor(editor, scratch)
  local first, last = selected_range(editor.selection())
  local old = editor.frames()
  local played = frames_to_last_input(editor, old)
  if first >= played - 1 then fail("The selection begins at or after the last input.") end

  local inputs = scratch.path("inputs" .. editor.log_extension)
  local before, after = scratch.path("before" .. editor.extension), scratch.path("after" .. editor.extension)
  write_file(inputs, editor.log_header .. table.concat(old, "\n", 1, played) .. "\n")
  run(scratch, { "splice", settings.project, inputs, "--at", 0, "--replace", "rest", "-o", before },
    { "--rom", settings.rom }, settings.game_options)
  local json = improve(editor, scratch, before, after, first, last)

  local new = editor.read(after, function(...) return run(scratch, ...) end)
  local gain = played - frames_to_last_input(editor, new)
  if gain <= 0 then return verdict(gain) end
  local rows = move_rows(editor, old, read_leads(json))
  editor.rows_moved()
  for index = 1, math.max(#rows, #new) do
    local frame = new[index] or editor.blank
    if frame ~= rows[index] then editor.set(index - 1, frame) end
  end
  editor.apply()
  return verdict(gain)
end

-- Does a job like the one above, and returns a sentence for the user.
local function shorten(editor, job)
  local hash = editor.rom_hash()
  if hash and settings.rom_hash ~= "" and hash:lower() ~= settings.rom_hash then
    return "This script was made for another ROM: " .. settings.rom
  end
  local scratch = new_scratch()
  local _, message = pcall(job, editor, scratch)
  scratch.remove()
  return tostring(message)
end

