#include "profile/script.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/shipped.h"
#include "base/text.h"
#include "profile/script_internal.h"

enum { SCRIPT_SIZE_LIMIT = 4 << 20 };

static Script *parse(const char *path, const void *bytes, size_t size, ScriptDefines *defines, Error *error) {
    Script *script = memory_new(1, sizeof *script, error);
    if (!script) {
        return NULL;
    }
    script->root.script = script;
    script->path = memory_format(error, "%s", path);
    if (!script->path || !script_source_prepare(script, bytes, size, error) ||
        !script_sandbox_run(script, defines, error) || !script_source_check(script, error)) {
        script_free(script);
        return NULL;
    }
    return script;
}

Script *script_parse(const char *path, const void *bytes, size_t size, Error *error) {
    return parse(path, bytes, size, NULL, error);
}

Script *script_load_defined(const char *path, ScriptDefines *defines, Error *error) {
    Buffer contents = {0};
    if (!file_read(path, SCRIPT_SIZE_LIMIT, &contents, error)) {
        return NULL;
    }
    Script *script = parse(path, contents.data, contents.size, defines, error);
    buffer_free(&contents);
    return script;
}

Script *script_load(const char *path, Error *error) {
    return script_load_defined(path, NULL, error);
}

// If there is no such game, `others` ends up with the games that have such a file.
static const ShippedFile *find_game(const char *game, const char *file, Error *others) {
    others->text[0] = '\0';
    for (const ShippedFile *shipped = shipped_files; shipped->name; shipped++) {
        Span rest = span_of(shipped->name);
        const Span folder = span_cut(&rest, '/');
        if (!span_is(rest, file)) {
            continue;
        }
        if (span_is(folder, game)) {
            return shipped;
        }
        error_set(others, "%s%.*s, ", others->text, SPAN_ARGS(folder));
    }
    return NULL;
}

bool script_game_is_shipped(const char *game, const char *file) {
    return find_game(game, file, &(Error){0}) != NULL;
}

Script *script_load_game(const char *game, const char *file, Error *error) {
    Error others;
    const ShippedFile *shipped = find_game(game, file, &others);
    if (shipped) {
        return script_parse(shipped->name, shipped->start, (size_t)(shipped->end - shipped->start), error);
    }
    if (strpbrk(game, "./\\") || file_exists(game)) {
        return script_load(game, error);
    }
    error_set(error, "there is no game '%s'; give %sor the path of your own file", game, others.text);
    return NULL;
}

static void free_value(ScriptValue *value) {
    for (size_t i = 0; i < value->count + value->field_count; i++) {
        free_value(&value->items[i]); // the fields follow the items
    }
    free(value->items);
    free(value->text);
    free(value->name);
}

void script_free(Script *script) {
    if (script) {
        script_free_merged(&script->merged);
        script_free(script->base);
        free_value(&script->root);
        buffer_free(&script->source);
        free(script->path);
        free(script);
    }
}

const ScriptValue *script_root(const Script *script) {
    return script->base ? &script->merged : &script->root;
}

const Script *script_base(const Script *script) {
    return script->base;
}

const char *script_name(const Script *script) {
    return script->path;
}

static void append_path(Buffer *path, const ScriptValue *value) {
    if (!value->parent) {
        return;
    }
    append_path(path, value->parent);
    if (value->name) {
        buffer_format(path, "%s%s", path->size > 0 ? "." : "", value->name);
    } else {
        buffer_format(path, "[%zu]", (size_t)(value - value->parent->items) + 1);
    }
}

void script_locate(const ScriptValue *value, Error *error) {
    Buffer path = {0};
    append_path(&path, value);
    if (path.size > 0) {
        error_prefix(error, "%.200s", buffer_text(&path));
    }
    buffer_free(&path);
    const size_t line = script_source_line(value);
    if (line > 0) {
        error_prefix(error, "%s:%zu", value->script->path, line);
    } else {
        error_prefix(error, "%s", value->script->path);
    }
}

static int compare_with_field(const void *name, const void *field) {
    return strcmp(name, ((const ScriptValue *)field)->name);
}

const ScriptValue *script_field(const ScriptValue *table, const char *name) {
    if (!table || table->field_count == 0) {
        return NULL;
    }
    return bsearch(name, table->fields, table->field_count, sizeof *table->fields, compare_with_field);
}

static bool check_kind(const ScriptValue *value, ScriptKind kind, Error *error) {
    static const char *const names[] = {"true or false", "a whole number", "a number with a fraction",
                                        "text in quotes", "a table in braces"};
    return value->kind == kind ||
           SCRIPT_FAIL(value, error, "it must be %s, not %s", names[kind], names[value->kind]);
}

bool script_require(const ScriptValue *table, const char *name, Error *error) {
    return check_kind(table, SCRIPT_TABLE, error) &&
           (script_field(table, name) || SCRIPT_FAIL(table, error, "the field '%s' is missing", name));
}

