#include "workbench/rng/scenario_run.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/names.h"
#include "base/range.h"
#include "workbench/rng/key.h"
#include "workbench/rng/results.h"

static bool fail_at(const ScenarioWord *word, Error *error) {
    return word->place ? SCRIPT_FAIL_IN(word->place, error) : false;
}

static bool set_key(ScenarioRun *run, const EventKey *key, Term term, Error *error) {
    uint32_t variable = 0;
    return rng_rules_variable(run->runner.rules, key->variable, key->source, &variable, error) &&
           runner_set(&run->runner, variable, term, error);
}

static Term number_term(ScenarioRun *run, int64_t value) {
    return graph_constant(&run->runner.graph, (uint32_t)value);
}

static bool set_wait(ScenarioRun *run, const EventKey *key, const ScenarioWord *word, Span first, Span last,
                     Error *error) {
    int64_t low = 0;
    int64_t high = 0;
    if (!key_parse(key, first, &low, error) || !key_parse(key, last, &high, error)) {
        return false;
    }
    if (low > high || run->wait_count == FIND_WAITS_LIMIT) {
        return low > high ? FAIL(error, "the range %s runs backwards", word->value)
                          : FAIL(error, "a scenario has at most %d ranges", FIND_WAITS_LIMIT);
    }
    const size_t index = run->wait_count++;
    run->wait_words[index] = word;
    run->wait_ranges[index] = (WaitRange){(int32_t)low, (int32_t)high};
    if (!run->given_waits) {
        const Term input =
            low == high ? number_term(run, low)
                        : graph_input(&run->runner.graph, (uint32_t)index, (int32_t)low, (int32_t)high);
        return set_key(run, key, input, error);
    }
    if (!run->given_waits[index]) {
        return FAIL(error, "%s=%s is a range; choose a number with --wait, or search it with `rng find`",
                    word->name, word->value);
    }
    return (text_integer(span_of(run->given_waits[index]), low, high, &low, error) ||
            FAIL_IN(error, "--wait")) &&
           set_key(run, key, number_term(run, low), error);
}

static bool set_from_word(ScenarioRun *run, const EventKey *key, const ScenarioWord *word, Error *error) {
    Span first;
    Span last;
    int64_t value = 0;
    if (!key->list) {
        return span_split_range(span_of(word->value), &first, &last)
                   ? set_wait(run, key, word, first, last, error)
                   : key_parse(key, first, &value, error) &&
                         set_key(run, key, number_term(run, value), error);
    }
    uint32_t variable = 0;
    bool ok = rng_rules_variable(run->runner.rules, key->variable, key->source, &variable, error);
    runner_clear(&run->runner, ok ? variable : VARIABLE_NONE, HOLDS_LIST);
    for (Span rest = span_trim(span_of(word->value)); ok && rest.length > 0;) {
        ok = key_parse(key, span_cut(&rest, ','), &value, error) &&
             runner_append(&run->runner, variable, number_term(run, value), error);
    }
    return ok;
}

static bool is_condition(const ScenarioWord *word) {
    return strcasecmp(word->name, "want") == 0 || strncasecmp(word->name, "want.", strlen("want.")) == 0;
}

// `keys` are the event's own; the game's settings may be given anywhere.
static bool apply_key(ScenarioRun *run, const ScriptValue *keys, const ScenarioWord *word, Error *error) {
    const ScriptValue *const tables[] = {keys, run->runner.rules->settings};
    NameList names = {0};
    for (size_t n = 0; n < COUNT_OF(tables); n++) {
        for (size_t i = 0; tables[n] && i < tables[n]->field_count; i++) {
            const ScriptValue *source = &tables[n]->fields[i];
            EventKey key;
            if (rng_rules_same_name(source->name, word->name)) {
                return key_read(source, &key, error) && set_from_word(run, &key, word, error);
            }
            names_add(&names, source->name);
        }
    }
    return is_condition(word)
               ? FAIL(error, "put `want` after the event that it is about")
               : FAIL(error, "there is no key '%s' here; the keys are %s", word->name, names_text(&names));
}

static bool is_given(const ScenarioWord *words, const ScenarioWord *end, const char *name) {
    while (words < end && !rng_rules_same_name(words->name, name)) {
        words++;
    }
    return words < end;
}

