-- Prince of Persia (DOS), versions 1.0 and 1.4: its generator, and all that draws from it.
-- docs/prince-of-persia.md gives the sources, and says which figures are unverified.

---------------------------------------------------------------------------------------------------- Tables

-- A guard acts when his figure is above a draw of 0..255. By version, check and skill.
local checks = { "strike", "restrike", "block", "impblock", "advance" }
local STRIKE, RESTRIKE, BLOCK, IMPBLOCK, ADVANCE = 0, 1, 2, 3, 4
local block_odds = { 0, 150, 150, 200, 200, 255, 200, 250, 0, 255, 255, 255 }
local advance_odds = { 255, 200, 200, 200, 255, 255, 200, 0, 0, 255, 100, 100 }
local odds = {
  { { 61, 100, 61, 61, 61, 40, 100, 220, 0, 48, 32, 48 },
    { 0, 0, 0, 5, 5, 175, 16, 8, 0, 255, 255, 150 },
    block_odds,
    { 0, 61, 61, 100, 100, 145, 100, 250, 0, 145, 255, 175 },
    advance_odds },
  { { 75, 100, 75, 75, 75, 50, 100, 220, 0, 60, 40, 60 },
    { 0, 0, 0, 5, 5, 175, 20, 10, 0, 255, 255, 150 },
    block_odds,
    { 0, 75, 75, 100, 100, 145, 100, 250, 0, 145, 255, 175 },
    advance_odds },
}
local refractory_frames = {
  { 16, 16, 16, 16, 8, 8, 8, 8, 0, 8, 0, 0 },
  { 20, 20, 20, 20, 10, 10, 10, 10, 0, 10, 0, 0 },
}
local extra_hit_points = { 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0 }

-- Levels 0 to 13: each guard's skill by his room. The demo's guard, the skeleton and the shadow have no room.
local base_hit_points = { 4, 3, 3, 3, 3, 4, 5, 4, 4, 5, 5, 5, 4, 6 }
local guards = {
  { anywhere = 11 },
  { [3] = 0, [21] = 0 },
  { [4] = 1, [7] = 2, [11] = 1, [15] = 1, [24] = 3 },
  { anywhere = 2 },
  { [2] = 4, [18] = 3, [22] = 3, [24] = 4 },
  { [8] = 3, [9] = 3, [12] = 4, [16] = 4 },
  { [6] = 5 },
  { [2] = 1, [10] = 3, [22] = 2 },
  { [5] = 7, [12] = 2, [22] = 3, [24] = 3 },
  { [2] = 3, [13] = 1, [17] = 3, [20] = 1 },
  { [2] = 3, [5] = 4, [7] = 3, [8] = 4, [14] = 3 },
  { [15] = 4, [16] = 3, [22] = 4 },
  { anywhere = 3 },
  { [1] = 9 },
}

-- Copy protection: the letters by version, the places of the 14 potions, and 1.0's manual by entry.
local letters = { "AABBCCDDEFFGHHIIJJKLLMMNOOPPRRSSTTUUVYWY", "WOESPBYSKJTBCFESKMMTPYKCGSULJCDILTTAMCSG" }
local potion_rooms = { 3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4 }
local potion_tiles = { 1, 5, 7, 9, 11, 21, 1, 3, 7, 11, 17, 21, 25, 27 }
local pages = { 5, 3, 7, 3, 3, 4, 1, 5, 12, 5, 11, 10, 1, 2, 8, 8, 2, 4, 6, 1,
                4, 7, 3, 2, 1, 7, 10, 1, 4, 3, 4, 1, 4, 1, 8, 1, 1, 10, 3, 3 }
local lines = { 2, 1, 5, 4, 3, 5, 1, 3, 7, 2, 2, 4, 6, 6, 2, 6, 3, 1, 2, 3,
                2, 2, 3, 10, 5, 6, 5, 6, 3, 5, 7, 2, 2, 4, 5, 7, 2, 6, 5, 5 }
local words = { 9, 1, 6, 4, 5, 3, 6, 3, 4, 4, 3, 2, 12, 5, 13, 1, 9, 2, 2, 4,
                9, 4, 11, 8, 5, 4, 1, 6, 2, 4, 6, 8, 4, 2, 7, 11, 5, 4, 1, 2 }

-- Draws in each frame of a cutscene, as measured on 1.4. Fades vary with the machine.
local cutscenes = { "1-2", "3-4", "5-6", "7-8", "8-9", "11-12" }
local short_scene = "333333333532323232323232323232323233333333333"
local cutscene_draws = {
  short_scene, short_scene, short_scene,
  "33333333332323232323232323232323232323232323232323232323232323232323233333333333",
  "3333333333323233232323232323232323232323232323232323232323232323232323232323232323333333333",
  "133333333532323232323232323232323233333333333",
}

