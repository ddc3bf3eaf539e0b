// The commands that need only a game's generator.
#include <stdio.h>

#include "cli/command.h"
#include "cli/workbench/rng_output.h"
#include "workbench/rng/generator_file.h"
#include "workbench/rng/orbit.h"

// GAME and STATE are the first two words.
static bool read_start(const Call *call, Generator *generator, uint64_t *state, Error *error) {
    return generator_load(call->words[0], generator, error) &&
           (call->word_count < 2 || generator_parse_state(generator, span_of(call->words[1]), state, error));
}

static Status run_step(const Call *call, Error *error) {
    const char *text = call_text(call, "count");
    Generator generator;
    uint64_t state = 0;
    __int128 count = 1;
    if (!read_start(call, &generator, &state, error) ||
        !(!text || generator_parse_count(span_of(text), &count, error) || FAIL_IN(error, "--count")) ||
        !generator_jump(&generator, &state, count, error)) {
        return STATUS_BAD_INPUT;
    }
    if (call->json) {
        return print_json(json_pack("{so}", "state", wide_json(state)), STATUS_DONE, error);
    }
    puts(generator_state_text(&generator, state).text);
    return STATUS_DONE;
}

static Status run_distance(const Call *call, Error *error) {
    Generator generator;
    uint64_t from = 0;
    uint64_t to = 0;
    uint64_t steps = 0;
    bool reached = false;
    if (!read_start(call, &generator, &from, error) ||
        !generator_parse_state(&generator, span_of(call->words[2]), &to, error) ||
        !orbit_distance(&generator, from, to, &steps, &reached, error)) {
        return STATUS_BAD_INPUT;
    }
    if (!reached) {
        error_set(error, "no number of steps leads from %s to %s", call->words[1], call->words[2]);
        return call->json ? print_json(json_pack("{sb sn}", "reached", false, "steps"), STATUS_NO, error)
                          : STATUS_NO;
    }
    const Orbit orbit = orbit_of(&generator, from);
    const Wide back = (orbit.period - steps % orbit.period) % orbit.period;
    if (call->json) {
        return print_json(json_pack("{sb so so*}", "reached", true, "steps", wide_json(steps), "steps_back",
                                    orbit.tail == 0 ? wide_json(back) : NULL),
                          STATUS_DONE, error);
    }
    fputs(wide_text(steps).text, stdout);
    if (orbit.tail == 0 && back < steps) {
        printf(" (or %s back)", wide_text(back).text);
    }
    putchar('\n');
    return STATUS_DONE;
}

static Status run_draw(const Call *call, Error *error) {
    Generator generator;
    uint64_t state = 0;
    int64_t max = UINT8_MAX;
    int64_t count = 1;
    if (!read_start(call, &generator, &state, error) ||
        !call_integer(call, "max", 0, UINT32_MAX, &max, error) ||
        !call_integer(call, "count", 0, INT64_MAX, &count, error)) {
        return STATUS_BAD_INPUT;
    }
    fputs(call->json ? "{\"values\": [" : "", stdout);
    for (int64_t i = 0; i < count && !ferror(stdout); i++) {
        state = generator_next(&generator, state);
        const uint32_t value = generator_value(&generator, state, (uint32_t)max);
        if (call->json) {
            printf("%s%u", i > 0 ? ", " : "", value);
        } else {
            printf("%u\t%s\n", value, generator_state_text(&generator, state).text);
        }
    }
    if (call->json) {
        fputs("], \"state\": ", stdout);
        print_wide_json(state);
        puts("}");
    }
    return STATUS_DONE;
}

static Status run_period(const Call *call, Error *error) {
    Generator generator;
    uint64_t state = 1;
    if (!read_start(call, &generator, &state, error)) {
        return STATUS_BAD_INPUT;
    }
    const Orbit orbit = orbit_of(&generator, state);
    RngJump back;
    Error reason;
    const bool reversible = generator_reverse(&generator, &back, &reason);
    if (call->json) {
        return print_json(json_pack("{so si so sb}", "period", wide_json(orbit.period), "tail",
                                    (int)orbit.tail, "states", wide_json(generator.size), "reversible",
                                    reversible),
                          STATUS_DONE, error);
    }
    printf("%s of the %s states are on the cycle", wide_text(orbit.period).text,
           wide_text(generator.size).text);
    printf(orbit.tail > 0 ? " that %s joins at step %u\n" : " of %s\n",
           generator_state_text(&generator, state).text, orbit.tail);
    if (!reversible) {
        puts(reason.text);
    }
    return STATUS_DONE;
}

static const Option step_options[] = {
    {"count", "N", "how many steps; backwards if negative (default 1)", 'n'}, {0}};
static const Option draw_options[] = {{"max", "N", "each draw gives 0 to N (default 255)", 0},
                                      {"count", "N", "how many draws (default 1)", 'n'},
                                      {0}};

const Command rng_commands[] = {
    {.name = "rng step",
     .words = "GAME STATE",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Step a generator forwards or backwards, by any amount",
     .example = "frameshave rng step prince-of-persia 0x12345678 --count -1000",
     .options = {step_options},
     .run = run_step},
    {.name = "rng distance",
     .words = "GAME FROM TO",
     .fewest_words = 3,
     .most_words = 3,
     .summary = "Count the steps from one state to another",
     .example = "frameshave rng distance prince-of-persia 0x12345678 0x342D28BA",
     .run = run_distance},
    {.name = "rng draw",
     .words = "GAME STATE",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Show the next draws, each with the state after it",
     .example = "frameshave rng draw prince-of-persia 1 --max 13 --count 8",
     .options = {draw_options},
     .run = run_draw},
    {.name = "rng period",
     .words = "GAME [STATE]",
     .fewest_words = 1,
     .most_words = 2,
     .summary = "Count the steps until the states repeat, starting from STATE (default 1)",
     .example = "frameshave rng period prince-of-persia",
     .run = run_period},
    {0}};