// A key with no default must be among the words, unless it is a list or a setting.
static bool apply_defaults(ScenarioRun *run, const ScriptValue *keys, const ScenarioWord *words,
                           const ScenarioWord *end, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && keys && i < keys->field_count; i++) {
        EventKey key;
        ok = key_read(&keys->fields[i], &key, error) &&
             (!key.has_default || set_key(run, &key, number_term(run, key.preset), error));
        if (ok && !key.has_default && !key.list && keys != run->runner.rules->settings &&
            !is_given(words, end, key.name)) {
            ok = key_fail_missing(&key, error);
        }
    }
    return ok;
}

static bool add_condition(ScenarioRun *run, const RngEvent *event, const ScenarioWord *word, Error *error) {
    const char *dot = strchr(word->name, '.');
    Expr *expr = dot ? NULL : expr_compile(run->runner.rules->scope, word->value, error);
    RngCondition condition = {.word = word};
    const bool ok = (dot ? results_match(&run->runner, script_field(event->source, "results"), dot + 1,
                                         word->value, &condition.term, error)
                         : expr && runner_translate(&run->runner, expr, &condition.term, error)) &&
                    memory_reserve(&run->conditions, &run->condition_capacity, run->condition_count + 1,
                                   sizeof condition, error);
    if (ok) {
        run->conditions[run->condition_count++] = condition;
    }
    expr_free(expr);
    return ok;
}

static bool add_played_event(ScenarioRun *run, const RngEvent *event, Error *error) {
    EventRunner *runner = &run->runner;
    const Term draws = runner_get(runner, VARIABLE_DRAWS);
    run->draws = graph_binary(&runner->graph, EXPR_ADD, run->draws, draws);
    if (!graph_ok(&runner->graph, error) ||
        !memory_reserve(&run->events, &run->event_capacity, run->event_count + 1, sizeof(PlayedEvent),
                        error)) {
        return false;
    }
    json_t *results = run->given_waits ? results_json(runner, script_field(event->source, "results")) : NULL;
    run->events[run->event_count++] = (PlayedEvent){
        event, results, scenario_run_last_state(run), draws, runner->draw_count, run->condition_count};
    return true;
}

// Plays the event that `head` names, with the words up to `end`. Leaves `*culprit` on the word at fault.
static bool play_event(ScenarioRun *run, const RngEvent *event, const ScenarioWord *head,
                       const ScenarioWord *end, const ScenarioWord **at_fault, Error *error) {
    EventRunner *runner = &run->runner;
    const ScriptValue *keys = script_field(event->source, "keys");
    for (uint32_t i = runner->rules->kept_count; i < runner->rules->variable_count; i++) {
        runner_clear(runner, i, HOLDS_NOTHING);
    }
    bool ok = runner_set(runner, VARIABLE_DRAWS, 0, error) && apply_defaults(run, keys, head + 1, end, error);
    for (const ScenarioWord *word = head + 1; ok && word < end; word++) {
        ok = is_condition(word) || apply_key(run, keys, word, error);
        *at_fault = ok ? head : word;
    }
    ok = ok && runner_run(runner, event, error);
    for (const ScenarioWord *word = head + 1; ok && word < end; word++) {
        ok = !is_condition(word) || add_condition(run, event, word, error);
        *at_fault = ok ? head : word;
    }
    return (ok && add_played_event(run, event, error)) || FAIL_IN(error, "%s", event->name);
}

static bool play(ScenarioRun *run, const Scenario *scenario, Error *error) {
    EventRunner *runner = &run->runner;
    RngGraph *graph = &runner->graph;
    run->scenario = scenario;
    runner->rules = scenario->rules;
    graph_open(graph, &scenario->rules->generator);
    const Term start = scenario->start.known ? graph_constant(graph, scenario->start.value)
                                             : graph_input(graph, 0, INT32_MIN, INT32_MAX);
    if (!graph_ok(graph, error) || !runner_set(runner, VARIABLE_STATE, start, error) ||
        !runner_set(runner, VARIABLE_FRAME, 0, error) ||
        !apply_defaults(run, runner->rules->settings, NULL, NULL, error)) {
        return false;
    }
    const ScenarioWord *const last = scenario->words + scenario->word_count;
    for (const ScenarioWord *word = scenario->words, *end = NULL; word < last; word = end) {
        for (end = word + 1; !word->value && end < last && end->value;) {
            end++;
        }
        const ScenarioWord *at_fault = word;
        const RngEvent *event = word->value ? NULL : rng_rules_event(runner->rules, word->name, error);
        if (word->value ? !apply_key(run, NULL, word, error)
                        : !event || !play_event(run, event, word, end, &at_fault, error)) {
            return fail_at(at_fault, error);
        }
    }
    return run->event_count > 0 || FAIL(error, "name an event; `rng events GAME` lists them");
}

