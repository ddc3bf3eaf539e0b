#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/command.h"
#include "cli/workbench/password_output.h"
#include "workbench/password/field.h"

typedef Status CodecAction(const Call *call, const Codec *codec, Error *error);

static Status with_codec(const Call *call, CodecAction *action, Error *error) {
    Codec *codec = codec_load(call->words[0], call_text(call, "revision"), error);
    const Status status = codec ? action(call, codec, error) : STATUS_BAD_INPUT;
    codec_free(codec);
    return status;
}

// A password with gaps may come as several words.
static bool decode_words(const Call *call, const Codec *codec, DecodedPassword *decoded, Error *error) {
    Buffer text = {0};
    for (size_t i = 1; i < call->word_count; i++) {
        buffer_format(&text, "%s%s", i > 1 ? " " : "", call->words[i]);
    }
    const bool ok = buffer_ok(&text, error) && password_decode(codec, buffer_text(&text), decoded, error);
    buffer_free(&text);
    return ok;
}

// Adds "valid_NAME" for each revision of the game.
static bool check_revisions(const Call *call, const Codec *codec, json_t *result, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && codec->revisions && i < codec->revisions->count; i++) {
        const char *name = script_field(&codec->revisions->items[i], "name")->text;
        Codec *other = codec_load(call->words[0], name, error);
        char *key = memory_format(error, "valid_%s", name);
        DecodedPassword decoded;
        ok = other && key && decode_words(call, other, &decoded, error);
        json_object_set_new(result, key, ok ? json_boolean(decoded.valid) : NULL);
        if (ok && decoded.valid && !json_is_true(json_object_get(result, "valid"))) {
            print_warning("this password is valid with --revision %s", name);
        }
        free(key);
        codec_free(other);
    }
    return ok;
}

static Status decode(const Call *call, const Codec *codec, Error *error) {
    DecodedPassword decoded;
    json_t *result = NULL;
    if (!decode_words(call, codec, &decoded, error) || !(result = password_json(codec, &decoded, error)) ||
        !check_revisions(call, codec, result, error)) {
        json_decref(result);
        return STATUS_BAD_INPUT;
    }
    const Status status = decoded.valid ? STATUS_DONE : STATUS_NO;
    error->text[0] = '\0';
    if (call->json) {
        return print_json(result, status, error);
    }
    password_print(codec, &decoded, result);
    json_decref(result);
    return status;
}

static Status explain(const Call *call, const Codec *codec, Error *error) {
    DecodedPassword decoded;
    if (!decode_words(call, codec, &decoded, error)) {
        return STATUS_BAD_INPUT;
    }
    const Status status = decoded.valid ? STATUS_DONE : STATUS_NO;
    if (call->json) {
        return print_json(password_layers_json(codec, &decoded), status, error);
    }
    password_print_layers(codec, &decoded);
    return status;
}

static bool select_fields(const Call *call, const Codec *codec, bool fixed, FieldSelection *selection,
                          Error *error) {
    const char *from = call_text(call, "from");
    DecodedPassword decoded;
    if (from && !password_decode(codec, from, &decoded, error)) {
        return FAIL_IN(error, "--from");
    }
    if (from && decoded.fault.text[0] != '\0') {
        print_warning("--from: this password is not valid, so its fields may make no sense: %s",
                      decoded.fault.text);
    }
    *selection =
        from || fixed ? selection_of_one(codec, from ? &decoded.values : NULL) : selection_of_all(codec);
    bool ok = true;
    for (size_t i = 1; ok && i < call->word_count; i++) {
        ok = selection_narrow(codec, selection, span_of(call->words[i]), error);
    }
    return ok;
}

static Status encode(const Call *call, const Codec *codec, Error *error) {
    FieldSelection selection;
    PasswordCells cells;
    bool found = false;
    if (!select_fields(call, codec, true, &selection, error) ||
        !password_encode(codec, &selection, &cells, &found, error)) {
        return STATUS_BAD_INPUT;
    }
    if (call->json) {
        return print_json(
            json_pack("{ss?}", "password", found ? notation_write(codec, &cells, false).text : NULL),
            found ? STATUS_DONE : STATUS_NO, error);
    }
    if (found) {
        puts(notation_write(codec, &cells, true).text);
    }
    return found ? STATUS_DONE : STATUS_NO;
}

