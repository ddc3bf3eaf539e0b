#include "workbench/live/hook.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "workbench/rng/generator_file.h"

#define FARTHEST ((int64_t)1 << 47)
enum { USUAL_GUEST_SIZE = 0x10000, FORMAT = 1 };

static bool read_type(const ScriptValue *value, HookType *type, Error *error) {
    static const struct {
        const char *name;
        HookType type;
    } wide_types[] = {
        {"f32", {{.size = 4}, true}},
        {"f32be", {{.size = 4, .big_endian = true}, true}},
        {"f64", {{.size = 8}, true}},
        {"f64be", {{.size = 8, .big_endian = true}, true}},
        {"s64", {{.size = 8, .is_signed = true}, false}},
    };
    const char *name = NULL;
    if (!value || !script_text(value, &name, error)) {
        return !value;
    }
    for (size_t i = 0; i < COUNT_OF(wide_types); i++) {
        if (span_is(span_of(name), wide_types[i].name)) {
            *type = wide_types[i].type;
            return true;
        }
    }
    return expr_type_parse(span_of(name), &type->layout, error) ||
           SCRIPT_FAIL(value, error, "%s; a hook also takes s64, f32 and f64", error->text);
}

static bool read_offset(const ScriptValue *value, int64_t *offset, Error *error) {
    return script_integer(value, -FARTHEST, FARTHEST, offset, error);
}

static bool check_name(Hook *hook, const ScriptValue *name, Error *error) {
    static const char *const columns[] = {"seconds", "frames", "hall_of_fame", "draws", "draws_per_frame"};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (strcmp(name->text, columns[i]) == 0) {
            return SCRIPT_FAIL(name, error, "'%s' is a column that scan adds; choose another name",
                               name->text);
        }
    }
    return expr_scope_add_value(hook->scope, name->text, error) || SCRIPT_FAIL_IN(name, error);
}

static bool read_value(Hook *hook, const ScriptValue *table, Error *error) {
    static const char *const known[] = {"name", "offset", "type", "path", NULL};
    HookValue *value = &hook->values[hook->value_count++];
    value->type.layout = EXPR_U8;
    const ScriptValue *path = script_field(table, "path");
    if (!script_check_fields(table, known, error) || !script_require(table, "name", error) ||
        !script_require(table, "offset", error) ||
        !script_text(script_field(table, "name"), &value->name, error) ||
        !check_name(hook, script_field(table, "name"), error) ||
        !read_offset(script_field(table, "offset"), &value->offset, error) ||
        !read_type(script_field(table, "type"), &value->type, error) ||
        !script_check_list(path, 0, HOOK_PATH_LIMIT, error)) {
        return false;
    }
    if (!value->type.is_real) {
        expr_scope_set_type(hook->scope, value->name, value->type.layout);
    }
    for (; path && value->path_length < path->count; value->path_length++) {
        if (!read_offset(&path->items[value->path_length], &value->path[value->path_length], error)) {
            return false;
        }
    }
    return true;
}

static bool read_values(Hook *hook, const ScriptValue *list, Error *error) {
    if (!script_check_list(list, 0, HOOK_VALUES_LIMIT, error)) {
        return false;
    }
    for (size_t i = 0; list && i < list->count; i++) {
        if (!read_value(hook, &list->items[i], error)) {
            return false;
        }
    }
    return true;
}

static bool read_anchor(Hook *hook, const ScriptValue *root, Error *error) {
    const ScriptValue *pattern = script_field(root, "pattern");
    const char *text = NULL;
    if (!script_text(pattern, &text, error) ||
        !script_text(script_field(root, "module"), &hook->module, error)) {
        return false;
    }
    if (!text == !hook->module) {
        return SCRIPT_FAIL(root, error, "a hook needs either `pattern` or `module`");
    }
    return !text || pattern_parse(&hook->pattern, text, error) || SCRIPT_FAIL_IN(pattern, error);
}

static bool read_pointers(Hook *hook, const ScriptValue *root, Error *error) {
    const ScriptValue *pointer = script_field(root, "pointer");
    hook->has_guest = script_field(root, "guest") != NULL;
    hook->pointer.layout.size = hook->has_guest ? 2 : 8;
    return read_offset(script_field(root, "guest"), &hook->guest, error) &&
           read_type(pointer, &hook->pointer, error) &&
           (!hook->pointer.is_real || SCRIPT_FAIL(pointer, error, "a pointer is a whole number"));
}