bool scenario_run_play(ScenarioRun *run, const Scenario *scenario, const char *const *waits, Error *error) {
    run->given_waits = waits;
    run->runner.logging = true;
    if (!scenario->start.known) {
        return FAIL(error, "a run needs a starting state; give --state, or `state` in the scenario");
    }
    return play(run, scenario, error) &&
           (!waits[run->wait_count] ||
            FAIL(error, "there are more --wait options than the scenario has ranges"));
}

bool scenario_run_prepare_search(ScenarioRun *run, const Scenario *scenario, Error *error) {
    if (!play(run, scenario, error)) {
        return false;
    }
    if (scenario->start.known != (run->wait_count > 0)) {
        return scenario->start.known ? FAIL(error, "there is nothing to search for: leave out the starting "
                                                   "state, or give a wait as a range, such as frames=0..600")
                                     : FAIL(error, "a search for waits needs a starting state; give --state, "
                                                   "or `state` in the scenario");
    }
    return run->condition_count > 0 || scenario->finish.known ||
           FAIL(error, "nothing is wanted; give an event a `want`, or give a state to finish on");
}

void scenario_run_free(ScenarioRun *run) {
    for (size_t i = 0; i < run->event_count; i++) {
        json_decref(run->events[i].results);
    }
    free(run->events);
    free(run->conditions);
    runner_close(&run->runner);
}

static const RngCondition *first_unmet(const ScenarioRun *run) {
    for (size_t i = 0; i < run->condition_count; i++) {
        if (run->conditions[i].term == 0) {
            return &run->conditions[i];
        }
    }
    return NULL;
}

bool scenario_run_is_met(const ScenarioRun *run) {
    const MaybeState finish = run->scenario->finish;
    return !first_unmet(run) &&
           (!finish.known || finish.value == scenario_run_number(run, scenario_run_last_state(run)));
}

bool scenario_run_is_impossible(const ScenarioRun *run, Error *reason) {
    const RngCondition *condition = first_unmet(run);
    if (condition) {
        error_set(reason, "%s=%s is impossible: it is false whatever %s", condition->word->name,
                  condition->word->value, run->wait_count > 0 ? "the waits are" : "is drawn");
        fail_at(condition->word, reason);
    }
    return condition != NULL;
}

bool scenario_run_find(ScenarioRun *run, const FindOptions *options, FindResults *findings, Error *error) {
    RngGraph *graph = &run->runner.graph;
    const MaybeState finish = run->scenario->finish;
    Term condition = finish.known ? graph_binary(graph, EXPR_EQUAL, scenario_run_last_state(run),
                                                 graph_constant(graph, finish.value))
                                  : 1;
    for (size_t i = 0; i < run->condition_count; i++) {
        condition = graph_binary(graph, EXPR_AND, condition, run->conditions[i].term);
    }
    // Working back allows one deal the worst luck, and the others bad luck.
    const int64_t fewest = MAX(0, graph->nodes[run->draws].low);
    const int64_t possible = graph->nodes[run->draws].high;
    const int64_t most =
        MIN(possible, MAX(fewest, possible - (int64_t)run->runner.unlikely_draws) + DEAL_DRAWS_LIMIT);
    RngPlan plan;
    const bool ok =
        rng_plan_make(&plan, graph, condition, error) &&
        (run->wait_count > 0 ? find_waits(&plan, run->wait_ranges, run->wait_count, findings, error)
         : finish.known ? find_before(&plan, finish.value, (uint32_t)fewest, (uint32_t)most, findings, error)
                        : find_states(&plan, options->first, options->last, options->threads, options->engine,
                                      findings, error));
    rng_plan_free(&plan);
    return ok;
}
