#include "cli/workbench/password_output.h"

#include <assert.h>
#include <stdio.h>

#include "base/json_text.h"
#include "workbench/password/field.h"
#include "workbench/password/layer.h"

enum { EQUIVALENTS_LIMIT = 1000, EQUIVALENTS_PRINTED = 8 };

static json_t *value_json(const PasswordField *field, uint32_t value) {
    Buffer names = {0};
    const bool named = field->named && field_write_names(field, value, &names);
    json_t *result = named ? json_text(span_of(buffer_text(&names))) : json_integer(value);
    buffer_free(&names);
    return result;
}

static json_t *values_json(const Codec *codec, const DecodedPassword *decoded, size_t first, size_t count) {
    json_t *object = json_object();
    for (size_t i = first; i < first + count; i++) {
        json_object_set_new(object, codec->fields[i].name,
                            value_json(&codec->fields[i], decoded->values.at[i]));
    }
    return object;
}

static void print_value(const PasswordField *field, uint32_t value) {
    Buffer names = {0};
    if (!field_write_names(field, value, &names)) {
        printf("%u", value);
    } else if (field->named) {
        fputs(buffer_text(&names), stdout);
    } else {
        printf("%u (%s)", value, buffer_text(&names));
    }
    buffer_free(&names);
}

// The fields, the cells that layers show, and the flags of the special passwords.
static json_t *all_values_json(const Codec *codec, const DecodedPassword *decoded) {
    json_t *object = values_json(codec, decoded, 0, codec->field_count);
    for (size_t i = 0; i < codec->layer_count; i++) {
        char hex[2 * CELLS_LIMIT + 1] = "";
        for (size_t cell = 0; codec->layers[i].shown_as && cell < codec->layers[i].shown_cells; cell++) {
            snprintf(hex + 2 * cell, 3, "%02X", decoded->stages[i + 1].at[cell]);
        }
        if (codec->layers[i].shown_as) {
            json_object_set_new(object, codec->layers[i].shown_as, json_string(hex));
        }
    }
    for (size_t i = 0; codec->specials && i < codec->specials->count; i++) {
        const ScriptValue *flag = script_field(&codec->specials->items[i], "flag");
        if (flag && !json_is_true(json_object_get(object, flag->text))) {
            json_object_set_new(object, flag->text,
                                json_boolean(decoded->special == &codec->specials->items[i]));
        }
    }
    return object;
}

static bool add_equivalents(const Codec *codec, const DecodedPassword *decoded, json_t *result,
                            Error *error) {
    const FieldSelection same = selection_of_one(codec, &decoded->values);
    PasswordList list = {0};
    PasswordCells canonical;
    bool found = false;
    // A codec with too many ways to try gets no equivalents, but is still decoded.
    found = password_encode(codec, &same, &canonical, &found, error) && found;
    const bool ok = !found || password_list(codec, &same, EQUIVALENTS_LIMIT, &list, error);
    if (ok && found) {
        json_t *texts = json_array();
        for (size_t i = 0; i < list.count; i++) {
            json_array_append_new(texts, json_string(password_list_at(&list, i)));
        }
        json_object_set_new(result, "canonical", json_string(notation_write(codec, &canonical, false).text));
        json_object_set_new(result, "equivalents", texts);
        json_object_set_new(result, "more_equivalents", json_boolean(list.more));
    }
    buffer_free(&list.texts);
    return ok;
}

static const char *note_of(const DecodedPassword *decoded) {
    return decoded->special ? script_field(decoded->special, "note")->text : "";
}

// NULL for no text.
static json_t *text_if_any(const char *text) {
    return text[0] ? json_text(span_of(text)) : NULL;
}

json_t *password_json(const Codec *codec, const DecodedPassword *decoded, Error *error) {
    const bool sound = decoded->fault.text[0] == '\0';
    json_t *result = json_pack(
        "{ss sb sb so* so* so* so}", "password", notation_write(codec, decoded->stages, false).text, "valid",
        decoded->valid, "checksum_ok", sound, "reason", text_if_any(decoded->fault.text), "special",
        text_if_any(note_of(decoded)), "revision", text_if_any(codec->revision ? codec->revision : ""),
        "fields", all_values_json(codec, decoded));
    if (!result) {
        error_set(error, "out of memory");
    } else if (sound && !add_equivalents(codec, decoded, result, error)) {
        json_decref(result);
        return NULL;
    }
    return result;
}

static void print_verdict(const DecodedPassword *decoded) {
    if (decoded->valid) {
        puts("valid");
    } else {
        printf("not valid%s%s\n", decoded->fault.text[0] ? ": " : "", decoded->fault.text);
    }
    if (decoded->special) {
        printf("a fixed string that the game knows: %s\n", note_of(decoded));
    }
}

void password_print(const Codec *codec, const DecodedPassword *decoded, const json_t *result) {
    printf("%s: ", notation_write(codec, decoded->stages, true).text);
    print_verdict(decoded);
    for (size_t i = 0; decoded->valid && i < codec->field_count; i++) {
        printf("  %-18s", codec->fields[i].name);
        print_value(&codec->fields[i], decoded->values.at[i]);
        putchar('\n');
    }
    const json_t *equivalents = json_object_get(result, "equivalents");
    const size_t count = json_array_size(equivalents);
    if (count > 1) {
        printf("canonical: %s\n", json_string_value(json_object_get(result, "canonical")));
        printf("%s%zu passwords have these fields:",
               json_is_true(json_object_get(result, "more_equivalents")) ? "over " : "", count);
        for (size_t i = 0; i < count && i < EQUIVALENTS_PRINTED; i++) {
            printf(" %s", json_string_value(json_array_get(equivalents, i)));
        }
        puts(count > EQUIVALENTS_PRINTED ? " ... (see `password list --from`)" : "");
    }
}

