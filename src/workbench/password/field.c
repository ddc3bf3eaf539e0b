#include "workbench/password/field.h"

#include <ctype.h>

#include "base/names.h"
#include "profile/readers.h"

enum { FIELD_BITS = 32 };

PasswordField *field_add(Codec *codec, const ScriptValue *table, const char *name, FieldRole role,
                         Error *error) {
    if (codec->field_count == FIELDS_LIMIT) {
        error_set(error, "a codec has at most %d fields", FIELDS_LIMIT);
    } else if (script_field(table, "name") && !script_text(script_field(table, "name"), &name, error)) {
        return NULL;
    } else if (!name) {
        error_set(error, "a field needs a 'name'");
    } else if (expr_scope_add_value(codec->scope, name, error)) {
        PasswordField *field = &codec->fields[codec->field_count++];
        *field = (PasswordField){
            .name = name, .source = table, .role = role, .mask = UINT32_MAX, .max = UINT32_MAX};
        return field;
    }
    script_locate(table, error);
    return NULL;
}

static bool check_names(const PasswordField *field, Error *error) {
    bool ok = script_check_list(field->flags, 1, FIELD_BITS, error) && script_check_map(field->labels, error);
    for (size_t i = 0; ok && field->flags && i < field->flags->count; i++) {
        const char *name = NULL;
        ok = script_text(&field->flags->items[i], &name, error);
    }
    for (size_t i = 0; ok && field->labels && i < field->labels->field_count; i++) {
        const ScriptValue *label = &field->labels->fields[i];
        ok = (label->kind == SCRIPT_INTEGER && label->integer >= 0 && label->integer <= field->max) ||
             SCRIPT_FAIL(label, error, "it must be a number from 0 to %u", field->max);
    }
    return ok;
}

bool field_read_details(PasswordField *field, Error *error) {
    const ScriptValue *table = field->source;
    field->flags = script_field(table, "flags");
    field->labels = script_field(table, "labels");
    if (!script_boolean(script_field(table, "decimal"), &field->decimal, error) ||
        !script_boolean(script_field(table, "named"), &field->named, error)) {
        return false;
    }
    field_from_bits(field, field->mask, &field->max);
    return script_unsigned(script_field(table, "max"), 0, field->max, &field->max, error) &&
           script_unsigned(script_field(table, "default"), 0, field->max, &field->preset, error) &&
           check_names(field, error);
}

// Formulas run in the order of their fields, and before any checksum when encoding.
static bool check_order(const Codec *codec, const PasswordField *field, Error *error) {
    for (uint32_t i = 0; field->formula && i < codec->field_count; i++) {
        const PasswordField *used = &codec->fields[i];
        const bool ready = used->role == FIELD_FREE || (used < field && used->role != FIELD_CHECKSUM);
        if (!ready && expr_uses_slot(field->formula, i)) {
            return SCRIPT_FAIL(field->source, error, "its formula uses '%s', which is worked out later",
                               used->name);
        }
    }
    return true;
}

bool fields_finish(Codec *codec, const ScriptValue *derived, Error *error) {
    static const char *const known[] = {"name", "equals", "flags", "labels", "named", NULL};
    for (size_t i = 0; i < codec->field_count; i++) {
        if (codec->fields[i].mask > INT32_MAX) {
            expr_scope_set_type(codec->scope, codec->fields[i].name, EXPR_U32);
        }
    }
    bool ok = script_check_list(derived, 0, FIELDS_LIMIT, error);
    for (size_t i = 0; ok && derived && i < derived->count; i++) {
        const ScriptValue *item = &derived->items[i];
        PasswordField *field = NULL;
        ok = script_check_fields(item, known, error) && script_require(item, "equals", error) &&
             (field = field_add(codec, item, NULL, FIELD_DERIVED, error)) && field_read_details(field, error);
    }
    for (PasswordField *field = codec->fields; ok && field < codec->fields + codec->field_count; field++) {
        ok = script_expr(script_field(field->source, "equals"), codec->scope, &field->formula, error) &&
             check_order(codec, field, error);
    }
    return ok;
}

