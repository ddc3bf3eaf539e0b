#include "workbench/rng/story.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/names.h"
#include "base/range.h"
#include "workbench/rng/key.h"
#include "workbench/rng/results.h"

static bool fail_at(const Word *word, Error *error) {
    return word->place ? SCRIPT_FAIL_IN(word->place, error) : false;
}

static bool set_key(Story *story, const Key *key, Term term, Error *error) {
    uint32_t variable = 0;
    return rng_rules_variable(story->runner.rules, key->variable, key->source, &variable, error) &&
           runner_set(&story->runner, variable, term, error);
}

static Term number_term(Story *story, int64_t value) {
    return graph_constant(&story->runner.graph, (uint32_t)value);
}

static bool set_wait(Story *story, const Key *key, const Word *word, Span first, Span last, Error *error) {
    int64_t low = 0;
    int64_t high = 0;
    if (!key_parse(key, first, &low, error) || !key_parse(key, last, &high, error)) {
        return false;
    }
    if (low > high || story->wait_count == FIND_WAITS_LIMIT) {
        return low > high ? FAIL(error, "the range %s runs backwards", word->value)
                          : FAIL(error, "a scenario has at most %d ranges", FIND_WAITS_LIMIT);
    }
    const size_t index = story->wait_count++;
    story->wait_words[index] = word;
    story->wait_ranges[index] = (WaitRange){(int32_t)low, (int32_t)high};
    if (!story->given_waits) {
        const Term input =
            low == high ? number_term(story, low)
                        : graph_input(&story->runner.graph, (uint32_t)index, (int32_t)low, (int32_t)high);
        return set_key(story, key, input, error);
    }
    if (!story->given_waits[index]) {
        return FAIL(error, "%s=%s is a range; choose a number with --wait, or search it with `rng find`",
                    word->name, word->value);
    }
    return (text_integer(span_of(story->given_waits[index]), low, high, &low, error) ||
            FAIL_IN(error, "--wait")) &&
           set_key(story, key, number_term(story, low), error);
}

static bool set_from_word(Story *story, const Key *key, const Word *word, Error *error) {
    Span first;
    Span last;
    int64_t value = 0;
    if (!key->list) {
        return span_split_range(span_of(word->value), &first, &last)
                   ? set_wait(story, key, word, first, last, error)
                   : key_parse(key, first, &value, error) &&
                         set_key(story, key, number_term(story, value), error);
    }
    uint32_t variable = 0;
    bool ok = rng_rules_variable(story->runner.rules, key->variable, key->source, &variable, error);
    runner_clear(&story->runner, ok ? variable : VARIABLE_NONE, HOLDS_LIST);
    for (Span rest = span_trim(span_of(word->value)); ok && rest.length > 0;) {
        ok = key_parse(key, span_cut(&rest, ','), &value, error) &&
             runner_append(&story->runner, variable, number_term(story, value), error);
    }
    return ok;
}

static bool is_wish(const Word *word) {
    return strcasecmp(word->name, "want") == 0 || strncasecmp(word->name, "want.", strlen("want.")) == 0;
}

// `keys` are the event's own; the game's settings may be given anywhere.
static bool apply_key(Story *story, const ScriptValue *keys, const Word *word, Error *error) {
    const ScriptValue *const tables[] = {keys, story->runner.rules->settings};
    NameList names = {0};
    for (size_t n = 0; n < COUNT_OF(tables); n++) {
        for (size_t i = 0; tables[n] && i < tables[n]->field_count; i++) {
            const ScriptValue *source = &tables[n]->fields[i];
            Key key;
            if (rng_rules_same_name(source->name, word->name)) {
                return key_read(source, &key, error) && set_from_word(story, &key, word, error);
            }
            names_add(&names, source->name);
        }
    }
    return is_wish(word)
               ? FAIL(error, "a wish belongs to an event")
               : FAIL(error, "there is no key '%s' here; the keys are %s", word->name, names_text(&names));
}

static bool is_given(const Word *words, const Word *end, const char *name) {
    while (words < end && !rng_rules_same_name(words->name, name)) {
        words++;
    }
    return words < end;
}

