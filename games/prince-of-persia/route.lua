-- Routes one level of Prince of Persia on an unmodified SDLPoP. docs/prince-route.md walks through it.
--
--   frameshave search route.lua --rom SDLPoP/prince --define level=4 -o level4.p1r
--
-- It reads fields by their offsets, so that it also works on a build with no debug information.

local level = define("level", 1)
assert(level >= 1 and level <= 14, "--define level: give 1 to 14")

local start = {
  "random_seed = " .. define("seed", 0),
  "last_loose_sound = " .. define("loose_sound", 20),
}
local hp = define("hp", 3)
for _, name in ipairs { "hitp_curr", "hitp_max", "hitp_beg_lev" } do
  start[#start + 1] = name .. " = " .. hp
end

-- In tick 0 SDLPoP's recorder draws a random number, and takes its savestate halfway through. Either would change
-- the run. So the savestate is taken here, and the recorder begins at tick 1; the .p1r leaves out the blank tick.
start[#start + 1] = "savestate_to_buffer()"
start[#start + 1] = "curr_tick = 1"

-- A replay also holds the seed as it is when tick 0 reads the keys, so that part of the tick is played again.
local save = {
  "num_replay_ticks = curr_tick", "savestate_offset = 0", "quick_process(process_load_from_buffer)",
  "load_room_links()", "do_mobs()", "process_trobs()", "saved_random_seed = random_seed",
  "curr_tick = num_replay_ticks", "save_recorded_replay(FILE)",
}

local function key(scancode) return ("u8[key_states + %d] = 1"):format(scancode) end

-- In most of his poses the prince heeds no key, so each input is tried only where it can do something.
local inputs = {
  { "", when = "pose > 14 or pose == 0 or pose == 7 or pose == 11" },  -- a run stops only in those two
  { "Up", when = "standing or hanging or fighting" },
  { "Down", when = "standing or crouching or fighting" },
  { "Shift", when = "standing or hanging or crouching or fighting or falling" },
  { "Restart", when = "checkpoint and current_level == 3 and room == 2" },
}
for way, facing in pairs { Left = "direction < 0", Right = "direction == 0" } do
  local function add(keys, always, ahead)
    inputs[#inputs + 1] = { way .. keys, when = ("%s or (%s and (%s))"):format(always, facing, ahead) }
  end
  add("", "standing or running or fighting", "pose <= 3 or pose == 48 or (pose >= 67 and pose <= 69)")
  add("+Up", "false", "standing or (pose >= 1 and pose <= 14)")
  add("+Down", "false", "running or crouching")
  add("+Shift", "standing", "false")
end

return {
  program = {
    arguments = { "record", level, "mute" },
    fps       = 12,
    frame     = "play_frame",
    stop      = { "load_lev_spr", "stop_recording" },  -- the next level, and the end of the game
    buttons   = {
      Right = key(79), Left = key(80), Down = key(81), Up = key(82), Shift = key(225),
      Restart = "last_key_scancode = $4004",  -- Ctrl+A
    },
    -- There is no sound. A feather fall ends with its music, so that music is said to play for all 225 ticks.
    replace   = { SDL_OpenAudio = -1, SDL_AddTimer = 1, check_sound_playing = "is_feather_fall" },
    skip      = {
      "do_simple_wait", "update_screen", "add_replay_move", "draw_tables", "draw_moving", "redraw_room",
      "draw_rect", "copy_screen_rect", "flip_screen", "set_bg_attr", "display_text_bottom", "erase_bottom_text",
      "method_6_blit_img_to_scr", "set_chtab_palette", "gen_palace_wall_colors", "free_peels",
    },
    start     = start,
    save      = save,
  },

  vars = {
    pose = "u8[Kid]", x = "u8[Kid + 1]", y = "u8[Kid + 2]", direction = "s8[Kid + 3]", action = "u8[Kid + 6]",
    room = "u8[Kid + 9]", alive = "s8[Kid + 13] < 0",
    standing  = "pose == 15 or (pose >= 50 and pose <= 52)",
    running   = "pose >= 4 and pose <= 14",
    hanging   = "pose >= 87 and pose <= 99",
    crouching = "pose == 109",
    falling   = "action >= 3 and action <= 5",
    fighting  = "u8[Kid + 12] == 2 and action < 2",
    animation = "u16[Kid + 14]",
    milestones = "(leveldoor_open ~= 0) + 2 * (have_sword ~= 0) + 4 * (is_feather_fall ~= 0)",
    guard_hp  = "u8[Guard + 9] == room and u8[Guard + 3] ~= $56 and guardhp_curr",
    -- The game lists the tiles that are moving. This is a number for the gates among them, and whether they rise.
    ["moving_tile(i)"] = "(u8[trobs + 3 * i + 1] - 1) * 30 + u8[trobs + 3 * i]",
    ["motion(i)"]      = "u8[trobs + 3 * i + 2]",
    -- A number for the tiles of his room and its ceiling, which changes when a loose one has fallen.
    ["tiles(r, first, words)"] = "sum(i = 0, words - 1, s32[level + (r - 1) * 30 + first + 4 * i] % 8191 * (i + 1))",
    floors = "tiles(room, 0, 8) + tiles(u8[level + 1952 + 4 * (room - 1) + 2], 20, 3)",
    shaking_floors = [[count(i = 0, trobs_count - 1,
                             u8[level + moving_tile(i)] & 31 == 11 and u8[level + 720 + moving_tile(i)] < 128)]],
    open_gates = [[sum(i = 0, trobs_count - 1, (moving_tile(i) + 1) * (moving_tile(i) + 1234) * if(motion(i), 3, 1),
                       u8[level + moving_tile(i)] & 31 == 4 and motion(i) <= 2)]],
  },
  inputs   = define("all_keys", false) and { "[Left|Right] + [Up|Down] + [Shift]" } or inputs,
  goal     = level == 14 and "drawn_room == 5" or "next_level > " .. level,
  fail     = "not alive or hitp_curr == 0",
  position = { "x", "y", "room + 32 * milestones", "open_gates", "guard_hp" },
  pose     = "2 * animation + (direction < 0) + $20000 * (floors + shaking_floors)",
  state    = {
    "Kid", "Guard", "level", "mobs", "mobs_count", "trobs", "trobs_count", "drawn_room", "leveldoor_open",
    "hitp_curr", "guardhp_curr", "have_sword", "grab_timer", "is_feather_fall", "united_with_shadow", "checkpoint",
    "guard_refrac", "justblocked", "kid_sword_strike", "offguard", "is_guard_notice", "need_level1_music",
    "ctrl1_forward", "ctrl1_backward", "ctrl1_up", "ctrl1_down", "ctrl1_shift2",
  },
}
