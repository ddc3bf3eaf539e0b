// The commands that play a game's events.
#include <inttypes.h>

#include "base/system.h"
#include "base/threads.h"
#include "cli/command.h"
#include "cli/workbench/rng_scenario_output.h"

enum { DEFAULT_LIMIT = 10 };

static bool read_state(const Scenario *scenario, const char *text, const char *what, MaybeState *state,
                       Error *error) {
    state->known = state->known || text;
    return !text || generator_parse_state(&scenario->rules->generator, span_of(text), &state->value, error) ||
           FAIL_IN(error, "%s", what);
}

// One word is a scenario's file; more are a game and its events.
static bool open_scenario(const Call *call, Scenario *scenario, Error *error) {
    return (call->word_count == 1 ? scenario_load(scenario, call->words[0], error)
                                  : scenario_from_words(scenario, call->words[0], call->words + 1,
                                                        call->word_count - 1, error)) &&
           read_state(scenario, call_text(call, "state"), "--state", &scenario->start, error) &&
           read_state(scenario, call_text(call, "finish"), "--finish", &scenario->finish, error);
}

static Status verdict(const ScenarioRun *run, Error *error) {
    return scenario_run_is_met(run) ? STATUS_DONE : (error_set(error, "a `want` is not met"), STATUS_NO);
}

static Status run_event(const Call *call, Error *error) {
    Scenario scenario = {0};
    ScenarioRun run = {0};
    Status status = STATUS_BAD_INPUT;
    if (scenario_from_words(&scenario, call->words[0], call->words + 1, 1, error) &&
        scenario_add_words(&scenario, call->words + 3, call->word_count - 3, error) &&
        read_state(&scenario, call->words[2], "STATE", &scenario.start, error) &&
        scenario_run_play(&run, &scenario, (const char *[]){NULL}, error) &&
        (run.event_count == 1 ||
         FAIL(error, "write each key as key=value; `rng run` plays several events"))) {
        status = verdict(&run, error);
        if (call->json) {
            status = print_json(scenario_run_event_json(&run, 0), status, error);
        } else {
            scenario_run_print_event(&run, 0);
        }
    }
    scenario_run_free(&run);
    scenario_free(&scenario);
    return status;
}

static Status run_run(const Call *call, Error *error) {
    const char *waits[FIND_WAITS_LIMIT + 2] = {0};
    for (size_t i = 0; i <= FIND_WAITS_LIMIT; i++) {
        waits[i] = call_nth(call, "wait", i);
    }
    Scenario scenario = {0};
    ScenarioRun run = {0};
    Status status = STATUS_BAD_INPUT;
    if (open_scenario(call, &scenario, error) && scenario_run_play(&run, &scenario, waits, error)) {
        (call->json ? scenario_run_print_json : scenario_run_print)(&run, !call_flag(call, "brief"));
        status = verdict(&run, error);
    }
    scenario_run_free(&run);
    scenario_free(&scenario);
    return status;
}

static bool read_find_options(const Call *call, const ScenarioRun *run, FindOptions *options,
                              FindResults *findings, Error *error) {
    static const char *const engines[FIND_ENGINES] = {"fastest", "portable", "scalar"};
    const Scenario *scenario = run->scenario;
    MaybeState first = {0};
    MaybeState last = {.value = (uint64_t)(scenario->rules->generator.size - 1)};
    int64_t threads = system_cores();
    int64_t limit = call_flag(call, "all") || call_flag(call, "count") ? 0 : DEFAULT_LIMIT;
    size_t engine = FIND_FASTEST;
    const bool ok = read_state(scenario, call_text(call, "from"), "--from", &first, error) &&
                    read_state(scenario, call_text(call, "to"), "--to", &last, error) &&
                    call_integer(call, "threads", 1, THREADS_LIMIT, &threads, error) &&
                    call_integer(call, "limit", 1, INT64_MAX, &limit, error) &&
                    call_choice(call, "engine", engines, FIND_ENGINES, &engine, error);
    *options = (FindOptions){first.value, last.value, (uint32_t)threads, (FindEngine)engine};
    findings->limit = (uint64_t)limit;
    return ok && (!(first.known || last.known) || !(scenario->start.known || scenario->finish.known) ||
                  FAIL(error, "--from and --to are for a search with no state to start or finish on"));
}

