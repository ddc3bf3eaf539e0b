// lag, presses, the input, ran() and wrote(), against a full trace and against the movies that a search
// writes.
#include <string.h>

#include "base/random.h"
#include "expr/expr.h"
#include "machine/nes_machine.h"
#include "movie/movie_file.h"
#include "support/expect.h"
#include "support/support.h"

static int set_up(void **state) {
    return scratch_enter(state) ||
           shell("frameshave demo --files . && cp " SOURCE_DIR "/tests/code/banked.s . && "
                 "cl65 -t none -o banked.nes banked.s")
               .status;
}

enum { RANGES = 24, FRAMES = 60 };

typedef struct {
    Watchpoints watchpoints;
    bool seen[RANGES];
} Tracer;

static void note(Tracer *tracer, bool writes, uint32_t address) {
    for (size_t i = 0; i < RANGES; i++) {
        const WatchedRange *range = &tracer->watchpoints.ranges[i];
        tracer->seen[i] |= range->writes == writes && address >= range->first && address <= range->last;
    }
}

static void note_instruction(void *tracer, const NesInstruction *instruction) {
    note(tracer, false, instruction->pc);
}

static void note_access(void *tracer, const NesAccess *access) {
    if (access->write) {
        note(tracer, true, access->address);
    }
}

static Input input_of(uint32_t lane, uint32_t frame) {
    return random_mix(lane * 1000 + frame / (1 + lane % 7)) & (PAD_A | PAD_LEFT | PAD_RIGHT);
}

static void compare_lanes(const MachineSpec *spec, uint32_t lanes, Tracer *tracer, Expr *const *tests) {
    Error error;
    Machine *wide = machine_open(spec, lanes, &error);
    Machine *single = nes_machine_open(&spec->nes, 1, &error);
    assert_ok(wide && single, error);
    nes_machine_observe(single, &(NesObserver){note_instruction, note_access, tracer, .skips_waits = false});
    const uint32_t lane = wide->batch.lanes * 2 / 3;
    size_t hits = 0;
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        Input inputs[LANES_LIMIT];
        for (uint32_t i = 0; i < LANES_LIMIT; i++) {
            inputs[i] = input_of(i, frame);
        }
        memset(tracer->seen, 0, sizeof tracer->seen);
        machine_step(wide, inputs, lanes_first(wide->batch.lanes));
        machine_step(single, &inputs[lane], 1);
        for (size_t i = 0; i < RANGES; i++) {
            assert_int_equal(expr_test(tests[i], &(ExprContext){.machine = wide}) >> lane & 1,
                             tracer->seen[i]);
            hits += tracer->seen[i];
        }
        for (uint32_t row = 0; row < single->batch.size; row++) {
            assert_true(batch_row(&wide->batch, row)[lane] == single->batch.rows[row]);
        }
    }
    assert_true(hits > FRAMES && hits < (size_t)FRAMES * (RANGES - 1));
    machine_close(wide);
    machine_close(single);
}

static void ran_and_wrote_agree_with_a_trace_in_any_lanes(void **state) {
    (void)state;
    Error error;
    Rom rom;
    Tracer tracer = {0};
    Random random = {7};
    Expr *tests[RANGES];
    ExprScope *scope = expr_scope_new(NULL, EXPR_MEMORY, &error);
    assert_ok(scope && rom_load(&rom, "demo.nes", &error), error);
    expr_scope_watch(scope, &tracer.watchpoints);
    for (uint32_t i = 0; i < RANGES; i++) {
        static const uint32_t starts[] = {0xC000, 0, 0xC300, 0x1D0};
        const uint32_t first = starts[i % 4] + random_below(&random, i % 2 ? 0x50 : 0x300);
        tests[i] = expr_compile(
            scope, format_text("%s(%u, %u)", i % 2 ? "wrote" : "ran", first, first + i / 4), &error);
        assert_ok(tests[i], error);
    }
    static const uint32_t widths[] = {1, 32, 64};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        compare_lanes(&(MachineSpec){.nes = {.rom = &rom}, .watchpoints = &tracer.watchpoints}, widths[i],
                      &tracer, tests);
    }
    for (size_t i = 0; i < RANGES; i++) {
        expr_free(tests[i]);
    }
    expr_scope_free(scope);
    rom_free(&rom);
}

