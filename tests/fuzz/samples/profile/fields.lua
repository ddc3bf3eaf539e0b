local stages = {}
for i, v in pairs { 1, 2 } do stages[i] = { goal = ("x > %d"):format(v), fail = [[y]] } end
return { version = 1, rom = "a.nes", core = "c", core_options = { a = 1.5 }, keys = "Up", --[=[ note ]=]
  vars = { x = "u8[$10]", y = $1F, ["f(n)"] = "t[n]", t = { 1, 2 } }, inputs = { "", { "A", when = "f(1)" } },
  stages = stages, fail = ("a-b"):gsub("[%a-]+", "x") .. "", position = "x", state = { "$01-$18", 3 },
  objective = "last_input", width = 2^4 }
