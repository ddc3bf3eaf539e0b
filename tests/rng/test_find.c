// A search must give exactly the inputs for which a plain run of the scenario meets the conditions.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/expect.h"
#include "workbench/rng/scenario_run.h"

#define FIND "frameshave rng find prince-of-persia "

enum { RESULTS_LIMIT = 1 << 16 };

typedef struct {
    uint64_t at[RESULTS_LIMIT][2];
    size_t count;
} Results;

static bool keep(void *context, const uint64_t *inputs, size_t count) {
    Results *results = context;
    assert_true(results->count < RESULTS_LIMIT);
    results->at[results->count][0] = inputs[0];
    results->at[results->count++][1] = inputs[count - 1];
    return true;
}

static Scenario load(const char *game, const char *fields, const char *events) {
    Scenario scenario = {0};
    Error error;
    write_text("scenario.lua",
               format_text("return { game = '%s', %s events = { %s } }", game, fields, events));
    assert_ok(scenario_load(&scenario, "scenario.lua", &error), error);
    return scenario;
}

static void search(const Scenario *scenario, FindOptions options, Results *results) {
    ScenarioRun run = {0};
    FindResults findings = {.visit = keep, .context = results};
    Error error;
    results->count = 0;
    assert_ok(scenario_run_prepare_search(&run, scenario, &error) &&
                  scenario_run_find(&run, &options, &findings, &error),
              error);
    assert_int_equal(findings.found, results->count);
    scenario_run_free(&run);
}

static bool is_granted(const Scenario *scenario, const char *const *waits) {
    ScenarioRun run = {0};
    Error error;
    const bool played = scenario_run_play(&run, scenario, waits, &error);
    assert_ok(played || strstr(error.text, "stuck"), error);
    const bool granted = played && scenario_run_is_met(&run);
    scenario_run_free(&run);
    return granted;
}

// Plays the first states one by one, and compares the engines on many more.
static void check_states(const char *game, uint64_t first, const char *fields, const char *events) {
    enum { PLAYED = 1200, SEARCHED = 40003 };
    static Results wanted;
    static Results got;
    Scenario scenario = load(game, fields, events);
    search(&scenario, (FindOptions){first, first + SEARCHED - 1, 1, FIND_SCALAR}, &wanted);
    assert_in_range(wanted.count, 1, SEARCHED - 1);
    for (FindEngine engine = FIND_FASTEST; engine < FIND_SCALAR; engine++) {
        search(&scenario, (FindOptions){first, first + SEARCHED - 1, 2 + engine, engine}, &got);
        assert_int_equal(got.count, wanted.count);
        assert_memory_equal(got.at, wanted.at, wanted.count * sizeof wanted.at[0]);
    }
    size_t next = 0;
    for (uint64_t state = first; state < first + PLAYED; state++) {
        scenario.start = (MaybeState){true, state};
        const bool found = next < wanted.count && wanted.at[next][0] == state;
        assert_int_equal(is_granted(&scenario, (const char *[]){NULL}), found);
        next += found;
    }
    scenario_free(&scenario);
}

static void check_prince(uint64_t first, const char *events) {
    check_states("prince-of-persia", first, "version = 1.0, skill = 3,", events);
}

static void finds_the_states_that_a_run_confirms(void **state) {
    (void)state;
    check_prince(0, "{ 'start-up', want = 'slot < 2 or tile == 27' }");
    check_prince(0xFFFF63BD, "{ 'copy-protection', want = { letters = '?s', 'draws < 22' } }");
    check_prince(
        0, "{ 'copy-protection', want = 'page == 1 and line + word > 7' }, { 'potion', want = 'phase > 3' }");
    check_prince(0xFFFF63BD, "{ 'room', torches = 2, frames = 3 }, { 'cutscene', cutscene = '1-2' }, { "
                             "'guard', check = 'block', want = { acts = false } }");
    check_prince(0, "{ 'room', sword = true, frames = 12 }, { 'fight', distance = 20, kid_frame = 152, "
                    "frames = 30, want = 'strikes == 0' }");
    check_prince(0xFFFF63BD, "{ 'room', ceiling = true, frames = 9, want = { delays = '?,3' } }, { "
                             "'loose-tile', shakes = 2, want = { sounds = { 21 } } }");
    check_prince(0, "{ 'torch', frames = 5, want = 'flame == 8' }, { 'draw', max = 16000, want = 'value // 7 "
                    "% 3 == 1' }");
    check_prince(0xFFFF63BD, "{ 'draw', max = 50000, want = 'sum(i = 0, value & 7, value >> i & 1) == 2' }");
}