static const char *watched(const char *line) {
    return json_as_cell(json_object_get(shell_json("frameshave play %s --json", line), "watch"));
}

static void commands_take_them(void **state) {
    (void)state;
    assert_string_equal(
        watched(
            "demo.nes demo.fm2 --frames 80 --symbols demo.labels -w 'wrote(gems)' -w 'ran(take_gem)' -w lag"),
        "1,1,0");
    assert_string_equal(watched("demo.nes demo.fm2 --frames 1 -w 'ran($C52E)' -w lag"), "0,1");
    assert_string_equal(watched("banked.nes --frames 1 -w 'ran(2:$8002)' -w 'ran(0:$8000, $BFFF)' -w "
                                "'wrote($0505)' -w 'wrote($70)'"),
                        "1,0,1,0");
    assert_says(0, "   79", "frameshave ram demo.nes demo.fm2 --watch 'ran($C52E)' --changes");
    assert_says(0, "$001E", "frameshave ram demo.nes demo.fm2 --filter '0..200: lag or delta == 1'");
    assert_says(
        0, "kept 2868 of",
        "frameshave sweep gate.nes --call '$C13F' --set '$0502-$0506=0..9' --keep 'wrote($0509)' --list 0");
    assert_stderr(2, "no bank 4", "frameshave play banked.nes -w 'ran(4:$8000)'");
    assert_stderr(2, "fixed number", "frameshave play demo.nes -w 'ran(u8[0])'");
    assert_stderr(2, "cannot be used here", "frameshave trace demo.nes --when lag");
}

static Movie route_for(const char *fields, int64_t frames) {
    write_text(
        "p.lua",
        format_text("return { rom = 'demo.nes', strategy = 'exhaustive', state = { '$18' }, %s }", fields));
    const json_t *result = shell_json("frameshave search p.lua -o route.fm2 --threads 1 --json");
    assert_int_equal(json_field(result, "frames"), frames);
    assert_true(json_field(result, "shortest"));
    Error error;
    Movie movie;
    assert_ok(movie_read(&movie, "route.fm2", &error), error);
    return movie;
}

// The first frames are lag frames, and `state` alone would make all these states the same.
static void the_input_tells_states_apart(void **state) {
    (void)state;
    Movie movie = route_for(
        "inputs = { '', 'A', 'B' }, goal = 'presses == 3 and input == 1 and previous_input == 0'", 4);
    assert_true((movie.inputs[0] ^ movie.inputs[1]) == (PAD_A | PAD_B) && movie.inputs[2] == 0 &&
                movie.inputs[3] == PAD_A);
    movie_free(&movie);
    movie = route_for("inputs = { '', 'Up', { 'B', when = 'held(up)' } }, goal = 'held(B)'", 2);
    assert_true(movie.inputs[0] == PAD_UP && movie.inputs[1] == PAD_B);
    movie_free(&movie);
    shell("cp route.fm2 start.fm2");
    movie = route_for("start = 'start.fm2', inputs = { '', 'B' }, goal = 'presses == 1'", 2);
    movie_free(&movie);
    movie = route_for("vars = { lag = 'frame' }, inputs = { '' }, goal = 'lag == 0'", 1);
    movie_free(&movie);
}

static void a_text_can_be_foreseen(void **state) {
    (void)state;
    Error error;
    Watchpoints watchpoints = {0};
    ExprScope *scope = expr_scope_new(NULL, EXPR_MEMORY, &error);
    expr_scope_watch(scope, &watchpoints);
    expr_scope_foresee(scope, "power + u8[angle]");
    assert_false(watchpoints_any(&watchpoints));
    expr_scope_foresee(scope, "power * wrote($10, $11) - lag");
    assert_true(watchpoints.lag && watchpoints.range_count == 1 && watchpoints.ranges[0].last == 0x11);
    expr_scope_free(scope);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ran_and_wrote_agree_with_a_trace_in_any_lanes),
        cmocka_unit_test(commands_take_them),
        cmocka_unit_test(the_input_tells_states_apart),
        cmocka_unit_test(a_text_can_be_foreseen),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