static const char *stage_name(const Codec *codec, size_t stage) {
    assert(codec->layers);
    return stage > 0                     ? codec->layers[stage - 1].kind->name
           : codec->notation.columns > 0 ? "grid"
                                         : "alphabet";
}

// The last layer only drops what is left, so it is not shown.
json_t *password_layers_json(const Codec *codec, const DecodedPassword *decoded) {
    json_t *layers = json_array();
    for (size_t stage = 0; stage < codec->layer_count; stage++) {
        const CodecLayer *layer = stage > 0 ? &codec->layers[stage - 1] : NULL;
        json_t *cells = json_array();
        for (uint32_t cell = 0; cell < codec->shapes[stage].count; cell++) {
            json_array_append_new(cells, json_integer(decoded->stages[stage].at[cell]));
        }
        json_t *fields =
            layer ? values_json(codec, decoded, layer->first_field, layer->field_count) : json_object();
        json_array_append_new(layers, json_pack("{ss so so}", "kind", stage_name(codec, stage), "cells",
                                                cells, "fields", fields));
    }
    return json_pack("{sb so* so so}", "valid", decoded->valid, "reason", text_if_any(decoded->fault.text),
                     "layers", layers, "fields", all_values_json(codec, decoded));
}

static void print_layer_fields(const Codec *codec, const DecodedPassword *decoded, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        printf("%12s%s = ", "", codec->fields[i].name);
        print_value(&codec->fields[i], decoded->values.at[i]);
        putchar('\n');
    }
}

void password_print_layers(const Codec *codec, const DecodedPassword *decoded) {
    printf("%-12s%s\n", "password", notation_write(codec, decoded->stages, true).text);
    size_t printed = 0;
    for (size_t stage = 0; stage < codec->layer_count; stage++) {
        const CellShape *shape = &codec->shapes[stage];
        printf("%-11s", stage_name(codec, stage));
        for (uint32_t cell = 0; cell < shape->count; cell++) {
            if (shape->masks[cell] == 0) {
                fputs(shape->width > 4 ? " .." : " .", stdout);
            } else {
                printf(" %0*X", shape->width > 4 ? 2 : 1, decoded->stages[stage].at[cell]);
            }
        }
        putchar('\n');
        print_layer_fields(codec, decoded, printed, codec->layers[stage].first_field);
        printed = codec->layers[stage].first_field;
    }
    if (printed < codec->field_count) {
        puts("derived");
        print_layer_fields(codec, decoded, printed, codec->field_count);
    }
    print_verdict(decoded);
}

static json_t *names_json(const PasswordField *field) {
    json_t *names = json_array();
    for (size_t i = 0; field->flags && i < field->flags->count; i++) {
        json_array_append_new(names, json_text(span_of(field->flags->items[i].text)));
    }
    for (size_t i = 0; field->labels && i < field->labels->field_count; i++) {
        json_array_append_new(names, json_text(span_of(field->labels->fields[i].name)));
    }
    return names;
}

json_t *password_fields_json(const Codec *codec) {
    json_t *fields = json_object();
    for (const PasswordField *field = codec->fields; field < codec->fields + codec->field_count; field++) {
        json_object_set_new(fields, field->name,
                            json_pack("{sb sI sI so}", "free", field->role == FIELD_FREE, "max",
                                      (json_int_t)field->max, "default", (json_int_t)field->preset, "names",
                                      names_json(field)));
    }
    return json_pack("{so}", "fields", fields);
}

void password_print_fields(const Codec *codec) {
    for (const PasswordField *field = codec->fields; field < codec->fields + codec->field_count; field++) {
        printf("%-18s", field->name);
        if (field->role == FIELD_FREE) {
            printf("0..%u, default %u", field->max, field->preset);
        } else {
            fputs("worked out from the others", stdout);
        }
        json_t *names = names_json(field);
        for (size_t i = 0; i < json_array_size(names); i++) {
            printf("%s%s",
                   i > 0          ? ","
                   : field->flags ? "; any of "
                                  : "; named values: ",
                   json_string_value(json_array_get(names, i)));
        }
        json_decref(names);
        putchar('\n');
    }
}

static void print_entry(const Codec *codec, const char *password, bool with_fields, bool json) {
    DecodedPassword decoded;
    Error unused; // a listed password can be entered
    with_fields = with_fields && password_decode(codec, password, &decoded, &unused);
    if (json) {
        json_t *entry = with_fields ? json_pack("{ss so}", "password", password, "fields",
                                                values_json(codec, &decoded, 0, codec->field_count))
                                    : json_string(password);
        json_dumpf(entry, stdout, JSON_ENCODE_ANY);
        json_decref(entry);
        return;
    }
    fputs(password, stdout);
    for (size_t i = 0; with_fields && i < codec->field_count; i++) {
        if (codec->fields[i].role == FIELD_FREE || codec->fields[i].role == FIELD_DERIVED) {
            printf("\t%s=", codec->fields[i].name);
            print_value(&codec->fields[i], decoded.values.at[i]);
        }
    }
    putchar('\n');
}

void password_print_list(const Codec *codec, const PasswordList *list, bool with_fields, bool json) {
    if (json) {
        printf("{\"count\": %zu, \"passwords\": [", list->count);
    }
    for (size_t i = 0; i < list->count; i++) {
        if (json && i > 0) {
            fputs(", ", stdout);
        }
        print_entry(codec, password_list_at(list, i), with_fields, json);
    }
    if (json) {
        puts("]}");
    }
}