-- The animation frames on which a loose tile makes a sound. A ceiling tile's come after its delay.
local function frame_bits(...)
  local bits = 0
  for _, frame in ipairs({ ... }) do bits = bits | 1 << frame end
  return bits
end
local STEPPED_ON, SHAKEN, CEILING = frame_bits(1, 2, 4, 7), frame_bits(1, 2, 3, 4), frame_bits(1, 2, 3, 5, 8)

local skills = {}
for level, rooms in ipairs(guards) do
  skills[level] = {}
  for room = 0, 24 do skills[level][room + 1] = rooms[room] or rooms.anywhere or -1 end
end

----------------------------------------------------------------------------------------------------- Rules

local function block(...) return { steps = { ... } } end
local function only(condition, ...) return { when = condition, steps = { ... } } end
local function set(name, value) return { set = name, to = value } end
local next_frame = set("frame", "frame + 1")
local frames = { max = 43140 }
local flag = { max = 1, default = 0 }

local copy_protection = block(
  { draw = 13, into = "slot", by = "right potion" },
  { deal = 14, from = letters, at = "version", into = "entries", by = "potion letter" },
  { each = "entry", from = "entries", steps = {
    { get = "letter", from = letters, at = { "version", "entry" } },
    { add = "letter", into = "letters" },
  } },
  { get = "entry", from = "entries", at = "slot" },
  { get = "letter", from = letters, at = { "version", "entry" } },
  { get = "room", from = potion_rooms, at = "slot" },
  { get = "tile", from = potion_tiles, at = "slot" },
  only("version == 0",
    { get = "page", from = pages, at = "entry" },
    { get = "line", from = lines, at = "entry" },
    { get = "word", from = words, at = "entry" }))
local protection_results = { "slot", "entry", { name = "letter", as = "text" }, { name = "letters", as = "text" },
                             "entries", "room", "tile", "page", "line", "word" }

local loose_sound = block(
  { draw = 2, into = "sound", avoid = "last_sound - 20", by = "loose tile" },
  set("sound", "sound + 20"),
  { draw = 2, by = "loose tile, unused" },
  { set = "last_sound", to = "sound", when = "digital" })

local sword_appears = block({ draw = 255, into = "roll", by = "sword" }, set("timer", "roll & 0x1F"))
local function sword_frame(...)
  return block(
    set("timer", "timer - 1 & 0xFF"),
    only("timer == 0", { draw = 255, into = "roll", by = "sword" }, set("timer", "(roll & 0x3F) + 40"), ...))
end
local ceiling_tile = block({ draw = 255, into = "roll", by = "ceiling" }, set("delay", "roll & 0x0F"))

-- The animated tiles, in order of activation: `kinds`, and in `timers` a sword's counter or the frames on which
-- a loose tile has still to sound.
local objects = { "torch", "potion", "sword" }
local TORCH, POTION, SWORD, LOOSE = 0, 1, 2, 3
local function is(kind) return "kind == " .. kind end
local function animate(kind, timer) return block({ add = kind, into = "kinds" }, { add = timer, into = "timers" }) end

local function count_down(name) return set(name, "max(" .. name .. " - 1, 0)") end
local room_frame = block(
  next_frame,
  { each = "kind", from = "kinds", counter = "i", steps = {
    { draw = 255, by = "torch", when = is(TORCH) },
    only("kind ~= " .. TORCH,
      { get = "timer", from = "timers", at = "i" },
      only(is(SWORD), sword_frame()),
      only(is(LOOSE), set("timer", "timer >> 1"), only("timer & 1", loose_sound)),
      { set = "timers", at = "i", to = "timer" }),
  } },
  count_down("kid_strike"), count_down("just_blocked"), count_down("refractory"))

-- Torches and swords stop when they leave the screen. Loose tiles go on.
local leave_room = block(
  { each = "kind", from = "kinds", counter = "i", steps = {
    only(is(LOOSE), { get = "timer", from = "timers", at = "i" }, { add = "timer", into = "shaking" }),
  } },
  { clear = "kinds" }, { clear = "timers" },
  { each = "timer", from = "shaking", steps = { animate(LOOSE, "timer") } })

local function guard_check(check)
  return block(
    { get = "threshold", from = odds, at = { "version", check, "skill" } },
    { draw = 255, into = "roll", by = "guard: " .. (checks[(tonumber(check) or -1) + 1] or "check") },
    set("acts", "threshold > roll"))
end

local actions = { "advance", "block", "strike" }
local function guard_tries(check, action, tally)
  return block(guard_check(check), set(tally, tally .. " + acts"), { add = action, into = "actions", when = "acts" })
