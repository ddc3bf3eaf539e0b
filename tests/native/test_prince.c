// The Prince of Persia profile and RNG model, against the SDLPoP in FRAMESHAVE_SDLPOP.
#include <stdlib.h>

#include "base/memory.h"
#include "support/support.h"

#define PROFILE SOURCE_DIR "/games/prince-of-persia/route.lua"

enum { TICK_LIMIT = 200 };

enum {
    SEED,
    OBJECTS,
    ROOM,
    KID_POSE,
    KID_X,
    KID_WAY,
    GUARD_POSE,
    GUARD_X,
    GUARD_WAY,
    GUARD_SWORD,
    SIGHT,
    SKILL,
    KID_STRIKE,
    JUST_BLOCKED,
    REFRACTORY,
    HIT_POINTS,
    WATCHES
};

static const char watches[] =
    "-w random_seed -w trobs_count -w drawn_room -w 'u8[Kid]' -w 'u8[Kid+1]' -w 's8[Kid+3]' -w 'u8[Guard]' "
    "-w 'u8[Guard+1]' -w 's8[Guard+3]' -w 'u8[Guard+12]' -w can_guard_see_kid -w guard_skill -w "
    "kid_sword_strike "
    "-w justblocked -w guard_refrac -w 'hitp_curr+guardhp_curr'";

static long long ticks[TICK_LIMIT][WATCHES];

static const char *folder(void) {
    const char *path = getenv("FRAMESHAVE_SDLPOP");
    if (!path) {
        skip();
    }
    return path;
}

// Each letter is ten ticks: L or R to run, S to strike, a dot to wait.
static void write_movie(const char *plan) {
    Buffer text = {0};
    for (size_t tick = 0; tick < 10 * strlen(plan); tick++) {
        const char key = plan[tick / 10];
        buffer_format(&text, "|.|%c%c..%c|\n", key == 'L' ? 'L' : '.', key == 'R' ? 'R' : '.',
                      key == 'S' && tick % 10 == 0 ? 'S' : '.');
    }
    write_text("plan.sol", buffer_text(&text));
    buffer_free(&text);
}

// Fills `ticks`, and returns how many there are.
static size_t play(const char *plan, const char *defines) {
    write_movie(plan);
    assert_int_equal(shell("frameshave play '%s/prince' plan.sol --profile " PROFILE
                           " %s %s --watch-out ticks.csv",
                           folder(), defines, watches)
                         .status,
                     0);
    char *at = strchr((char *)read_bytes("ticks.csv").data, '\n');
    for (size_t tick = 0; tick < 10 * strlen(plan); tick++) {
        at = strchr(strchr(at, ',') + 1, ','); // past the frame and its lag
        for (int watch = 0; watch < WATCHES; watch++) {
            ticks[tick][watch] = strtoll(at + 1, &at, 10);
        }
        ticks[tick][SEED] = (uint32_t)ticks[tick][SEED];
    }
    return 10 * strlen(plan);
}

static long long model(long long seed, const char *events) {
    return json_field(
        shell_json("frameshave rng run prince-of-persia --json --state %lld version=1.0 last_sound=20 %s",
                   seed, events),
        "state");
}

static void a_plain_sdlpop_plays_the_replay(void **state) {
    (void)state;
    const size_t count = play("LLLL..", "--define level=2");
    const Outcome outcome = shell(
        "frameshave convert plan.sol plan.p1r --rom '%s/prince' --profile " PROFILE " --define level=2 && "
        "SDL_VIDEODRIVER=dummy SDL_AUDIODRIVER=dummy timeout 60 '%s/prince' validate \"$PWD/plan.p1r\"",
        folder(), folder());
    assert_contains(outcome.out, format_text("ended in level 2, room %lld.", ticks[count - 1][ROOM]));
    assert_contains(outcome.out, "matches replay length. (60 ticks)");
}