bool script_check_version(const ScriptValue *root, const char *name, int64_t latest, Error *error) {
    const ScriptValue *field = script_field(root, name);
    int64_t version = latest;
    return script_integer(field, 1, INT64_MAX, &version, error) &&
           (version <= latest || SCRIPT_FAIL(field, error, "this file needs a newer frameshave"));
}

// Ends a message with the nearest of the names, or else with all of them.
static bool fail_with_names(const ScriptValue *value, const char *what, const char *word,
                            const char *const *names, size_t count, Error *error) {
    const char *nearest = text_nearest(span_of(word), names, count);
    if (nearest) {
        return SCRIPT_FAIL(value, error, "there is no %s '%s'; did you mean '%s'?", what, word, nearest);
    }
    const NameList all = names_join(names, count);
    return SCRIPT_FAIL(value, error, "there is no %s '%s'; the %ss are %s", what, word, what,
                       names_text(&all));
}

bool script_check_map(const ScriptValue *table, Error *error) {
    return !table || (check_kind(table, SCRIPT_TABLE, error) &&
                      (table->count == 0 ||
                       SCRIPT_FAIL(&table->items[0], error, "it has no name; write it as name = value")));
}

bool script_check_fields(const ScriptValue *table, const char *const *known, Error *error) {
    if (!script_check_map(table, error)) {
        return false;
    }
    for (size_t i = 0; table && i < table->field_count; i++) {
        const ScriptValue *field = &table->fields[i];
        size_t at = 0;
        while (known[at] && strcmp(known[at], field->name) != 0) {
            at++;
        }
        if (!known[at]) {
            return fail_with_names(field, "field", field->name, known, at, error);
        }
    }
    return true;
}

bool script_check_list(const ScriptValue *list, size_t fewest, size_t most, Error *error) {
    if (!list || !check_kind(list, SCRIPT_TABLE, error)) {
        return !list;
    }
    if (list->field_count > 0) {
        return SCRIPT_FAIL(&list->fields[0], error, "this is a list, whose items have no names");
    }
    if (list->count < fewest || list->count > most) {
        return SCRIPT_FAIL(list, error, "it has %zu items; give at %s %zu", list->count,
                           list->count < fewest ? "least" : "most", list->count < fewest ? fewest : most);
    }
    return true;
}

bool script_boolean(const ScriptValue *value, bool *result, Error *error) {
    if (!value || !check_kind(value, SCRIPT_BOOLEAN, error)) {
        return !value;
    }
    *result = value->integer != 0;
    return true;
}

bool script_integer(const ScriptValue *value, int64_t low, int64_t high, int64_t *result, Error *error) {
    if (value && value->kind == SCRIPT_TEXT) {
        return text_integer((Span){value->text, value->length}, low, high, result, error) ||
               SCRIPT_FAIL_IN(value, error);
    }
    if (!value || !check_kind(value, SCRIPT_INTEGER, error)) {
        return !value;
    }
    if (value->integer < low || value->integer > high) {
        return SCRIPT_FAIL(value, error, "%" PRId64 " is out of range; give %" PRId64 " to %" PRId64,
                           value->integer, low, high);
    }
    *result = value->integer;
    return true;
}

bool script_unsigned(const ScriptValue *value, uint32_t low, uint32_t high, uint32_t *result, Error *error) {
    int64_t number = *result;
    const bool read = script_integer(value, low, high, &number, error);
    *result = (uint32_t)number;
    return read;
}

bool script_text(const ScriptValue *value, const char **result, Error *error) {
    if (!value || !check_kind(value, SCRIPT_TEXT, error)) {
        return !value;
    }
    *result = value->text;
    return true;
}

bool script_choice(const ScriptValue *value, const char *const *choices, size_t count, size_t *chosen,
                   Error *error) {
    if (!value || !check_kind(value, SCRIPT_TEXT, error)) {
        return !value;
    }
    for (size_t i = 0; i < count; i++) {
        if (span_is(span_trim(span_of(value->text)), choices[i])) {
            *chosen = i;
            return true;
        }
    }
    return fail_with_names(value, "choice", value->text, choices, count, error);
}

bool script_path(const ScriptValue *value, char **result, Error *error) {
    if (!value || !check_kind(value, SCRIPT_TEXT, error)) {
        return !value;
    }
    if (value->length == 0) {
        return SCRIPT_FAIL(value, error, "the path is empty");
    }
    if (strpbrk(value->text, "\a\b\f\n\r\t\v")) {
        return SCRIPT_FAIL(value, error, "Lua has read a \\ as an escape" SCRIPT_BACKSLASH_ADVICE);
    }
    *result = path_beside(value->script->path, value->text, error);
    return *result != NULL;
}
