#include "workbench/rng/rules.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"
#include "base/shipped.h"
#include "profile/readers.h"
#include "workbench/rng/key.h"
#include "workbench/rng/results.h"

enum { EVENTS_LIMIT = 256, STEPS_LIMIT = 4096 };

// Each kind of step is known by its first field.
static const char *const *const step_fields[STEP_KINDS] = {
    [STEP_SET] = (const char *const[]){"set", "to", "at", "when", NULL},
    [STEP_GET] = (const char *const[]){"get", "from", "at", "when", NULL},
    [STEP_ADD] = (const char *const[]){"add", "into", "when", NULL},
    [STEP_CLEAR] = (const char *const[]){"clear", "when", NULL},
    [STEP_DRAW] = (const char *const[]){"draw", "into", "avoid", "by", "when", NULL},
    [STEP_DEAL] = (const char *const[]){"deal", "from", "at", "into", "by", "when", NULL},
    [STEP_TIMES] = (const char *const[]){"times", "counter", "steps", "when", NULL},
    [STEP_EACH] = (const char *const[]){"each", "from", "at", "counter", "steps", "when", NULL},
    [STEP_FAIL] = (const char *const[]){"fail", "when", NULL},
    [STEP_BLOCK] = (const char *const[]){"steps", "when", NULL},
};

bool rng_rules_variable(RngRules *rules, const char *name, const ScriptValue *place, uint32_t *variable,
                        Error *error) {
    for (*variable = 0; *variable < rules->variable_count; ++*variable) {
        if (strcmp(rules->names[*variable], name) == 0) {
            return true;
        }
    }
    if (rules->variable_count == VARIABLES_LIMIT) {
        return SCRIPT_FAIL(place, error, "a game has at most %d variables", VARIABLES_LIMIT);
    }
    if (!expr_scope_add_value(rules->scope, name, error)) {
        return SCRIPT_FAIL_IN(place, error);
    }
    if (rules->variable_count == VARIABLE_STATE) {
        expr_scope_set_type(rules->scope, name, EXPR_U32);
    }
    rules->names[rules->variable_count++] = name;
    return true;
}

static bool read_variable(RngRules *rules, const ScriptValue *source, uint32_t *variable, Error *error) {
    const char *name = NULL;
    return !source ||
           (script_text(source, &name, error) && rng_rules_variable(rules, name, source, variable, error));
}

static bool read_place(RngRules *rules, EventStep *step, Error *error) {
    const ScriptValue *from = script_field(step->source, "from");
    const ScriptValue *at = script_field(step->source, "at");
    const bool reads = step->kind == STEP_GET || step->kind == STEP_DEAL || step->kind == STEP_EACH;
    step->table = from && from->kind == SCRIPT_TABLE ? from : NULL;
    bool ok = (!reads || script_require(step->source, "from", error)) &&
              (step->kind != STEP_GET || script_require(step->source, "at", error)) &&
              (step->table || read_variable(rules, from, &step->list, error));
    const bool several = at && at->kind == SCRIPT_TABLE;
    const size_t most = step->table ? INDEXES_LIMIT : step->kind == STEP_GET || step->kind == STEP_SET;
    const size_t count = several ? at->count : at != NULL;
    if (ok && at && (count == 0 || count > most)) {
        return SCRIPT_FAIL(at, error, "it has %zu indexes, which do not fit this step", count);
    }
    for (; ok && step->index_count < count; step->index_count++) {
        ok = script_expr(several ? &at->items[step->index_count] : at, rules->scope,
                         &step->indexes[step->index_count], error);
    }
    return ok;
}