static void the_start_up_draws_as_the_model_does(void **state) {
    (void)state;
    write_text("seeded.lua",
               "return { extends = '" PROFILE "', program = { arguments = { 'record', 1, 'seed=777' } } }");
    const json_t *game =
        shell_json("frameshave play '%s/prince' --profile seeded.lua --frames 0 --json -w copyprot_plac "
                   "-w 'u16[cplevel_entr + 26]'",
                   folder());
    const json_t *expected =
        shell_json("frameshave rng event prince-of-persia start-up 777 version=1.0 --json");
    const json_t *values = json_object_get(game, "watch");
    assert_int_equal(json_integer_value(json_array_get(values, 0)), json_field(expected, "slot"));
    assert_true(
        json_equal(json_array_get(values, 1), json_array_get(json_object_get(expected, "entries"), 13)));
}

// From power-on, through the start-up, to each tick in the first room. Level 13's has the falling ceiling.
static void rooms_draw_as_the_model_does(void **state) {
    (void)state;
    static const struct {
        int level;
        const char *room;
    } rooms[] = {{2, "torches=2"}, {13, "ceiling=1"}};
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        write_text("seeded.lua",
                   format_text("return { extends = '" PROFILE
                               "', program = { arguments = { 'record', %d, 'seed=777' },"
                               " start = { 'curr_tick = 1', 'last_loose_sound = 20', 'hitp_curr = 10' } } }",
                               rooms[i].level));
        const size_t count = play("...", "--profile seeded.lua");
        for (size_t tick = 0; tick < count; tick++) {
            assert_int_equal(ticks[tick][SEED],
                             model(777, format_text("start-up room %s frames=%zu", rooms[i].room, tick + 1)));
        }
    }
}

static void a_guard_draws_as_the_model_does(void **state) {
    (void)state;
    const size_t count = play("LLLLL..SS.SS.S.SS..S", "--define level=2 --define hp=10 --define seed=9");
    int compared = 0;
    int drawing = 0;
    for (size_t tick = 1; tick < count; tick++) {
        const long long *before = ticks[tick - 1];
        const long long *now = ticks[tick];
        // A hit or a parry changes the poses after the guard has decided.
        if (before[GUARD_SWORD] != 2 || before[GUARD_POSE] < 150 || before[GUARD_POSE] > 174 ||
            before[GUARD_POSE] == 166 || now[SIGHT] != 2 || now[HIT_POINTS] != before[HIT_POINTS] ||
            now[KID_POSE] == 161 || now[KID_POSE] == 167 || now[KID_POSE] < 150) {
            continue;
        }
        long long distance = (now[KID_X] - before[GUARD_X]) * (before[GUARD_WAY] < 0 ? -1 : 1);
        distance += distance >= 0 && now[KID_WAY] != before[GUARD_WAY] ? 13 : 0;
        const long long lit =
            json_field(shell_json("frameshave rng step prince-of-persia %lld --count %lld --json",
                                  before[SEED], now[OBJECTS]),
                       "state");
        const long long seed = model(
            lit, format_text("skill=%lld kid_strike=%lld just_blocked=%lld refractory=%lld guard-frame "
                             "distance=%lld kid_frame=%lld guard_frame=%lld",
                             now[SKILL], now[KID_STRIKE], MAX(before[JUST_BLOCKED] - 1, 0),
                             MAX(before[REFRACTORY] - 1, 0), distance, now[KID_POSE], before[GUARD_POSE]));
        assert_int_equal(now[SEED], seed);
        compared++;
        drawing += seed != lit;
    }
    assert_true(compared > 100 && drawing > 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_sdlpop_plays_the_replay),
        cmocka_unit_test(the_start_up_draws_as_the_model_does),
        cmocka_unit_test(a_guard_draws_as_the_model_does),
        cmocka_unit_test(rooms_draw_as_the_model_does),
    };
    return RUN_TESTS(tests);
}