static bool read_validity(Hook *hook, const ScriptValue *valid, Error *error) {
    const char *text = NULL;
    if (!valid || !script_text(valid, &text, error)) {
        return !valid;
    }
    hook->valid = expr_compile(hook->scope, text, error);
    return hook->valid || SCRIPT_FAIL_IN(valid, error);
}

// A field that names one of the hook's whole-numbered values.
static bool read_reference(const Hook *hook, const ScriptValue *table, const char *field, int32_t *index,
                           Error *error) {
    const char *name = NULL;
    if (!script_require(table, field, error) || !script_text(script_field(table, field), &name, error)) {
        return false;
    }
    for (size_t i = 0; i < hook->value_count; i++) {
        if (strcmp(hook->values[i].name, name) == 0 && !hook->values[i].type.is_real) {
            *index = (int32_t)i;
            return true;
        }
    }
    return SCRIPT_FAIL(script_field(table, field), error, "`values` has no whole number called '%s'", name);
}

// A shipped game's name, or a file as seen from the hook's folder. The caller frees it.
static bool read_game(const ScriptValue *table, char **game, Error *error) {
    const ScriptValue *value = script_field(table, "game");
    const char *text = NULL;
    if (!script_require(table, "game", error) || !script_text(value, &text, error)) {
        return false;
    }
    if (strpbrk(text, "./\\")) {
        return script_path(value, game, error);
    }
    *game = memory_format(error, "%s", text);
    return *game != NULL;
}

static bool read_rng(Hook *hook, const ScriptValue *table, Error *error) {
    static const char *const known[] = {"game", "state", NULL};
    char *game = NULL;
    const bool read =
        !table || (script_check_fields(table, known, error) && read_game(table, &game, error) &&
                   read_reference(hook, table, "state", &hook->rng_state, error) &&
                   (generator_load(game, &hook->generator, error) || SCRIPT_FAIL_IN(table, error)));
    free(game);
    return read;
}

static bool read_timer(Hook *hook, const ScriptValue *table, Error *error) {
    static const char *const known[] = {"game", "minutes", "ticks", NULL};
    char *game = NULL;
    const bool read = !table || (script_check_fields(table, known, error) && read_game(table, &game, error) &&
                                 read_reference(hook, table, "minutes", &hook->timer_minutes, error) &&
                                 read_reference(hook, table, "ticks", &hook->timer_ticks, error) &&
                                 (timer_load(game, &hook->timer, error) || SCRIPT_FAIL_IN(table, error)));
    free(game);
    return read;
}

static bool read_hook(Hook *hook, Error *error) {
    static const char *const known[] = {"format", "pattern", "module", "guest", "guest_size", "pointer",
                                        "values", "valid",   "rng",    "timer", NULL};
    const ScriptValue *root = script_root(hook->script);
    hook->guest_size = USUAL_GUEST_SIZE;
    return script_check_version(root, "format", FORMAT, error) && script_check_fields(root, known, error) &&
           read_anchor(hook, root, error) && read_pointers(hook, root, error) &&
           script_integer(script_field(root, "guest_size"), 1, UINT32_MAX, &hook->guest_size, error) &&
           read_values(hook, script_field(root, "values"), error) &&
           read_validity(hook, script_field(root, "valid"), error) &&
           read_rng(hook, script_field(root, "rng"), error) &&
           read_timer(hook, script_field(root, "timer"), error);
}

Hook *hook_load(const char *game, const ExprScope *outer, Error *error) {
    Hook *hook = memory_new(1, sizeof *hook, error);
    if (!hook) {
        return NULL;
    }
    hook->rng_state = hook->timer_minutes = hook->timer_ticks = HOOK_NO_VALUE;
    hook->scope = expr_scope_new(outer, EXPR_MEMORY, error);
    hook->script = hook->scope ? script_load_game(game, "hook.lua", error) : NULL;
    if (!hook->script || !read_hook(hook, error)) {
        hook_free(hook);
        return NULL;
    }
    return hook;
}

void hook_free(Hook *hook) {
    if (hook) {
        for (size_t i = 0; i < hook->value_count; i++) {
            expr_free(hook->values[i].formula);
        }
        expr_free(hook->valid);
        expr_scope_free(hook->scope);
        script_free(hook->script);
        free(hook);
    }
}

bool hook_add_formula(Hook *hook, const char *text, Error *error) {
    if (hook->value_count == HOOK_VALUES_LIMIT) {
        return FAIL(error, "a hook can show at most %d values", HOOK_VALUES_LIMIT);
    }
    Expr *formula = expr_compile(hook->scope, text, error);
    if (formula) {
        hook->values[hook->value_count++] = (HookValue){.name = text, .formula = formula};
    }
    return formula != NULL;
}