static void check_generator(const char *fields) {
    write_text(
        "mine.lua",
        format_text("return { generator = { %s }, events = { pick = { results = { 'cards' }, steps = {\n"
                    "{ deal = 3, from = { 1, 1, 2, 3, 4 }, into = 'cards' },\n"
                    "{ draw = 3, avoid = 1, into = 'n' } } } } }",
                    fields));
    check_states("mine.lua", 0, "",
                 "{ 'idle', frames = 3 }, { 'pick', want = { 'n ~= 2', cards = '?,?,4' } }");
}

static void finds_states_of_every_kind_of_generator(void **state) {
    (void)state;
    check_generator(
        "kind = 'galois', bits = 16, shift = 'left', taps = $39, output = { bits = 8 }"); // stuck at 0
    check_generator("kind = 'lcg', bits = 24, multiplier = 0x43FD5, increment = 1,\n"
                    "output = { shift = 9, bits = 12, scaled = true }");
    check_generator("kind = 'xorshift', bits = 32, shifts = { 13, -17, 5 }");
    check_generator("kind = 'lcg', modulus = 2147483647, multiplier = 48271");
    check_generator(
        "kind = 'lcg', bits = 48, multiplier = 0x5DEECE66D, increment = 11, output = { shift = 17 }");
}

static void finds_the_shortest_waits_first(void **state) {
    (void)state;
    static Results got;
    Scenario scenario = load(
        "prince-of-persia", "version = '1.4', skill = 3, state = 77,",
        "{ 'room', torches = 1, sword = true }, 'step-on-tile', 'guard-hurt', { 'wait', frames = '2..24' },"
        "{ 'room', torches = 2, frames = '0..15' }, { 'fight', distance = 20, frames = 4, want = 'strikes > "
        "0' }");
    search(&scenario, (FindOptions){0}, &got);
    size_t next = 0;
    for (uint64_t total = 2; total <= 24 + 15; total++) {
        for (uint64_t first = 2; first <= 24 && first <= total; first++) {
            const char *waits[] = {format_text("%d", (int)first), format_text("%d", (int)(total - first)),
                                   NULL};
            if (total - first <= 15 && is_granted(&scenario, waits)) {
                assert_int_equal(got.at[next][0], first);
                assert_int_equal(got.at[next++][1], total - first);
            }
        }
    }
    assert_in_range(got.count, 20, 23 * 16 - 20);
    assert_int_equal(got.count, next);
    scenario_free(&scenario);
}

static void works_back_from_a_later_state(void **state) {
    (void)state;
    VECTORS_EACH("rng/vectors/pop-loose.tsv", row) {
        assert_says(0, vector_text(row, "state"),
                    FIND "--all --finish %s loose-tile last_sound=%s digital=%s shakes=%s",
                    vector_text(row, "state_after"), vector_text(row, "last_sound"),
                    vector_text(row, "digital"), vector_text(row, "shakes"));
    }
    const char *room = "room torches=2 sword=1 ceiling=1 frames=40";
    const int64_t finish =
        json_field(shell_json("frameshave rng run prince-of-persia --state 7 --json %s", room), "state");
    assert_says(0, "0x00000007", FIND "--all --finish %u %s", (uint32_t)finish, room);
    assert_string_equal(shell(FIND "--finish 0xAE5D44E7 cutscene cutscene=1-2").out, "0x12345678\n");
    assert_string_equal(
        shell(FIND "--state 0x7444226F --finish 0xEF0A7063 room torches=2 frames=0..30000").out,
        "frames=21569\n");
}

static void limits_and_counts(void **state) {
    (void)state;
    const json_t *result = shell_json(
        FIND "start-up version=1.0 want.letters=YDNCKHMRSFJAOE --from 0xA1000000 --limit 1 --json");
    assert_string_equal(json_as_cell(json_object_get(result, "states")), "2708534849");
    assert_int_equal(json_field(result, "tried"), 0x70F642);
    // The multiplier is odd, so the low 24 bits of the next state take each value once.
    assert_string_equal(shell(FIND "draw 'want=value == 9' --to 0xFFFFFF --count").out, "65536\n");
    assert_string_equal(shell(FIND "draw 'want=value < 256' --all 2>&1 | head -1").out, "0x00000000\n");
}