// A key with no default must be among the words, unless it is a list or a setting.
static bool apply_defaults(Story *story, const ScriptValue *keys, const Word *words, const Word *end,
                           Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && keys && i < keys->field_count; i++) {
        Key key;
        ok = key_read(&keys->fields[i], &key, error) &&
             (!key.has_default || set_key(story, &key, number_term(story, key.preset), error));
        if (ok && !key.has_default && !key.list && keys != story->runner.rules->settings &&
            !is_given(words, end, key.name)) {
            ok = key_fail_missing(&key, error);
        }
    }
    return ok;
}

static bool add_wish(Story *story, const Event *event, const Word *word, Error *error) {
    const char *dot = strchr(word->name, '.');
    Expr *expr = dot ? NULL : expr_compile(story->runner.rules->scope, word->value, error);
    Wish wish = {.word = word};
    const bool ok =
        (dot ? results_match(&story->runner, script_field(event->source, "results"), dot + 1, word->value,
                             &wish.term, error)
             : expr && runner_translate(&story->runner, expr, &wish.term, error)) &&
        memory_reserve(&story->wishes, &story->wish_capacity, story->wish_count + 1, sizeof wish, error);
    if (ok) {
        story->wishes[story->wish_count++] = wish;
    }
    expr_free(expr);
    return ok;
}

static bool add_chapter(Story *story, const Event *event, Error *error) {
    Runner *runner = &story->runner;
    const Term draws = runner_get(runner, VARIABLE_DRAWS);
    story->draws = graph_binary(&runner->graph, EXPR_ADD, story->draws, draws);
    if (!graph_ok(&runner->graph, error) ||
        !memory_reserve(&story->chapters, &story->chapter_capacity, story->chapter_count + 1, sizeof(Chapter),
                        error)) {
        return false;
    }
    json_t *results =
        story->given_waits ? results_json(runner, script_field(event->source, "results")) : NULL;
    story->chapters[story->chapter_count++] =
        (Chapter){event, results, story_last_state(story), draws, runner->draw_count, story->wish_count};
    return true;
}

// Plays the event that `head` names, with the words up to `end`. Leaves `*culprit` on the word at fault.
static bool play_event(Story *story, const Event *event, const Word *head, const Word *end,
                       const Word **culprit, Error *error) {
    Runner *runner = &story->runner;
    const ScriptValue *keys = script_field(event->source, "keys");
    for (uint32_t i = runner->rules->kept_count; i < runner->rules->variable_count; i++) {
        runner_clear(runner, i, HOLDS_NOTHING);
    }
    bool ok =
        runner_set(runner, VARIABLE_DRAWS, 0, error) && apply_defaults(story, keys, head + 1, end, error);
    for (const Word *word = head + 1; ok && word < end; word++) {
        ok = is_wish(word) || apply_key(story, keys, word, error);
        *culprit = ok ? head : word;
    }
    ok = ok && runner_run(runner, event, error);
    for (const Word *word = head + 1; ok && word < end; word++) {
        ok = !is_wish(word) || add_wish(story, event, word, error);
        *culprit = ok ? head : word;
    }
    return (ok && add_chapter(story, event, error)) || FAIL_IN(error, "%s", event->name);
}

static bool play(Story *story, const Scenario *scenario, Error *error) {
    Runner *runner = &story->runner;
    Graph *graph = &runner->graph;
    story->scenario = scenario;
    runner->rules = scenario->rules;
    graph_open(graph, &scenario->rules->generator);
    const Term start = scenario->start.known ? graph_constant(graph, scenario->start.value)
                                             : graph_input(graph, 0, INT32_MIN, INT32_MAX);
    if (!graph_ok(graph, error) || !runner_set(runner, VARIABLE_STATE, start, error) ||
        !runner_set(runner, VARIABLE_FRAME, 0, error) ||
        !apply_defaults(story, runner->rules->settings, NULL, NULL, error)) {
        return false;
    }
    const Word *const last = scenario->words + scenario->word_count;
    for (const Word *word = scenario->words, *end = NULL; word < last; word = end) {
        for (end = word + 1; !word->value && end < last && end->value;) {
            end++;
        }
        const Word *culprit = word;
        const Event *event = word->value ? NULL : rng_rules_event(runner->rules, word->name, error);
        if (word->value ? !apply_key(story, NULL, word, error)
                        : !event || !play_event(story, event, word, end, &culprit, error)) {
            return fail_at(culprit, error);
        }
    }
    return story->chapter_count > 0 || FAIL(error, "name an event; `rng events GAME` lists them");
}

