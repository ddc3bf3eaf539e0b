#include "workbench/password/layer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const LayerKind *const kinds[] = {&xor_chain_layer, &add_key_layer, &one_hot_layer, &regroup_layer,
                                         &rotate_layer,    &fields_layer,  &checksum_layer};

static bool add(Codec *codec, const LayerKind *kind, const ScriptValue *table, Error *error) {
    CodecLayer *layer = &codec->layers[codec->layer_count];
    layer->kind = kind;
    layer->before = &codec->shapes[codec->layer_count++];
    layer->after = &codec->shapes[codec->layer_count];
    layer->first_field = codec->field_count;
    const bool ok = kind->read(codec, layer, table, error);
    layer->field_count = codec->field_count - layer->first_field;
    return ok;
}

bool layer_add(Codec *codec, const ScriptValue *table, Error *error) {
    const char *names[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        names[i] = kinds[i]->name;
    }
    size_t kind = 0;
    CodecLayer *layer = &codec->layers[codec->layer_count];
    if (!script_require(table, "kind", error) ||
        !script_choice(script_field(table, "kind"), names, COUNT_OF(kinds), &kind, error) ||
        !script_check_fields(table, kinds[kind]->keys, error) || !add(codec, kinds[kind], table, error)) {
        return false;
    }
    layer->shown_cells = layer->after->count;
    return script_text(script_field(table, "show"), &layer->shown_as, error) &&
           script_unsigned(script_field(table, "show_cells"), 1, layer->after->count, &layer->shown_cells,
                           error);
}

bool layer_add_last(Codec *codec, Error *error) {
    return add(codec, &unused_layer, NULL, error);
}

void layer_free(CodecLayer *layer) {
    free(layer->mappings);
    expr_free(layer->operand);
}

void progress_fault(CodecProgress *progress, const char *format, ...) {
    if (progress->fault->text[0] == '\0') {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(progress->fault->text, sizeof progress->fault->text, format, arguments);
        va_end(arguments);
    }
}
