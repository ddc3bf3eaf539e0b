#include "workbench/password/decode.h"

#include <string.h>

#include "workbench/password/layer.h"
#include "workbench/password/notation.h"

static void check_formulas(const Codec *codec, CodecProgress *progress) {
    for (size_t i = 0; i < codec->field_count; i++) {
        const PasswordField *field = &codec->fields[i];
        uint32_t *value = &progress->values.at[i];
        const uint32_t result =
            field->formula ? codec_evaluate(codec, field->formula, &progress->values) : *value;
        if (field->role == FIELD_DERIVED) {
            *value = result;
        } else if (*value != result) {
            progress_fault(progress, "%s is %u, but should be %u", field->name, *value, result);
        }
    }
    const char *broken = codec_broken_rule(codec, &progress->values);
    if (broken) {
        progress_fault(progress, "%s", broken);
    }
}

static const ScriptValue *find_special(const Codec *codec, const PasswordCells *cells) {
    const PasswordText written = notation_write(codec, cells, false);
    for (size_t i = 0; codec->specials && i < codec->specials->count; i++) {
        const ScriptValue *start = script_field(&codec->specials->items[i], "starts");
        if (strncmp(written.text, start->text, start->length) == 0) {
            return &codec->specials->items[i];
        }
    }
    return NULL;
}

bool password_decode(const Codec *codec, const char *text, DecodedPassword *decoded, Error *error) {
    if (!notation_parse(codec, text, decoded->stages, error)) {
        return false;
    }
    decoded->fault.text[0] = '\0';
    CodecProgress progress = {.codec = codec, .fault = &decoded->fault};
    if (!notation_is_whole(codec, decoded->stages)) {
        progress_fault(&progress, "it does not have exactly %u dots", codec->notation.dots);
    }
    for (size_t i = 0; i < codec->layer_count; i++) {
        decoded->stages[i + 1] = decoded->stages[i];
        codec->layers[i].kind->decode(&codec->layers[i], &progress, &decoded->stages[i + 1]);
    }
    check_formulas(codec, &progress);
    decoded->values = progress.values;
    decoded->special = find_special(codec, decoded->stages);
    const ScriptValue *accepted = script_field(decoded->special, "valid");
    decoded->valid = accepted ? accepted->integer != 0 : decoded->fault.text[0] == '\0';
    return true;
}
