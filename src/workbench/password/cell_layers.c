// The layers that work on whole cells. Each has at most one way back.
#include "workbench/password/layer.h"

static bool visit_if_possible(const CodecLayer *layer, const PasswordCells *cells, CellsVisitor *visit,
                              void *context) {
    for (uint32_t cell = 0; cell < layer->before->count; cell++) {
        if (!layer->before->possible[cell][cells->at[cell]]) {
            return true;
        }
    }
    return visit(context, cells);
}

static bool read_chain(Codec *codec, CodecLayer *layer, const ScriptValue *table, Error *error) {
    (void)codec, (void)table, (void)error;
    for (CellShape *after = layer->after; after->count < layer->before->count; after->count++) {
        shape_allow_bits(after, after->count, (1U << layer->before->width) - 1);
    }
    return true;
}

static void decode_chain(const CodecLayer *layer, CodecProgress *progress, PasswordCells *cells) {
    (void)progress;
    for (uint32_t cell = layer->before->count; cell-- > 1;) {
        cells->at[cell] ^= cells->at[cell - 1];
    }
}

static bool encode_chain(const CodecLayer *layer, CodecProgress *progress, const PasswordCells *cells,
                         CellsVisitor *visit, void *context) {
    (void)progress;
    PasswordCells before = *cells;
    for (uint32_t cell = 1; cell < layer->before->count; cell++) {
        before.at[cell] ^= before.at[cell - 1];
    }
    return visit_if_possible(layer, &before, visit, context);
}

const LayerKind xor_chain_layer = {"xor_chain", LAYER_KEYS(NULL), read_chain, decode_chain, encode_chain};

static uint8_t without_key(const CodecLayer *layer, uint32_t cell, uint32_t value) {
    const uint32_t key = layer->key.at[cell];
    return (uint8_t)(layer->by_xor ? value ^ key : (value + layer->modulo - key) % layer->modulo);
}

static bool read_key(Codec *codec, CodecLayer *layer, const ScriptValue *table, Error *error) {
    (void)codec;
    const CellShape *before = layer->before;
    const ScriptValue *list = script_field(table, "key");
    layer->modulo = 1U << before->width;
    bool ok = script_require(table, "key", error) && script_check_list(list, 1, before->count, error) &&
              script_unsigned(script_field(table, "modulo"), 2, CELL_VALUES, &layer->modulo, error) &&
              script_boolean(script_field(table, "xor"), &layer->by_xor, error);
    layer->after->count = before->count;
    for (uint32_t cell = 0; ok && cell < before->count; cell++) {
        int64_t key = 0;
        ok = script_integer(&list->items[cell % list->count], 0, layer->modulo - 1, &key, error);
        layer->key.at[cell] = (uint8_t)key;
        for (uint32_t value = 0; ok && value < CELL_VALUES; value++) {
            if (before->possible[cell][value]) {
                shape_allow(layer->after, cell, without_key(layer, cell, value));
                ok = value < layer->modulo ||
                     SCRIPT_FAIL(table, error, "a cell can be %u, so 'modulo' must be more", value);
            }
        }
    }
    return ok;
}

static void decode_key(const CodecLayer *layer, CodecProgress *progress, PasswordCells *cells) {
    (void)progress;
    for (uint32_t cell = 0; cell < layer->before->count; cell++) {
        cells->at[cell] = without_key(layer, cell, cells->at[cell]);
    }
}

static bool encode_key(const CodecLayer *layer, CodecProgress *progress, const PasswordCells *cells,
                       CellsVisitor *visit, void *context) {
    (void)progress;
    PasswordCells before = {0};
    for (uint32_t cell = 0; cell < layer->before->count; cell++) {
        const uint32_t sum = (uint32_t)cells->at[cell] + layer->key.at[cell];
        before.at[cell] = (uint8_t)(layer->by_xor          ? cells->at[cell] ^ layer->key.at[cell]
                                    : sum >= layer->modulo ? sum - layer->modulo
                                                           : sum);
    }
    return visit_if_possible(layer, &before, visit, context);
}

const LayerKind add_key_layer = {"add_key", LAYER_KEYS("key", "modulo", "xor", NULL), read_key, decode_key,
                                 encode_key};

static bool read_group(CodecLayer *layer, const ScriptValue *source, bool *taken, Error *error) {
    BitPieces pieces;
    if (!shape_read_pieces(layer->before, source, &pieces, error)) {
        return false;
    }
    for (uint32_t rank = 0; rank < pieces.count; rank++) {
        const uint8_t cell = pieces.at[rank].cell;
        if (taken[cell] || layer->before->masks[cell] != 1) {
            return SCRIPT_FAIL(source, error, "cell %u %s", cell,
                               taken[cell] ? "is used twice" : "is not a single bit");
        }
        taken[cell] = true;
        layer->places.at[cell] = (uint8_t)layer->groups;
        layer->ranks.at[cell] = (uint8_t)rank;
        shape_allow(layer->after, layer->groups, rank);
    }
    layer->groups++;
    return true;
}

static bool read_one_hot(Codec *codec, CodecLayer *layer, const ScriptValue *table, Error *error) {
    (void)codec;
    const ScriptValue *list = script_field(table, "groups");
    bool taken[CELLS_LIMIT] = {0};
    bool ok = script_require(table, "groups", error) && script_check_list(list, 1, CELLS_LIMIT, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = read_group(layer, &list->items[i], taken, error);
    }
    CellShape *after = layer->after;
    after->count = layer->groups;
    for (uint32_t cell = 0; cell < layer->before->count; cell++) {
        if (!taken[cell]) {
            layer->places.at[cell] = (uint8_t)after->count;
            shape_allow_bits(after, after->count++, layer->before->masks[cell]);
        }
    }
    return ok;
}

static void decode_one_hot(const CodecLayer *layer, CodecProgress *progress, PasswordCells *cells) {
    PasswordCells after = {0};
    PasswordCells hits = {0};
    for (uint32_t cell = 0; cell < layer->before->count; cell++) {
        const uint8_t place = layer->places.at[cell];
        if (cells->at[cell]) {
            after.at[place] = place < layer->groups ? layer->ranks.at[cell] : cells->at[cell];
            hits.at[place]++;
        }
    }
    for (uint32_t group = 0; group < layer->groups; group++) {
        if (hits.at[group] != 1) {
            progress_fault(progress, "group %u of layer %td has %u cells set, not one", group + 1,
                           layer - progress->codec->layers + 1, hits.at[group]);
        }
    }
    *cells = after;
}

static bool encode_one_hot(const CodecLayer *layer, CodecProgress *progress, const PasswordCells *cells,
                           CellsVisitor *visit, void *context) {
    (void)progress;
    PasswordCells before = {0};
    for (uint32_t cell = 0; cell < layer->before->count; cell++) {
        const uint8_t place = layer->places.at[cell];
        before.at[cell] =
            place < layer->groups ? cells->at[place] == layer->ranks.at[cell] : cells->at[place];
    }
    return visit_if_possible(layer, &before, visit, context);
}

const LayerKind one_hot_layer = {"one_hot", LAYER_KEYS("groups", NULL), read_one_hot, decode_one_hot,
                                 encode_one_hot};