end
local no_actions = block({ clear = "actions" }, set("advances", 0), set("blocks", 0), set("strikes", 0))
local guard_decides = block(
  only("distance >= 29 and distance <= 34 and (skill == 0 or kid_strike == 0)", guard_tries(ADVANCE, 0, "advances")),
  only("distance >= 12 and distance <= 28",
    only("kid_frame == 152 or kid_frame == 153 or kid_frame == 162",
      only("just_blocked", guard_tries(IMPBLOCK, 1, "blocks")),
      only("not just_blocked", guard_tries(BLOCK, 1, "blocks"))),
    only("refractory == 0 and kid_frame ~= 169 and kid_frame ~= 151",
      set("parrying", "guard_frame == 161 or guard_frame == 150"),
      only("parrying", guard_tries(RESTRIKE, 2, "strikes")),
      only("not parrying", guard_tries(STRIKE, 2, "strikes")))))
local stance = { max = 255, default = 158 } -- any frame that neither strikes nor parries
local distance = { min = -255, max = 255 }
local fight_results = { { name = "actions", names = actions }, "advances", "blocks", "strikes" }

local cutscene_torches = { times = 2, steps = { { draw = 255, by = "cutscene torch" } } }
local cutscene_frame = only("length < 0 or entries < length",
  next_frame,
  set("entries", "entries + 1"),
  only("n == 2 or n == 3", cutscene_torches, { draw = 5, by = "star", when = "n == 3" }),
  { times = "n", when = "n ~= 2 and n ~= 3", steps = { { draw = 255, by = "cutscene" } } })

