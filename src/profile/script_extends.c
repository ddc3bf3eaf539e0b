// Files that take parameters and build on each other. A merged table borrows its fields from the two files,
// so each value still knows its own file and line.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"
#include "profile/script_internal.h"

enum { CHAIN_LIMIT = 16 };

static bool is_map(const ScriptValue *value) {
    return value && value->kind == SCRIPT_TABLE && value->count == 0 && value->field_count > 0;
}

// A table of a file has its fields behind its items. One made here has no items.
void script_free_merged(ScriptValue *merged) {
    if (merged->items) {
        return;
    }
    for (size_t i = 0; i < merged->field_count; i++) {
        script_free_merged(&merged->fields[i]);
    }
    free(merged->fields);
}

static bool merge(const ScriptValue *base, const ScriptValue *own, ScriptValue *merged, Error *error);

// A base's table may be a merged one, which each script must own apart.
static bool borrow(const ScriptValue *value, ScriptValue *copy, Error *error) {
    *copy = *value;
    return value->items || !value->fields || merge(&(ScriptValue){0}, value, copy, error);
}

static bool merge(const ScriptValue *base, const ScriptValue *own, ScriptValue *merged, Error *error) {
    *merged =
        (ScriptValue){.kind = SCRIPT_TABLE, .name = own->name, .parent = own->parent, .script = own->script};
    merged->fields = memory_new(base->field_count + own->field_count, sizeof *merged->fields, error);
    bool ok = merged->fields != NULL;
    for (size_t b = 0, o = 0; ok && (b < base->field_count || o < own->field_count);) {
        const int order = o == own->field_count    ? -1
                          : b == base->field_count ? 1
                                                   : strcmp(base->fields[b].name, own->fields[o].name);
        const ScriptValue *old = order <= 0 ? &base->fields[b++] : NULL;
        const ScriptValue *field = order >= 0 ? &own->fields[o++] : old;
        const bool removes =
            order == 0 && field->kind == SCRIPT_BOOLEAN && !field->integer && old->kind != SCRIPT_BOOLEAN;
        if (!removes && (own->parent || strcmp(field->name, "extends") != 0)) {
            ScriptValue *slot = &merged->fields[merged->field_count++];
            ok = order == 0 && is_map(old) && is_map(field) ? merge(old, field, slot, error)
                                                            : borrow(field, slot, error);
        }
    }
    return ok;
}

static bool give(ScriptDefines *defines, const char *name, json_t *text, Error *error) {
    return json_object_set_new_nocheck(defines->given, name, text) == 0 || FAIL(error, "out of memory");
}

// The named fields of `extends` are defines, under those of the user and of the files that extend this one.
static bool pass_defines(const ScriptValue *extends, ScriptDefines *defines, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < extends->field_count; i++) {
        const ScriptValue *field = &extends->fields[i];
        const char *text = field->integer ? "true" : "false";
        if (json_object_get(defines->given, field->name)) {
            continue;
        }
        if (field->kind == SCRIPT_INTEGER || field->kind == SCRIPT_REAL) {
            ok = give(defines, field->name,
                      field->kind == SCRIPT_REAL ? json_sprintf("%.17g", field->real)
                                                 : json_sprintf("%" PRId64, field->integer),
                      error);
        } else {
            ok = (field->kind == SCRIPT_BOOLEAN || script_text(field, &text, error)) &&
                 give(defines, field->name, json_string_nocheck(text), error);
        }
    }
    return ok;
}

static bool check_asked(const ScriptDefines *defines, const char *name, const char *path, Error *error) {
    if (json_object_get(defines->asked, name)) {
        return true;
    }
    NameList names = {0};
    for (void *at = json_object_iter(defines->asked); at; at = json_object_iter_next(defines->asked, at)) {
        names_add(&names, json_object_iter_key(at));
    }
    return FAIL(error, "%s has no parameter '%s'; it has %s", path, name, names_text(&names));
}

static Script *load_chain(const char *path, ScriptDefines *defines, int depth, Error *error);

static bool load_base(Script *script, const ScriptValue *extends, ScriptDefines *defines, int depth,
                      Error *error) {
    const ScriptValue *name = extends->count == 1 ? &extends->items[0] : extends;
    char *path = NULL;
    bool ok =
        script_check_map(&script->root, error) && script_path(name, &path, error) &&
        (path_has_extension(path, ".lua") || SCRIPT_FAIL(extends, error, "%s is not a .lua file", path)) &&
        (depth < CHAIN_LIMIT ||
         SCRIPT_FAIL(extends, error, "more than %d files extend each other; does one extend itself?",
                     CHAIN_LIMIT)) &&
        (file_exists(path) || SCRIPT_FAIL(extends, error, "there is no file %s", path)) &&
        pass_defines(extends, defines, error) && (script->base = load_chain(path, defines, depth + 1, error));
    for (size_t i = 0; ok && i < extends->field_count; i++) {
        ok = check_asked(defines, extends->fields[i].name, path, error) ||
             SCRIPT_FAIL_IN(&extends->fields[i], error);
    }
    free(path);
    return ok && script_check_map(script_root(script->base), error) &&
           merge(script_root(script->base), &script->root, &script->merged, error);
}

static Script *load_chain(const char *path, ScriptDefines *defines, int depth, Error *error) {
    Script *script = script_load_defined(path, defines, error);
    const ScriptValue *extends = script ? script_field(&script->root, "extends") : NULL;
    if (extends && !load_base(script, extends, defines, depth, error)) {
        script_free(script);
        return NULL;
    }
    return script;
}

static bool read_define(const char *text, ScriptDefines *defines, Error *error) {
    Span value = span_of(text);
    const Span name = span_trim(span_cut(&value, '='));
    if (name.length == 0 || !strchr(text, '=')) {
        return FAIL(error, "--define: '%s' is not NAME=VALUE", text);
    }
    char *key = memory_format(error, "%.*s", SPAN_ARGS(name));
    const bool read = key && give(defines, key, json_string_nocheck(strchr(text, '=') + 1), error);
    free(key);
    return read;
}

Script *script_load_extended(const char *path, const char *const *defines, Error *error) {
    ScriptDefines all = {json_object(), json_object()};
    bool ok = (all.given && all.asked) || FAIL(error, "out of memory");
    for (size_t i = 0; ok && defines && defines[i]; i++) {
        ok = read_define(defines[i], &all, error);
    }
    Script *script = ok ? load_chain(path, &all, 0, error) : NULL;
    for (void *at = json_object_iter(all.given); script && at; at = json_object_iter_next(all.given, at)) {
        if (!check_asked(&all, json_object_iter_key(at), path, error)) {
            error_prefix(error, "--define");
            script_free(script);
            script = NULL;
        }
    }
    json_decref(all.given);
    json_decref(all.asked);
    return script;
}