bool story_play(Story *story, const Scenario *scenario, const char *const *waits, Error *error) {
    story->given_waits = waits;
    story->runner.logging = true;
    if (!scenario->start.known) {
        return FAIL(error, "a run needs a starting state; give --state, or `state` in the scenario");
    }
    return play(story, scenario, error) &&
           (!waits[story->wait_count] ||
            FAIL(error, "there are more --wait options than the scenario has ranges"));
}

bool story_outline(Story *story, const Scenario *scenario, Error *error) {
    if (!play(story, scenario, error)) {
        return false;
    }
    if (scenario->start.known != (story->wait_count > 0)) {
        return scenario->start.known ? FAIL(error, "there is nothing to search for: leave out the starting "
                                                   "state, or give a wait as a range, such as frames=0..600")
                                     : FAIL(error, "a search for waits needs a starting state; give --state, "
                                                   "or `state` in the scenario");
    }
    return story->wish_count > 0 || scenario->finish.known ||
           FAIL(error, "nothing is wanted; give an event a `want`, or give a state to finish on");
}

void story_free(Story *story) {
    for (size_t i = 0; i < story->chapter_count; i++) {
        json_decref(story->chapters[i].results);
    }
    free(story->chapters);
    free(story->wishes);
    runner_close(&story->runner);
}

static const Wish *first_denied(const Story *story) {
    for (size_t i = 0; i < story->wish_count; i++) {
        if (story->wishes[i].term == 0) {
            return &story->wishes[i];
        }
    }
    return NULL;
}

bool story_is_granted(const Story *story) {
    const MaybeState finish = story->scenario->finish;
    return !first_denied(story) &&
           (!finish.known || finish.value == story_number(story, story_last_state(story)));
}

bool story_is_hopeless(const Story *story, Error *reason) {
    const Wish *wish = first_denied(story);
    if (wish) {
        error_set(reason, "%s=%s is impossible: it is false whatever %s", wish->word->name, wish->word->value,
                  story->wait_count > 0 ? "the waits are" : "is drawn");
        fail_at(wish->word, reason);
    }
    return wish != NULL;
}

bool story_find(Story *story, const FindOptions *options, Findings *findings, Error *error) {
    Graph *graph = &story->runner.graph;
    const MaybeState finish = story->scenario->finish;
    Term wish = finish.known ? graph_binary(graph, EXPR_EQUAL, story_last_state(story),
                                            graph_constant(graph, finish.value))
                             : 1;
    for (size_t i = 0; i < story->wish_count; i++) {
        wish = graph_binary(graph, EXPR_AND, wish, story->wishes[i].term);
    }
    // Working back allows one deal the worst luck, and the others bad luck.
    const int64_t fewest = MAX(0, graph->nodes[story->draws].low);
    const int64_t possible = graph->nodes[story->draws].high;
    const int64_t most =
        MIN(possible, MAX(fewest, possible - (int64_t)story->runner.unlikely_draws) + DEAL_DRAWS_LIMIT);
    Plan plan;
    const bool ok =
        rng_plan_make(&plan, graph, wish, error) &&
        (story->wait_count > 0 ? find_waits(&plan, story->wait_ranges, story->wait_count, findings, error)
         : finish.known ? find_before(&plan, finish.value, (uint32_t)fewest, (uint32_t)most, findings, error)
                        : find_states(&plan, options->first, options->last, options->threads, options->engine,
                                      findings, error));
    rng_plan_free(&plan);
    return ok;
}