local events = {
  ["start-up"] = {
    help = "the first draw after power-on, then the copy protection",
    steps = { { draw = 1, by = "start-up" }, copy_protection },
    results = protection_results,
  },
  ["copy-protection"] = {
    help = "the potions' letters are shuffled, as on each return to the title",
    steps = { copy_protection },
    results = protection_results,
  },
  room = {
    help = "a frame that enters a room, then `frames` frames there; `objects` lists them by tile position",
    keys = { objects = { choices = objects, list = true }, torches = { max = 33, default = 0 },
             potions = { max = 30, default = 0 }, sword = flag, ceiling = flag,
             frames = { max = frames.max, default = 0 } },
    steps = {
      room_frame,
      leave_room,
      { times = "torches", steps = { { add = TORCH, into = "objects" } } },
      { times = "potions", steps = { { add = POTION, into = "objects" } } },
      { add = SWORD, into = "objects", when = "sword" },
      { each = "kind", from = "objects", steps = {
        only(is(TORCH), { draw = 8, into = "flame", by = "torch" }, { add = "flame", into = "flames" }, animate(TORCH, 0)),
        only(is(POTION), { draw = 6, into = "roll", by = "potion" }, { add = "roll + 1", into = "phases" }),
        only(is(SWORD), sword_appears, animate(SWORD, "timer")),
      } },
      { times = 6, when = "ceiling", steps = {
        ceiling_tile, { add = "delay", into = "delays" }, animate(LOOSE, CEILING .. " << delay"),
      } },
      { times = "frames", steps = { room_frame } },
    },
    results = { "flames", "phases", "delays" },
  },
  wait = {
    help = "frames in the same room",
    keys = { frames = frames },
    steps = { { times = "frames", steps = { room_frame } } },
  },
  ["step-on-tile"] = {
    help = "a loose tile is stepped on; it sounds in the frames that follow",
    steps = { animate(LOOSE, STEPPED_ON) },
  },
  ["shake-tiles"] = {
    help = "a landing shakes the loose tiles of its row (never on level 13)",
    keys = { tiles = { max = 10, default = 1 } },
    steps = { { times = "tiles", steps = { animate(LOOSE, SHAKEN) } } },
  },
  ["meet-guard"] = {
    help = "takes the skill of a level's guard; no draws",
    keys = { level = { max = 13 }, room = { max = 24, default = 0 } },
    steps = {
      { get = "skill", from = skills, at = { "level", "room" } },
      { fail = "no guard starts in that room; give the room in which the level places him", when = "skill < 0" },
      { get = "hit_points", from = base_hit_points, at = "level" },
      { get = "extra", from = extra_hit_points, at = "skill" },
      set("hit_points", "hit_points + extra"),
    },
    results = { "skill", "hit_points" },
  },
  fight = {
    help = "whole frames of a fight in one stance: the room's tiles, the counters, then the guard",
    keys = { frames = { max = frames.max, default = 1 }, distance = distance, kid_frame = stance, guard_frame = stance },
    steps = { no_actions, { times = "frames", steps = { room_frame, guard_decides } } },
    results = fight_results,
  },
  ["prince-attacks"] = { help = "sets kid_strike; no draws", steps = { set("kid_strike", 15) } },
  ["prince-parries"] = { help = "sets just_blocked; no draws", steps = { set("just_blocked", 4) } },
  ["prince-sheathes"] = { help = "sets refractory; no draws", steps = { set("refractory", 9) } },
  ["guard-hurt"] = {
    help = "sets refractory by the guard's skill; no draws",
    steps = { { get = "refractory", from = refractory_frames, at = { "version", "skill" } } },
    results = { "refractory" },
  },
  cutscene = {
    help = "a cutscene, or your own `counts` of draws a frame; `frames` cuts it short",
    keys = { cutscene = { choices = cutscenes, default = -1 }, counts = { max = 255, list = true },
             frames = { max = frames.max, default = -1, into = "length" } },
    steps = {
      { clear = "kinds" }, { clear = "timers" },
      set("entries", 0),
      set("own", 0),
      { each = "n", from = "counts", steps = { set("own", 1), cutscene_frame } },
      only("not own",
        { fail = "it needs cutscene=" .. table.concat(cutscenes, "|") .. ", or counts=3,2,...", when = "cutscene < 0" },
        { each = "digit", from = cutscene_draws, at = "cutscene", steps = { set("n", "digit - 48"), cutscene_frame } }),
    },
    results = { "entries" },
  },
  stars = {
    help = "the scripted frames of a cutscene: two torches, and a star while the countdown is odd",
    keys = { frames = frames },
    steps = {
      { clear = "stars" },
      { times = "frames", counter = "i", steps = {
        next_frame,
        cutscene_torches,
        only("frames - i & 1", { draw = 5, into = "star", by = "star" }, { add = "star", into = "stars" }),
      } },
    },
    results = { "stars" },
  },

  -- One consumer alone, with nothing else drawing.
  guard = {
    help = "one of a guard's checks",
    keys = { check = { choices = checks } },
    steps = { guard_check("check") },
    results = { "threshold", "roll", { name = "acts", as = "truth" } },
  },
  ["guard-frame"] = {
    help = "the guard's part of one fighting frame, with the counters as they are at his decision",
    keys = { distance = distance, kid_frame = stance, guard_frame = stance },
    steps = { no_actions, guard_decides },
    results = fight_results,
  },
  ["loose-tile"] = {
    help = "loose-tile sounds in a row",
    keys = { shakes = { max = frames.max, default = 1 } },
    steps = {
      { clear = "sounds" },
      { times = "shakes", steps = { loose_sound, { add = "sound", into = "sounds" } } },
      set("last_after", "last_sound"),
    },
    results = { "sounds", "last_after" },
  },
  torch = {
    help = "one torch: its flame on entry and after each frame",
    keys = { frames = { max = frames.max, default = 0 } },
    steps = {
      { draw = 8, into = "flame", by = "torch" },
      { add = "flame", into = "values" },
      { times = "frames", steps = {
        next_frame,
        { draw = 255, into = "roll", by = "torch" },
        set("flame", "if(roll < 9 and roll ~= flame, roll, (flame + 1) % 9)"),
        { add = "flame", into = "values" },
      } },
    },
    results = { "values", "flame" },
  },
  potion = {
    help = "one potion: its bubble phase",
    steps = { { draw = 6, into = "roll", by = "potion" }, set("phase", "roll + 1"), { add = "phase", into = "values" } },
    results = { "values", "phase" },
  },
  sword = {
    help = "the sword on the floor: the frames on which it twinkles",
    keys = { frames = { max = frames.max, default = 0 } },
    steps = {
      { clear = "values" },
      set("twinkles", 0),
      sword_appears,
      { times = "frames", counter = "i", steps = {
        next_frame,
        sword_frame({ add = "i + 1", into = "values" }, set("twinkles", "twinkles + 1")),
      } },
    },
    results = { "values", "twinkles" },
  },
  ceiling = {
    help = "level 13's ceiling: the six tiles' delays",
    steps = { { times = 6, steps = { ceiling_tile, { add = "delay", into = "values" } } } },
    results = { "values" },
  },
}

return {
  format = 1,
  generator = { kind = "lcg", bits = 32, multiplier = 0x343FD, increment = 0x269EC3, output = { shift = 16 } },
  settings = {
    version = { choices = { "1.0", "1.4" } }, -- no default: the guards and the letters differ
    digital = { max = 1, default = 1 },
    last_sound = { max = 255, default = 0 },
    skill = { max = 11 },
    kid_strike = { max = 255, default = 0 },
    just_blocked = { max = 255, default = 0 },
    refractory = { max = 255, default = 0 },
  },
  memory = { "kinds", "timers" },
  events = events,
}