static Status list(const Call *call, const Codec *codec, Error *error) {
    const char *condition = call_text(call, "where");
    Expr *where = condition ? expr_compile(codec->scope, condition, error) : NULL;
    FieldSelection selection;
    PasswordList found = {0};
    bool ok = (where || !condition || FAIL_IN(error, "--where")) &&
              select_fields(call, codec, call_flag(call, "defaults"), &selection, error);
    selection.where = where;
    ok = ok && password_list(codec, &selection, 0, &found, error);
    if (ok) {
        password_print_list(codec, &found, call_flag(call, "fields"), call->json);
    }
    buffer_free(&found.texts);
    expr_free(where);
    if (ok && found.count == 0) {
        error_set(error, "no password has these fields");
    }
    return !ok ? STATUS_BAD_INPUT : found.count > 0 ? STATUS_DONE : STATUS_NO;
}

static Status fields(const Call *call, const Codec *codec, Error *error) {
    if (call->json) {
        return print_json(password_fields_json(codec), STATUS_DONE, error);
    }
    password_print_fields(codec);
    return STATUS_DONE;
}

static Status run_decode(const Call *call, Error *error) {
    return with_codec(call, decode, error);
}

static Status run_explain(const Call *call, Error *error) {
    return with_codec(call, explain, error);
}

static Status run_encode(const Call *call, Error *error) {
    return with_codec(call, encode, error);
}

static Status run_list(const Call *call, Error *error) {
    return with_codec(call, list, error);
}

static Status run_fields(const Call *call, Error *error) {
    return with_codec(call, fields, error);
}

static const Option revision_options[] = {
    {"revision", "NAME", "the game's revision, where they differ (default: the first)", 0}, {0}};
static const Option from_options[] = {
    {"from", "PASSWORD", "take the fields that are not given from this password", 0}, {0}};
static const Option list_options[] = {
    {"defaults", NULL, "give the fields that you leave out their default values", 0},
    {"where", "EXPR", "keep the passwords whose fields pass this test", 0},
    {"fields", NULL, "show each password's fields", 0},
    {0}};

const Command password_commands[] = {
    {.name = "password decode",
     .words = "GAME PASSWORD",
     .fewest_words = 2,
     .most_words = ANY_NUMBER,
     .summary = "Check a password, and show its contents and the passwords that mean the same",
     .example = "frameshave password decode bubble-bobble JIAIJ",
     .options = {revision_options},
     .run = run_decode},
    {.name = "password encode",
     .words = "GAME [FIELD=VALUE]...",
     .fewest_words = 1,
     .most_words = ANY_NUMBER,
     .summary = "Make a password from its fields",
     .example = "frameshave password encode mega-man-2 tanks=4 defeated=Air,Bubble",
     .options = {revision_options, from_options},
     .run = run_encode},
    {.name = "password list",
     .words = "GAME [FIELD=VALUE|LOW..HIGH|any]...",
     .fewest_words = 1,
     .most_words = ANY_NUMBER,
     .summary = "List every password that a game accepts",
     .example = "frameshave password list bubble-bobble level=100 --fields",
     .options = {revision_options, from_options, list_options},
     .run = run_list},
    {.name = "password explain",
     .words = "GAME PASSWORD",
     .fewest_words = 2,
     .most_words = ANY_NUMBER,
     .summary = "Show each step of decoding a password",
     .example = "frameshave password explain punch-out 005 737 5423",
     .options = {revision_options},
     .run = run_explain},
    {.name = "password fields",
     .words = "GAME",
     .fewest_words = 1,
     .most_words = 1,
     .summary = "List the fields of a game's passwords",
     .example = "frameshave password fields metroid",
     .options = {revision_options},
     .run = run_fields},
    {0}};