// What the step's first field holds.
static bool read_head(RngRules *rules, EventStep *step, Error *error) {
    const ScriptValue *head = script_field(step->source, step_fields[step->kind][0]);
    switch (step->kind) {
    case STEP_SET:
        return script_require(step->source, "to", error) &&
               read_variable(rules, head, &step->target, error) &&
               script_expr(script_field(step->source, "to"), rules->scope, &step->operand, error);
    case STEP_GET:
    case STEP_CLEAR:
    case STEP_EACH:
        return read_variable(rules, head, &step->target, error);
    case STEP_ADD:
    case STEP_DEAL:
        return script_require(step->source, "into", error) &&
               script_expr(head, rules->scope, &step->operand, error);
    case STEP_FAIL:
        return script_text(head, &step->label, error);
    case STEP_BLOCK:
        return true;
    default:
        return script_expr(head, rules->scope, &step->operand, error);
    }
}

static bool read_step(RngRules *rules, const ScriptValue *source, EventStep *step, Error *error);

static bool read_steps(RngRules *rules, const ScriptValue *list, EventStep *parent, Error *error) {
    if (!list || !script_check_list(list, 0, STEPS_LIMIT, error)) {
        return !list;
    }
    parent->steps = memory_new(list->count, sizeof *parent->steps, error);
    bool ok = parent->steps != NULL;
    for (; ok && parent->step_count < list->count; parent->step_count++) {
        ok = read_step(rules, &list->items[parent->step_count], &parent->steps[parent->step_count], error);
    }
    return ok;
}

static bool read_step(RngRules *rules, const ScriptValue *source, EventStep *step, Error *error) {
    *step = (EventStep){.source = source, .label = "draw"};
    while (!script_field(source, step_fields[step->kind][0])) {
        if (++step->kind == STEP_KINDS) {
            return SCRIPT_FAIL(
                source, error,
                "a step needs one of set, get, add, clear, draw, deal, times, each, fail or steps");
        }
    }
    const bool ok = script_check_fields(source, step_fields[step->kind], error) &&
                    script_expr(script_field(source, "when"), rules->scope, &step->when, error) &&
                    read_head(rules, step, error) &&
                    script_expr(script_field(source, "avoid"), rules->scope, &step->avoid, error) &&
                    read_place(rules, step, error) &&
                    read_variable(rules, script_field(source, "into"), &step->target, error) &&
                    read_variable(rules, script_field(source, "counter"), &step->counter, error) &&
                    script_text(script_field(source, "by"), &step->label, error) &&
                    read_steps(rules, script_field(source, "steps"), step, error);
    const bool reserved = step->target == VARIABLE_STATE || step->target == VARIABLE_DRAWS ||
                          (step->target == VARIABLE_FRAME && step->kind != STEP_SET) ||
                          (step->counter != VARIABLE_NONE && step->counter <= VARIABLE_FRAME);
    return ok && (!reserved ||
                  SCRIPT_FAIL(source, error,
                              "only draws change 'state' and 'draws', and only 'set' changes 'frame'"));
}

static void free_step(EventStep *step) {
    for (size_t i = 0; i < step->step_count; i++) {
        free_step(&step->steps[i]);
    }
    for (size_t i = 0; i < INDEXES_LIMIT; i++) {
        expr_free(step->indexes[i]);
    }
    expr_free(step->when);
    expr_free(step->operand);
    expr_free(step->avoid);
    free(step->steps);
}

static bool declare_keys(RngRules *rules, const ScriptValue *keys, Error *error) {
    bool ok = script_check_map(keys, error);
    for (size_t i = 0; ok && keys && i < keys->field_count; i++) {
        EventKey key;
        uint32_t variable = 0;
        ok = key_read(&keys->fields[i], &key, error) &&
             rng_rules_variable(rules, key.variable, key.source, &variable, error) &&
             (variable > VARIABLE_FRAME || SCRIPT_FAIL(key.source, error, "this name is taken"));
    }
    return ok;
}

static int name_letter(char letter) {
    return letter == '_' || letter == ' ' ? '-' : tolower((unsigned char)letter);
}

bool rng_rules_same_name(const char *a, const char *b) {
    for (; *a && name_letter(*a) == name_letter(*b); a++) {
        b++;
    }
    return *a == *b;
}

static RngEvent *find_event(const RngRules *rules, const char *name) {
    for (size_t i = 0; i < rules->event_count; i++) {
        if (rng_rules_same_name(rules->events[i].name, name)) {
            return &rules->events[i];
        }
    }
    return NULL;
}