static Status search(const Call *call, ScenarioRun *run, Error *error) {
    FindPrinter printer = {.run = run, .json = call->json};
    FindResults findings = {.visit = call_flag(call, "count") ? NULL : find_print_result,
                            .context = &printer};
    FindOptions options;
    const double started = system_seconds();
    if (!read_find_options(call, run, &options, &findings, error)) {
        return STATUS_BAD_INPUT;
    }
    const bool impossible = scenario_run_is_impossible(run, error);
    if (!impossible && !scenario_run_find(run, &options, &findings, error)) {
        return STATUS_BAD_INPUT;
    }
    find_print_end(&printer, &findings, system_seconds() - started);
    if (findings.found == 0 && !impossible) {
        const bool all = findings.tried == run->scenario->rules->generator.size && run->wait_count == 0;
        error_set(error, "%snone of the %" PRIu64 " %s meets every `want`", all ? "this is impossible: " : "",
                  findings.tried,
                  run->wait_count > 0           ? "waits"
                  : run->scenario->finish.known ? "states that could lead there"
                                                : "starting states");
    }
    return findings.found > 0 ? STATUS_DONE : STATUS_NO;
}

static Status run_find(const Call *call, Error *error) {
    Scenario scenario = {0};
    ScenarioRun run = {0};
    const Status status =
        open_scenario(call, &scenario, error) && scenario_run_prepare_search(&run, &scenario, error)
            ? search(call, &run, error)
            : STATUS_BAD_INPUT;
    scenario_run_free(&run);
    scenario_free(&scenario);
    return status;
}

static Status run_events(const Call *call, Error *error) {
    RngRules *rules = rng_rules_load(call->words[0], error);
    json_t *events = rules ? rules_json(rules, error) : NULL;
    rng_rules_free(rules);
    if (!events || call->json) {
        return events ? print_json(events, STATUS_DONE, error) : STATUS_BAD_INPUT;
    }
    rules_print(events);
    json_decref(events);
    return STATUS_DONE;
}

static const Option state_options[] = {{"state", "STATE", "the state to start from", 0},
                                       {"finish", "STATE", "the state that is wanted at the end", 0},
                                       {0}};
static const Option run_options[] = {
    {"wait", "N", "the number to use for a range such as frames=0..600; give one for each range", 0},
    {"brief", NULL, "show the events and their results, but not each draw", 0},
    {0}};
static const Option find_options[] = {
    {"limit", "N", "stop after N results (default 10)", 0},
    {"all", NULL, "give every result", 0},
    {"count", NULL, "only count the results", 0},
    {"from", "STATE", "the first starting state to try", 0},
    {"to", "STATE", "the last starting state to try", 0},
    {"threads", "N", "default: one for each core", 0},
    {"engine", "NAME", "fastest (default), portable or scalar; all give the same results", 0},
    {0}};

#define SCENARIO_WORDS "SCENARIO | GAME EVENT [KEY=VALUE]... [EVENT [KEY=VALUE]...]..."

const Command rng_scenario_commands[] = {
    {.name = "rng events",
     .words = "GAME",
     .fewest_words = 1,
     .most_words = 1,
     .summary = "List a game's events, with their keys and results",
     .example = "frameshave rng events prince-of-persia",
     .run = run_events},
    {.name = "rng event",
     .words = "GAME EVENT STATE [KEY=VALUE]...",
     .fewest_words = 3,
     .most_words = ANY_NUMBER,
     .summary = "Play one event from a state",
     .example = "frameshave rng event prince-of-persia copy-protection 0x12345678 version=1.0",
     .run = run_event},
    {.name = "rng run",
     .words = SCENARIO_WORDS,
     .fewest_words = 1,
     .most_words = ANY_NUMBER,
     .summary = "Play a scenario, and show every draw, frame by frame",
     .example = "frameshave rng run prince-of-persia --state 1 room torches=2 step-on-tile wait frames=4",
     .options = {state_options, run_options},
     .run = run_run},
    {.name = "rng find",
     .words = SCENARIO_WORDS,
     .fewest_words = 1,
     .most_words = ANY_NUMBER,
     .summary = "Find the starting states, or the shortest waits, that give the luck you want",
     .example = "frameshave rng find prince-of-persia start-up version=1.4 want='slot == 0'",
     .options = {state_options, find_options},
     .run = run_find},
    {0}};
