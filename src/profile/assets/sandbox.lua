-- Builds the globals that a user's file sees. The host counts Lua instructions, so each library function
-- that can loop for long in C is bounded first, or written here in Lua. Nothing may depend on an address, a
-- hash seed or the clock. There is no pcall, coroutine or metatable, so nothing can outlive a limit.
-- The file can change `env` and `string`, so the checks here use only their own copies.
local find, gmatch, format, rep, sub = string.find, string.gmatch, string.format, string.rep, string.sub
local LONGEST_LIST, MOST_PATTERN_STEPS = 1 << 22, 2e8

local function pick(from, names)
  local picked = {}
  for name in gmatch(names, "%S+") do picked[name] = from[name] end
  return picked
end

local env = pick(_G, "assert error ipairs select tonumber type string utf8")
env.math = pick(math, "abs acos asin atan ceil cos deg exp floor fmod huge log max maxinteger min " ..
                      "mininteger modf pi rad sin sqrt tan tointeger type ult")
env.table = pick(table, "concat pack unpack")

for _, name in ipairs { "insert", "remove" } do
  env.table[name] = function(list, ...)
    assert(#list <= LONGEST_LIST, "the list is too long")
    return table[name](list, ...)
  end
end

local function move(list, first, last, ...)
  assert(last + 0.0 - first <= LONGEST_LIST, "the list is too long")
  return table.move(list, first, last, ...)
end
env.table.move = move

-- A merge sort. Lua's own takes pivots from the clock, so it leaves ties in any order.
local function sort(list, before)
  before = before or function(a, b) return a < b end
  local count, width = #list, 1
  while width < count do
    local from = move(list, 1, count, 1, {})
    for first = 1, count, 2 * width do
      local middle, last = first + width, math.min(first + 2 * width - 1, count)
      local left, right = first, middle
      for at = first, last do
        if left >= middle or (right <= last and before(from[right], from[left])) then
          list[at], right = from[right], right + 1
        else
          list[at], left = from[left], left + 1
        end
      end
    end
    width = 2 * width
  end
end
env.table.sort = sort

-- Numbers first, then names, each in order.
function env.pairs(map)
  local keys, at = {}, 0
  for key in pairs(map) do
    assert(type(key) == "number" or type(key) == "string", "pairs takes only numbers and strings as keys")
    keys[#keys + 1] = key
  end
  sort(keys, function(a, b)
    if type(a) == type(b) then return a < b end
    return type(a) == "number"
  end)
  return function()
    repeat at = at + 1 until keys[at] == nil or map[keys[at]] ~= nil
    return keys[at], map[keys[at]]
  end
end

local function text_of(value)
  local kind = type(value)
  return (kind == "table" or kind == "function") and kind or tostring(value)
end
env.tostring = text_of

-- The string table is changed in place, because ("text"):method() reaches it too.
string.dump = nil

function string.format(layout, ...)
  for kind in gmatch(layout, "%%[-+ #%d.]*(.?)") do assert(kind ~= "p", "%p is not available") end
  local values = table.pack(...)
  for at = 1, values.n do
    if type(values[at]) ~= "number" then values[at] = text_of(values[at]) end
  end
  return format(layout, table.unpack(values, 1, values.n))
end

function string.rep(text, count, between)
  return text == "" and (between or "") == "" and "" or rep(text, count, between)
end

local function longest_run(text, class)
  local longest = 0
  for first, after in gmatch(text, "()" .. class .. "+()") do longest = math.max(longest, after - first) end
  return longest
end

-- Where the character class that starts at `at` ends.
local function class_end(pattern, at)
  local first = sub(pattern, at, at)
  if first ~= "[" then return first == "%" and at + 1 or at end
  at = at + (sub(pattern, at + 1, at + 1) == "^" and 2 or 1)
  repeat
    at = at + (sub(pattern, at, at) == "%" and 2 or 1)
  until at > #pattern or sub(pattern, at, at) == "]"
  return at
end

-- An upper bound on backtracking: each repeat can be tried at every length of its longest run in the text.
local function check_pattern(text, pattern, plain)
  text, pattern = text .. "", pattern .. ""
  local steps, at = (#text + 1.0) * (#pattern + 1), 1
  while not plain and at <= #pattern and steps <= MOST_PATTERN_STEPS do
    local last = class_end(pattern, at)
    local class, mark = sub(pattern, at, last), sub(pattern, last + 1, last + 1)
    if class == "%b" or find(class, "^%%%d") then
      steps, last = steps * (#text + 1), last + (class == "%b" and 2 or 0)
    elseif mark == "?" then
      steps = steps * 2
    elseif find(mark, "[*+-]") and class ~= "(" and class ~= ")" then
      steps = steps * (longest_run(text, class) + 1)
    end
    at = last + 1
  end
  assert(steps <= MOST_PATTERN_STEPS, "this pattern could take too long on this text")
end

for _, name in ipairs { "find", "match", "gmatch", "gsub" } do
  local search = string[name]
  string[name] = function(text, pattern, ...)
    local _, plain = ...
    check_pattern(text, pattern, name == "find" and plain)
    return search(text, pattern, ...)
  end
end

-- Lua would read a misspelt name as nil, and the field that it was meant for would vanish.
return setmetatable(env, { __index = function(_, name)
  local withheld = _G[name] or find(" os io require debug coroutine ", " " .. name .. " ", 1, true)
  error(format(withheld and "'%s' is not available in a data file"
                         or "'%s' is not defined; if it is meant as text, put it in quotes", name))
end })