const RngEvent *rng_rules_event(RngRules *rules, const char *name, Error *error) {
    RngEvent *event = find_event(rules, name);
    if (!event) {
        NameList events = {0};
        for (size_t i = 0; i < rules->event_count; i++) {
            names_add(&events, rules->events[i].name);
        }
        error_set(error, "there is no event '%s'; the events are %s", name, names_text(&events));
        return NULL;
    }
    if (event->body.source) {
        return event;
    }
    event->body = (EventStep){.kind = STEP_BLOCK, .source = event->source};
    return declare_keys(rules, script_field(event->source, "keys"), error) &&
                   read_steps(rules, script_field(event->source, "steps"), &event->body, error) &&
                   results_check(script_field(event->source, "results"), error)
               ? event
               : NULL;
}

// A name that is there already keeps its event.
static bool list_events(RngRules *rules, const ScriptValue *table, Error *error) {
    static const char *const known[] = {"help", "keys", "steps", "results", NULL};
    bool ok = script_check_map(table, error);
    for (size_t i = 0; ok && table && i < table->field_count; i++) {
        RngEvent event = {.name = table->fields[i].name, .source = &table->fields[i], .help = ""};
        ok = script_check_fields(event.source, known, error) &&
             script_text(script_field(event.source, "help"), &event.help, error) &&
             (rules->event_count < EVENTS_LIMIT ||
              SCRIPT_FAIL(table, error, "a game has at most %d events", EVENTS_LIMIT));
        if (ok && !find_event(rules, event.name)) {
            rules->events[rules->event_count++] = event;
        }
    }
    return ok;
}

static bool declare_kept(RngRules *rules, const ScriptValue *root, Error *error) {
    static const char *const built_in[] = {"_", "state", "draws", "frame"};
    const ScriptValue *memory = script_field(root, "memory");
    uint32_t variable = 0;
    bool ok = script_check_list(memory, 0, VARIABLES_LIMIT, error);
    for (size_t i = 0; ok && i < COUNT_OF(built_in); i++) {
        ok = rng_rules_variable(rules, built_in[i], root, &variable, error);
    }
    for (size_t i = 0; ok && memory && i < memory->count; i++) {
        ok = read_variable(rules, &memory->items[i], &variable, error);
    }
    rules->settings = script_field(root, "settings");
    ok = ok && declare_keys(rules, rules->settings, error);
    rules->kept_count = rules->variable_count;
    return ok;
}

RngRules *rng_rules_from_script(Script *script, Error *error) {
    const ShippedFile *general = shipped_find("workbench/rng/assets/events.lua");
    RngRules *rules = script ? memory_new(1, sizeof *rules, error) : NULL;
    if (!rules) {
        script_free(script);
        return NULL;
    }
    rules->script = script;
    if (generator_read(script_root(script), &rules->generator, error) &&
        (rules->general =
             script_parse(general->name, general->start, (size_t)(general->end - general->start), error)) &&
        (rules->scope = expr_scope_new(NULL, EXPR_NO_MEMORY, error)) &&
        (rules->events = memory_new(EVENTS_LIMIT, sizeof *rules->events, error)) &&
        declare_kept(rules, script_root(rules->script), error) &&
        list_events(rules, script_field(script_root(rules->script), "events"), error) &&
        list_events(rules, script_root(rules->general), error)) {
        return rules;
    }
    rng_rules_free(rules);
    return NULL;
}

RngRules *rng_rules_load(const char *game, Error *error) {
    return rng_rules_from_script(script_load_game(game, "rng.lua", error), error);
}

void rng_rules_free(RngRules *rules) {
    if (!rules) {
        return;
    }
    for (size_t i = 0; rules->events && i < rules->event_count; i++) {
        free_step(&rules->events[i].body);
    }
    free(rules->events);
    expr_scope_free(rules->scope);
    script_free(rules->general);
    script_free(rules->script);
    free(rules);
}