bool field_find(const Codec *codec, Span name, size_t *index, Error *error) {
    const char *names[FIELDS_LIMIT];
    for (*index = 0; *index < codec->field_count; ++*index) {
        names[*index] = codec->fields[*index].name;
        if (span_is(name, names[*index])) {
            return true;
        }
    }
    const char *nearest = text_nearest(name, names, codec->field_count);
    if (nearest) {
        return FAIL(error, "there is no field '%.*s'; did you mean '%s'?", SPAN_ARGS(name), nearest);
    }
    return FAIL(error, "there is no field '%.*s'; `password fields` lists them", SPAN_ARGS(name));
}

uint32_t field_to_bits(const PasswordField *field, uint32_t value) {
    uint32_t bits = field->decimal ? 0 : value;
    for (uint32_t shift = 0; field->decimal && shift < FIELD_BITS; shift += 4, value /= 10) {
        bits |= value % 10 << shift;
    }
    return bits;
}

// A digit above 9 counts as 9, which gives the largest value for a mask.
bool field_from_bits(const PasswordField *field, uint32_t bits, uint32_t *value) {
    bool clean = true;
    *value = field->decimal ? 0 : bits;
    for (uint32_t worth = 1; field->decimal && bits != 0; bits >>= 4, worth *= 10) {
        clean = clean && (bits & 15) <= 9;
        *value += worth * ((bits & 15) <= 9 ? bits & 15 : 9);
    }
    return clean;
}

static bool parse_flags(const PasswordField *field, Span text, uint32_t *value, Error *error) {
    *value = span_is(text, "all") ? field->max : 0;
    if (span_is(text, "all") || span_is(text, "none") || span_is(text, "-")) {
        return true;
    }
    while (text.length > 0) {
        const Span name = span_trim(span_cut(&text, ','));
        size_t bit = 0;
        while (bit < field->flags->count && !span_is(name, field->flags->items[bit].text)) {
            bit++;
        }
        if (bit == field->flags->count) {
            NameList flags = {0};
            for (size_t i = 0; i < field->flags->count; i++) {
                names_add(&flags, field->flags->items[i].text);
            }
            return FAIL(error, "there is no '%.*s'; give all, none, or some of %s", SPAN_ARGS(name),
                        names_text(&flags));
        }
        *value |= 1U << bit;
    }
    return true;
}

bool field_parse(const PasswordField *field, Span text, uint32_t *value, Error *error) {
    text = span_trim(text);
    for (size_t i = 0; field->labels && i < field->labels->field_count; i++) {
        if (span_is(text, field->labels->fields[i].name)) {
            *value = (uint32_t)field->labels->fields[i].integer;
            return true;
        }
    }
    if (field->flags && (text.length == 0 || (!isdigit((uint8_t)text.start[0]) && text.start[0] != '$'))) {
        return parse_flags(field, text, value, error);
    }
    int64_t number = span_is(text, "true") || span_is(text, "yes");
    const bool truth = field->max == 1 && (number || span_is(text, "false") || span_is(text, "no"));
    const bool ok = truth || text_integer(text, 0, field->max, &number, error);
    *value = (uint32_t)number;
    return ok || (field->labels &&
                  FAIL(error, "%s, or one of the names that `password fields` lists", error->text));
}

bool field_write_names(const PasswordField *field, uint32_t value, Buffer *text) {
    for (size_t i = 0; field->labels && i < field->labels->field_count; i++) {
        if (field->labels->fields[i].integer == value) {
            buffer_append_text(text, field->labels->fields[i].name);
            return true;
        }
    }
    const char *separator = "";
    for (size_t bit = 0; field->flags && bit < field->flags->count; bit++) {
        if (value >> bit & 1) {
            buffer_format(text, "%s%s", separator, field->flags->items[bit].text);
            separator = ",";
        }
    }
    if (field->flags && value == 0) {
        buffer_append_text(text, "-");
    }
    return field->flags != NULL;
}