static void explains_what_is_wrong(void **state) {
    (void)state;
    assert_says(1, "want=acts is impossible", FIND "guard version=1.0 skill=0 check=block want=acts");
    assert_says(1, "want=slot>13 is impossible", FIND "start-up version=1.0 'want=slot>13'");
    assert_says(1, "want.letters=?Q is impossible", FIND "start-up version=1.0 'want.letters=?Q'");
    assert_says(1, "none of the 65536 starting states",
                FIND "start-up version=1.0 want.letters=AA --to 0xFFFF");
    assert_says(1, "none of the 10 waits", FIND "--state 1 idle frames=0..9 draw max=999 want.value=1");
    assert_says(2, "there is no event 'nap'; the events are ceiling,", FIND "nap want=1");
    assert_says(2, "room: there is no key 'torchs'", FIND "room torchs=1 want=1");
    assert_says(2, "it needs version=1.0|1.4", FIND "start-up want=slot");
    assert_says(2, "it needs check=strike|", FIND "guard want=acts");
    assert_says(2, "'slot' has no value in this event", FIND "start-up version=1.0 potion want=slot");
    assert_says(2, "depends on a draw", FIND "sword frames=9 want.values=3");
    assert_says(2, "nothing is wanted", FIND "potion");
    assert_says(2, "needs a starting state", FIND "wait frames=0..9 want=1");
    assert_says(2, "nothing to search for", FIND "potion want=1 --state 1");
    assert_says(2, "narrow their ranges",
                FIND "--state 1 idle frames=0..9999 idle frames=0..9999 want=state==5");
    assert_says(2, "too long", FIND "idle frames=1000000 per_frame=1000000 want=1");
    write_text("bad.lua", "return { game = 'prince-of-persia', state = 1, events = {\n'potion',\n{ 'guard', "
                          "check = 'block',\nskill = 12 } } }");
    assert_says(2, "bad.lua:4: events[2].skill: guard: skill: 12 is out of range",
                "frameshave rng run bad.lua");
    assert_says(1, "want phase == 1: NOT met",
                "frameshave rng run prince-of-persia --state 0 potion 'want=phase == 1'");
    assert_says(2, "choose a number with --wait",
                "frameshave rng run prince-of-persia --state 0 wait frames=1..2");
}

static void a_game_file_may_be_latin_1(void **state) {
    (void)state;
    write_text("own.lua", "return { generator = { kind = 'lcg', bits = 8, multiplier = 5 }, events = {\n"
                          "e = { help = 'caf\xE9', steps = { { draw = 1, by = 'd\xE9' } } } } }");
    assert_says(0, "e: caf\xC3\xA9", "frameshave rng events own.lua");
    assert_says(0, "\"by\": \"d\xC3\xA9\"", "frameshave rng run own.lua e --state 1 --json");
}

static void steps_that_calculate_nothing_count_too(void **state) {
    (void)state;
    write_text("own.lua", "local steps = {} for i = 1, 4000 do steps[i] = { clear = 'l' } end\n"
                          "return { generator = { kind = 'lcg', bits = 8, multiplier = 5 }, events = {\n"
                          "e = { steps = { { times = 40000, steps = steps } } } } }");
    assert_says(2, "too long", "frameshave rng run own.lua e --state 1");
}

static void a_state_is_never_negative(void **state) {
    (void)state;
    uint32_t expected = 0;
    for (uint32_t start = 0; start <= 0xFFFF; start++) {
        const uint32_t after = start * 0x343FD + 0x269EC3;
        expected += after > 100 && after % 6 == 1;
    }
    assert_int_equal(
        json_field(shell_json("frameshave rng find prince-of-persia --to 0xFFFF --count --json draw "
                              "want='state > 100 and state %% 6 == 1'"),
                   "count"),
        expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_states_that_a_run_confirms),
        cmocka_unit_test(finds_states_of_every_kind_of_generator),
        cmocka_unit_test(finds_the_shortest_waits_first),
        cmocka_unit_test(works_back_from_a_later_state),
        cmocka_unit_test(limits_and_counts),
        cmocka_unit_test(explains_what_is_wrong),
        cmocka_unit_test(a_game_file_may_be_latin_1),
        cmocka_unit_test(steps_that_calculate_nothing_count_too),
        cmocka_unit_test(a_state_is_never_negative),
    };
    return RUN_TESTS(tests);
}
