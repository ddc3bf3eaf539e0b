#include "cli/workbench/rng_scenario_output.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json_text.h"
#include "cli/workbench/rng_output.h"
#include "workbench/rng/key.h"
#include "workbench/rng/results.h"

// Rare results should reach a pipe at once; common ones fill its buffer soon enough.
enum { FLUSHED_RESULTS = 1000 };

static const Generator *generator_of(const ScenarioRun *run) {
    return &run->runner.graph.generator;
}

static PlayedEvent event_before(const ScenarioRun *run, size_t index) {
    return index > 0 ? run->events[index - 1] : (PlayedEvent){0};
}

json_t *scenario_run_event_json(const ScenarioRun *run, size_t index) {
    const PlayedEvent *event = &run->events[index];
    json_t *conditions = json_array();
    for (size_t i = event_before(run, index).conditions_end; i < event->conditions_end; i++) {
        const RngCondition *condition = &run->conditions[i];
        json_array_append_new(conditions, json_pack("{ss sb}", condition->word->name, condition->word->value,
                                                    "met", condition->term != 0));
    }
    json_t *object = json_pack("{ss so so so}", "event", event->event->name, "state",
                               wide_json(scenario_run_number(run, event->state)), "draws",
                               wide_json(scenario_run_number(run, event->draws)), "wishes", conditions);
    json_object_update_missing(object, event->results);
    return object;
}

// Lists have commas, and an empty one is a dash.
static void print_plain(const json_t *value, const char *separator) {
    if (json_is_string(value)) {
        fputs(json_string_value(value), stdout);
    } else if (!json_is_array(value)) {
        json_dumpf(value, stdout, JSON_ENCODE_ANY);
    } else if (json_array_size(value) == 0) {
        putchar('-');
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i > 0 ? separator : "", stdout);
        print_plain(json_array_get(value, i), separator);
    }
}

static void print_conditions(const ScenarioRun *run, size_t index, const char *indent) {
    for (size_t i = event_before(run, index).conditions_end; i < run->events[index].conditions_end; i++) {
        const RngCondition *condition = &run->conditions[i];
        printf("%s%s %s: %s\n", indent, condition->word->name, condition->word->value,
               condition->term != 0 ? "met" : "NOT met");
    }
}

void scenario_run_print_event(const ScenarioRun *run, size_t index) {
    const PlayedEvent *event = &run->events[index];
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(event->results, name, value) {
        printf("%-11s ", name);
        print_plain(value, ",");
        putchar('\n');
    }
    printf("%-11s %" PRIu64 "\n%-11s %s\n", "draws", scenario_run_number(run, event->draws), "state",
           generator_state_text(generator_of(run), scenario_run_number(run, event->state)).text);
    print_conditions(run, index, "");
}

static void print_played_event(const ScenarioRun *run, size_t index, bool each_draw) {
    const PlayedEvent *event = &run->events[index];
    printf("%s:", event->event->name);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(event->results, name, value) {
        printf(" %s=", name);
        print_plain(value, ",");
    }
    printf(" draws=%" PRIu64 " state=%s\n", scenario_run_number(run, event->draws),
           generator_state_text(generator_of(run), scenario_run_number(run, event->state)).text);
    for (size_t i = event_before(run, index).draws_end; each_draw && i < event->draws_end; i++) {
        const RngDraw *draw = &run->runner.draws[i];
        printf("  frame %-5u %s  draw(%u) = %u  %s%s\n", draw->frame,
               generator_state_text(generator_of(run), draw->state).text, draw->max, draw->value, draw->by,
               draw->repeat ? ", a repeat" : "");
    }
    print_conditions(run, index, "  ");
}

static uint64_t frames_of(const ScenarioRun *run) {
    return scenario_run_number(run, runner_get(&run->runner, VARIABLE_FRAME));
}

void scenario_run_print(const ScenarioRun *run, bool each_draw) {
    for (size_t i = 0; i < run->event_count; i++) {
        print_played_event(run, i, each_draw);
    }
    printf(
        "%" PRIu64 " frames, %" PRIu64 " draws, state %s\n", frames_of(run),
        scenario_run_number(run, run->draws),
        generator_state_text(generator_of(run), scenario_run_number(run, scenario_run_last_state(run))).text);
}

static void print_item(json_t *item, bool first) {
    fputs(first ? "" : ", ", stdout);
    json_dumpf(item ? item : json_null(), stdout, JSON_ENCODE_ANY);
    json_decref(item);
}

