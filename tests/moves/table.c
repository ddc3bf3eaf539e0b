#include "moves/table.h"

#include <math.h>

#include "base/memory.h"
#include "base/shipped.h"

enum { STATUS = 0x300, BALL_Y = 0x330, BALL_X = 0x370, POWER = 0x3A0, ANGLE = 0x3C0, MAP = 0x600 };
enum { MAP_COLUMNS = 26, MAP_ROWS = 19, BALLS = 8 };

void write_lunar_profile(const char *path, const char *edits) {
    assert_int_equal(
        shell("frameshave demo --files . && { echo 'version 3'; yes '|0|........|||' | head -n %d; } "
              ">start.fm2",
              START_FRAMES)
            .status,
        0);
    write_text(path, format_text("local p = (function() %s end)()\n"
                                 "local m = p.moves\n"
                                 "local aim, force = m.parameters[1], m.parameters[2]\n"
                                 "p.rom, p.start, p.width = 'pool.nes', 'start.fm2', 1\n"
                                 "%s\nreturn p\n",
                                 (const char *)shipped_find("lunar-ball/lunar-ball.lua")->start, edits));
}

void table_open(Table *table, const char *edits, SearchOptions options) {
    Error error;
    options.threads = MAX(options.threads, 1);
    options.memory = options.memory ? options.memory : SEARCH_DEFAULT_MEMORY;
    write_lunar_profile("table.lua", edits);
    table->profile = profile_load("table.lua", NULL, &error);
    assert_ok(table->profile, error);
    table->game = game_open(&(GameRequest){.rom = "pool.nes", .movie = "start.fm2"}, &error);
    assert_ok(table->game, error);
    assert_ok(workspace_open(&table->workspace, table->game, &options, &error), error);
    options.pool = &table->workspace.pool;
    assert_ok(task_open(&table->task, table->profile, &table->workspace, &error), error);
    assert_ok(player_open(&table->player, &table->task, &options, &error), error);
}

void table_close(Table *table) {
    player_close(&table->player);
    task_close(&table->task);
    workspace_close(&table->workspace);
    profile_free(table->profile);
}

static int byte_at(const Machine *machine, int address) {
    return machine_read(machine, 0, (uint32_t)address);
}

static void press(Machine *machine, Input input, PlainShot *shot) {
    machine_step(machine, &input, 1);
    shot->frames++;
    shot->blundered |= (byte_at(machine, STATUS) & 3) == 3;
}

static bool is_controllable(Machine *machine, uint8_t *saved) {
    const Input tries[] = {0, PAD_RIGHT, PAD_LEFT};
    int angles[COUNT_OF(tries)];
    batch_get(&machine->batch, 0, saved);
    for (size_t i = 0; i < COUNT_OF(tries); i++) {
        machine_step(machine, &tries[i], 1);
        angles[i] = byte_at(machine, ANGLE);
        batch_fill(&machine->batch, saved);
    }
    const int now = byte_at(machine, ANGLE);
    return angles[0] == now && angles[1] != now && angles[2] != now && angles[1] != angles[2];
}

static bool is_live(const Machine *machine, int ball) {
    const int status = byte_at(machine, STATUS + ball) & 3;
    return status == 1 || status == 2;
}

static bool is_pocket(const Machine *machine, int column, int row) {
    bool by_felt = false;
    for (int y = MAX(row - 1, 0); y <= MIN(row + 1, MAP_ROWS - 1); y++) {
        for (int x = MAX(column - 1, 0); x <= MIN(column + 1, MAP_COLUMNS - 1); x++) {
            by_felt |= byte_at(machine, MAP + y * MAP_COLUMNS + x) == 0;
        }
    }
    return by_felt && byte_at(machine, MAP + row * MAP_COLUMNS + column) & 0x10;
}

static int distance_to_pocket(const Machine *machine, int ball) {
    double nearest = INFINITY;
    for (int row = 0; row < MAP_ROWS; row++) {
        for (int column = 0; column < MAP_COLUMNS; column++) {
            if (is_pocket(machine, column, row)) {
                nearest = fmin(nearest, hypot(byte_at(machine, BALL_X + ball) - (28 + 8 * column),
                                              byte_at(machine, BALL_Y + ball) - (68 + 8 * row)));
            }
        }
    }
    return (int)nearest;
}

// Returns how many balls are left.
static int survey(const Machine *machine, int32_t *prospects) {
    int count = 0;
    int distances = 0;
    for (int ball = 1; ball < BALLS; ball++) {
        count += is_live(machine, ball);
        distances += is_live(machine, ball) ? distance_to_pocket(machine, ball) : 0;
    }
    *prospects = 1000 * 64 / (64 + distances / MAX(count, 1));
    return count;
}

PlainShot play_plainly(Machine *machine, const uint8_t *start, int angle, int power) {
    PlainShot shot = {0};
    batch_fill(&machine->batch, start);
    const int balls = survey(machine, &shot.prospects);
    const int up = (angle - byte_at(machine, ANGLE)) & 255;
    const int steps = MIN(up, 256 - up);
    for (int frame = 0; frame < MIN(2 * steps - 1, 15 + steps); frame++) {
        press(machine, steps <= 16 && frame % 2 ? 0 : up <= 128 ? PAD_RIGHT : PAD_LEFT, &shot);
    }
    assert_int_equal(byte_at(machine, ANGLE), angle);
    while (byte_at(machine, POWER) != power) {
        press(machine, 0, &shot);
    }
    press(machine, PAD_B, &shot);
    uint8_t *saved = test_malloc(machine->batch.size);
    while (!shot.blundered && !is_controllable(machine, saved)) {
        press(machine, 0, &shot);
    }
    test_free(saved);
    shot.pocketed = balls - survey(machine, &shot.prospects);
    return shot;
}

json_t *search(const char *name, const char *edits, const char *options) {
    write_lunar_profile(format_text("%s.lua", name), edits);
    return shell_json("frameshave search %s.lua -o %s.fm2 --json %s", name, name, options);
}

void assert_same_inputs(const char *first, const char *second) {
    assert_says(0, "", "grep '^|' %s.fm2 >first && grep '^|' %s.fm2 >second && cmp first second", first,
                second);
}

int64_t watch(const char *movie, const char *expression) {
    const json_t *played =
        shell_json("frameshave play pool.nes %s.fm2 --json --watch '%s'", movie, expression);
    return json_integer_value(json_array_get(json_object_get(played, "watch"), 0));
}
