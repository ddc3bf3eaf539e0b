#include "workbench/password/codec.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/names.h"
#include "profile/readers.h"
#include "workbench/password/field.h"
#include "workbench/password/layer.h"
#include "workbench/password/notation.h"

enum { REVISIONS_LIMIT = 8, SPECIALS_LIMIT = 256 };

// The table that holds the layers of the chosen revision.
static bool choose_revision(Codec *codec, const char *wanted, const ScriptValue **chosen, Error *error) {
    static const char *const known[] = {"name", "layers", NULL};
    const ScriptValue *root = script_root(codec->script);
    const ScriptValue *list = codec->revisions = script_field(root, "revisions");
    if (!list) {
        *chosen = root;
        return !wanted || FAIL(error, "%s has only one revision", script_name(codec->script));
    }
    if (script_field(root, "layers")) {
        return SCRIPT_FAIL(list, error, "give either 'layers' or 'revisions'");
    }
    NameList names = {0};
    bool ok = script_check_list(list, 1, REVISIONS_LIMIT, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        const char *name = "";
        ok = script_check_fields(&list->items[i], known, error) &&
             script_require(&list->items[i], "name", error) &&
             script_text(script_field(&list->items[i], "name"), &name, error);
        names_add(&names, name);
        if (wanted ? span_is(span_of(wanted), name) : i == 0) {
            *chosen = &list->items[i];
            codec->revision = name;
        }
    }
    return ok && (*chosen ||
                  FAIL(error, "there is no revision '%s'; the revisions are %s", wanted, names_text(&names)));
}

static bool read_layers(Codec *codec, const ScriptValue *holder, Error *error) {
    const ScriptValue *list = script_field(holder, "layers");
    if (!script_require(holder, "layers", error) || !script_check_list(list, 1, LAYERS_LIMIT - 1, error)) {
        return false;
    }
    codec->layers = memory_new(list->count + 1, sizeof *codec->layers, error);
    codec->shapes = memory_new(list->count + 2, sizeof *codec->shapes, error);
    bool ok = codec->layers && codec->shapes &&
              notation_read(script_root(codec->script), &codec->notation, codec->shapes, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = layer_add(codec, &list->items[i], error);
    }
    return ok && layer_add_last(codec, error);
}

static bool read_rules(Codec *codec, const ScriptValue *list, Error *error) {
    static const char *const known[] = {"test", "message", NULL};
    bool ok = script_check_list(list, 0, RULES_LIMIT, error);
    for (size_t i = 0; ok && list && i < list->count; i++) {
        const ScriptValue *item = &list->items[i];
        CodecRule *rule = &codec->rules[codec->rule_count++];
        ok = script_check_fields(item, known, error) && script_require(item, "test", error) &&
             script_require(item, "message", error) &&
             script_text(script_field(item, "message"), &rule->message, error) &&
             script_expr(script_field(item, "test"), codec->scope, &rule->test, error);
    }
    return ok;
}

// Any other spelling would never be found.
static bool check_start(const Notation *notation, const ScriptValue *start, Error *error) {
    for (const char *at = start->text; notation->columns == 0 && *at; at++) {
        if (!memchr(notation->symbols, *at, sizeof notation->symbols)) {
            return SCRIPT_FAIL(start, error, "write it without gaps, in the alphabet's own symbols");
        }
    }
    return true;
}

static bool check_specials(const Codec *codec, Error *error) {
    const ScriptValue *list = codec->specials;
    static const char *const known[] = {"starts", "note", "flag", "valid", NULL};
    bool ok = script_check_list(list, 0, SPECIALS_LIMIT, error);
    for (size_t i = 0; ok && list && i < list->count; i++) {
        const ScriptValue *item = &list->items[i];
        const char *text = NULL;
        bool valid = false;
        ok = script_check_fields(item, known, error) && script_require(item, "starts", error) &&
             script_require(item, "note", error) && script_text(script_field(item, "starts"), &text, error) &&
             check_start(&codec->notation, script_field(item, "starts"), error) &&
             script_text(script_field(item, "note"), &text, error) &&
             script_text(script_field(item, "flag"), &text, error) &&
             script_boolean(script_field(item, "valid"), &valid, error);
    }
    return ok;
}

static bool read_codec(Codec *codec, const char *revision, Error *error) {
    static const char *const known[] = {"format",  "alphabet", "grid",    "layers", "revisions",
                                        "derived", "rules",    "special", NULL};
    const ScriptValue *root = script_root(codec->script);
    const ScriptValue *holder = NULL;
    codec->specials = script_field(root, "special");
    return script_check_version(root, "format", 1, error) && script_check_fields(root, known, error) &&
           choose_revision(codec, revision, &holder, error) && read_layers(codec, holder, error) &&
           fields_finish(codec, script_field(root, "derived"), error) &&
           read_rules(codec, script_field(root, "rules"), error) && check_specials(codec, error);
}

Codec *codec_from_script(Script *script, const char *revision, Error *error) {
    Codec *codec = script ? memory_new(1, sizeof *codec, error) : NULL;
    if (!codec) {
        script_free(script);
        return NULL;
    }
    codec->script = script;
    codec->scope = expr_scope_new(NULL, EXPR_NO_MEMORY, error);
    if (codec->scope && read_codec(codec, revision, error)) {
        return codec;
    }
    codec_free(codec);
    return NULL;
}

Codec *codec_load(const char *game, const char *revision, Error *error) {
    return codec_from_script(script_load_game(game, "password.lua", error), revision, error);
}

void codec_free(Codec *codec) {
    if (!codec) {
        return;
    }
    for (size_t i = 0; i < codec->layer_count; i++) {
        layer_free(&codec->layers[i]);
    }
    for (size_t i = 0; i < codec->field_count; i++) {
        expr_free(codec->fields[i].formula);
    }
    for (size_t i = 0; i < codec->rule_count; i++) {
        expr_free(codec->rules[i].test);
    }
    expr_scope_free(codec->scope);
    script_free(codec->script);
    free(codec->layers);
    free(codec->shapes);
    free(codec);
}

int codec_unused_bits(const Codec *codec) {
    const CellShape *left = &codec->shapes[codec->layer_count - 1];
    int count = 0;
    for (uint32_t cell = 0; cell < left->count; cell++) {
        count += __builtin_popcount(left->masks[cell]);
    }
    return count;
}

uint32_t codec_evaluate(const Codec *codec, const Expr *expr, const FieldValues *values) {
    ExprValue slots[FIELDS_LIMIT];
    for (size_t i = 0; i < codec->field_count; i++) {
        slots[i] = (ExprValue){.all = (int32_t)values->at[i]};
    }
    return (uint32_t)expr_value(expr, &(ExprContext){.values = slots});
}

const PasswordField *codec_checksum_in(const Codec *codec, const Expr *expr) {
    for (uint32_t i = 0; expr && i < codec->field_count; i++) {
        if (codec->fields[i].role == FIELD_CHECKSUM && expr_uses_slot(expr, i)) {
            return &codec->fields[i];
        }
    }
    return NULL;
}

const char *codec_broken_rule(const Codec *codec, const FieldValues *values) {
    for (size_t i = 0; i < codec->rule_count; i++) {
        if (codec_evaluate(codec, codec->rules[i].test, values) == 0) {
            return codec->rules[i].message;
        }
    }
    return NULL;
}