void scenario_run_print_json(const ScenarioRun *run, bool each_draw) {
    printf("{\"met\": %s, \"frames\": %" PRIu64 ", \"draws\": %" PRIu64 ", \"state\": ",
           scenario_run_is_met(run) ? "true" : "false", frames_of(run), scenario_run_number(run, run->draws));
    print_wide_json(scenario_run_number(run, scenario_run_last_state(run)));
    fputs(", \"events\": [", stdout);
    for (size_t i = 0; i < run->event_count; i++) {
        print_item(scenario_run_event_json(run, i), i == 0);
    }
    fputs(each_draw ? "], \"log\": [" : "", stdout);
    for (size_t i = 0; each_draw && i < run->runner.draw_count; i++) {
        const RngDraw *draw = &run->runner.draws[i];
        print_item(json_pack("{sI so sI sI sb so}", "frame", (json_int_t)draw->frame, "by",
                             json_text(span_of(draw->by)), "max", (json_int_t)draw->max, "value",
                             (json_int_t)draw->value, "repeat", draw->repeat, "state",
                             wide_json(draw->state)),
                   i == 0);
    }
    puts("]}");
}

static void begin_json(const FindPrinter *printer) {
    if (printer->json && printer->printed == 0) {
        printf("{\"%s\": [", printer->run->wait_count > 0 ? "waits" : "states");
    }
}

bool find_print_result(void *context, const uint64_t *inputs, size_t count) {
    FindPrinter *printer = context;
    const ScenarioRun *run = printer->run;
    if (printer->json && printer->printed > 0) {
        fputs(", ", stdout);
    }
    begin_json(printer);
    if (run->wait_count > 0) {
        for (size_t i = 0; i < count; i++) {
            if (printer->json) {
                printf("%s%d", i > 0 ? ", " : "[", (int32_t)inputs[i]);
            } else {
                printf("%s%s=%d", i > 0 ? " " : "", run->wait_words[i]->name, (int32_t)inputs[i]);
            }
        }
        putchar(printer->json ? ']' : '\n');
    } else if (printer->json) {
        print_wide_json(inputs[0]);
    } else {
        puts(generator_state_text(generator_of(run), inputs[0]).text);
    }
    if (printer->printed++ < FLUSHED_RESULTS) {
        fflush(stdout);
    }
    return !ferror(stdout);
}

void find_print_end(const FindPrinter *printer, const FindResults *findings, double seconds) {
    begin_json(printer);
    if (printer->json) {
        printf("], \"count\": %" PRIu64 ", \"tried\": %" PRIu64 ", \"complete\": %s, \"seconds\": %.3f}\n",
               findings->found, findings->tried, findings->stopped ? "false" : "true", seconds);
    } else if (!findings->visit) {
        printf("%" PRIu64 "\n", findings->found);
    }
    if (!printer->json && findings->found > 0) {
        fflush(stdout);
        fprintf(stderr, "%" PRIu64 " of %" PRIu64 " tried, in %.2f s%s\n", findings->found, findings->tried,
                seconds, findings->stopped ? "; stopped at the limit (see --limit, --all and --count)" : "");
    }
}

static json_t *keys_json(const ScriptValue *keys, Error *error) {
    json_t *list = json_array();
    for (size_t i = 0; keys && i < keys->field_count; i++) {
        EventKey key;
        Buffer form = {0};
        if (key_read(&keys->fields[i], &key, error)) {
            key_describe(&key, &form);
        }
        json_array_append_new(list, json_text(span_of(buffer_text(&form))));
        buffer_free(&form);
    }
    return list;
}

json_t *rules_json(RngRules *rules, Error *error) {
    json_t *events = json_object();
    for (size_t i = 0; i < rules->event_count; i++) {
        const RngEvent *event = rng_rules_event(rules, rules->events[i].name, error);
        if (!event) {
            json_decref(events);
            return NULL;
        }
        const ScriptValue *results = script_field(event->source, "results");
        json_t *names = json_array();
        for (size_t n = 0; results && n < results->count; n++) {
            json_array_append_new(names, json_string(rng_result_name(&results->items[n])));
        }
        json_object_set_new(events, event->name,
                            json_pack("{so so so}", "help", json_text(span_of(event->help)), "keys",
                                      keys_json(script_field(event->source, "keys"), error), "results",
                                      names));
    }
    return json_pack("{so so}", "settings", keys_json(rules->settings, error), "events", events);
}

static void print_list(const char *title, const json_t *list) {
    if (json_array_size(list) > 0) {
        fputs(title, stdout);
        print_plain(list, "  ");
        putchar('\n');
    }
}

void rules_print(json_t *description) {
    const char *name = NULL;
    json_t *event = NULL;
    json_object_foreach(json_object_get(description, "events"), name, event) {
        printf("%s: %s\n", name, json_string_value(json_object_get(event, "help")));
        print_list("    keys:    ", json_object_get(event, "keys"));
        print_list("    results: ", json_object_get(event, "results"));
    }
    print_list("Settings, which any event takes and later ones keep:\n    ",
               json_object_get(description, "settings"));
}
