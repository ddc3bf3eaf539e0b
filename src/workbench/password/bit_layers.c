// The layers that move single bits. Each is a BitMapping, which gives every way back for free.
#include "base/memory.h"
#include "profile/readers.h"
#include "workbench/password/field.h"
#include "workbench/password/layer.h"

static bool make_mappings(CodecLayer *layer, uint32_t count, Error *error) {
    layer->mapping_count = count;
    layer->mappings = memory_new(count, sizeof *layer->mappings, error);
    return layer->mappings != NULL;
}

// An expression is signed.
static int32_t operand_of(const CodecLayer *layer, const CodecProgress *progress) {
    return layer->operand ? (int32_t)codec_evaluate(progress->codec, layer->operand, &progress->values) : 0;
}

static uint32_t wrap(int64_t value, uint32_t modulo) {
    const int64_t rest = value % modulo;
    return (uint32_t)(rest < 0 ? rest + modulo : rest);
}

static const BitMapping *mapping_of(const CodecLayer *layer, const CodecProgress *progress) {
    return &layer->mappings[layer->mapping_count == 1
                                ? 0
                                : wrap(operand_of(layer, progress), layer->mapping_count)];
}

static void decode_mapped(const CodecLayer *layer, CodecProgress *progress, PasswordCells *cells) {
    mapping_apply(mapping_of(layer, progress), layer->before, cells, &progress->bits);
    for (size_t i = layer->first_field; i < layer->first_field + layer->field_count; i++) {
        const PasswordField *field = &progress->codec->fields[i];
        if (!field_from_bits(field, progress->bits.at[i], &progress->values.at[i])) {
            progress_fault(progress, "%s has a digit above 9", field->name);
        } else if (progress->values.at[i] > field->max) {
            progress_fault(progress, "%s is %u, and cannot be above %u", field->name, progress->values.at[i],
                           field->max);
        }
    }
}

static bool encode_mapped(const CodecLayer *layer, CodecProgress *progress, const PasswordCells *cells,
                          CellsVisitor *visit, void *context) {
    return mapping_invert(&(InverseMapping){mapping_of(layer, progress), layer->before, layer->after, cells,
                                            &progress->bits, progress->all, &progress->tries_left, visit,
                                            context});
}

// A layer runs before the later fields are read, and when encoding, before the earlier checksums are known.
static bool read_operand(const Codec *codec, CodecLayer *layer, const ScriptValue *source, Error *error) {
    if (!script_expr(source, codec->scope, &layer->operand, error)) {
        return false;
    }
    const PasswordField *checksum = codec_checksum_in(codec, layer->operand);
    return !checksum ||
           SCRIPT_FAIL(source, error, "it cannot use the checksum '%s'; store that as a field with 'equals'",
                       checksum->name);
}

static bool read_number(const ScriptValue *table, const char *name, uint32_t low, uint32_t high,
                        uint32_t *value, Error *error) {
    return script_unsigned(script_field(table, name), low, high, value, error);
}

static bool read_regroup(Codec *codec, CodecLayer *layer, const ScriptValue *table, Error *error) {
    (void)codec;
    static const char *const orders[] = {"big", "little"};
    const CellShape *before = layer->before;
    uint32_t from = 1;
    uint32_t to = 1;
    size_t little = 0;
    if (!script_require(table, "from", error) || !read_number(table, "from", 1, CELL_BITS, &from, error) ||
        !script_require(table, "to", error) || !read_number(table, "to", 1, CELL_BITS, &to, error) ||
        !script_choice(script_field(table, "order"), orders, COUNT_OF(orders), &little, error) ||
        !make_mappings(layer, 1, error)) {
        return false;
    }
    const uint32_t total = before->count * from;
    if ((total + to - 1) / to > CELLS_LIMIT) {
        return SCRIPT_FAIL(table, error, "it would make more than %d cells", CELLS_LIMIT);
    }
    // A bit above `from` lands on a neighbour's, unless it falls off the cell that is being filled. Such bits
    // go first, so that the encoder does not use them.
    for (uint32_t bit = before->width; bit-- > 0;) {
        for (uint32_t cell = 0; cell < before->count; cell++) {
            const uint32_t place = little ? cell * from + bit : (cell + 1) * from - 1 - bit;
            const uint32_t top = little ? (cell + 1) * from - 1 : cell * from;
            if (bit < from || (place < total && place / to == top / to)) {
                mapping_add(layer->mappings, before, cell, bit, place / to,
                            little ? place % to : to - 1 - place % to);
            }
        }
    }
    for (CellShape *after = layer->after; after->count * to < total; after->count++) {
        shape_allow_bits(after, after->count, layer->mappings->reached[after->count]);
    }
    return true;
}

const LayerKind regroup_layer = {"regroup", LAYER_KEYS("from", "to", "order", NULL), read_regroup,
                                 decode_mapped, encode_mapped};

// A ring of `length` bits, read from the top bit of cell `first` onwards, `bits` to a cell.
typedef struct {
    uint32_t first;
    uint32_t bits;
    uint32_t length;
} Ring;

// Once the ring turns, a bit above `bits` is carried in with the bit before its cell.
static void map_rotation(BitMapping *mapping, const CellShape *before, Ring ring, uint32_t right) {
    for (uint32_t bit = before->width; bit-- > 0;) {
        for (uint32_t cell = 0; cell < before->count; cell++) {
            const int64_t start = ((int64_t)cell - ring.first) * ring.bits;
            const int64_t place = start + ring.bits - 1 - bit;
            if (right == 0 || start < 0 || start >= ring.length || place >= ring.length) {
                mapping_add(mapping, before, cell, bit, cell, bit);
            } else {
                const uint32_t moved = (uint32_t)(place + right + CELL_BITS * ring.length) % ring.length;
                mapping_add(mapping, before, cell, bit, ring.first + moved / ring.bits,
                            ring.bits - 1 - moved % ring.bits);
            }
        }
    }
}

static bool read_rotate(Codec *codec, CodecLayer *layer, const ScriptValue *table, Error *error) {
    const CellShape *before = layer->before;
    const ScriptValue *left = script_field(table, "left");
    const ScriptValue *right = script_field(table, "right");
    Ring ring = {.bits = MAX(1, before->width)};
    if (!left == !right) {
        return SCRIPT_FAIL(table, error, "give the amount as either 'left' or 'right'");
    }
    if (!read_operand(codec, layer, left ? left : right, error) ||
        !read_number(table, "first", 0, before->count - 1, &ring.first, error) ||
        !read_number(table, "bits", 1, CELL_BITS, &ring.bits, error)) {
        return false;
    }
    ring.length = (before->count - ring.first) * ring.bits;
    if (!read_number(table, "length", 1, ring.length, &ring.length, error) ||
        !make_mappings(layer, ring.length, error)) {
        return false;
    }
    *layer->after = *before;
    PasswordCells turned = {0};
    for (uint32_t amount = 0; amount < ring.length; amount++) {
        map_rotation(&layer->mappings[amount], before, ring,
                     left ? (ring.length - amount) % ring.length : amount);
        for (uint32_t cell = 0; amount > 0 && cell < before->count; cell++) {
            turned.at[cell] |= (uint8_t)layer->mappings[amount].reached[cell];
        }
    }
    for (uint32_t cell = 0; cell < before->count; cell++) {
        shape_allow_bits(layer->after, cell, turned.at[cell]);
    }
    return true;
}

const LayerKind rotate_layer = {"rotate", LAYER_KEYS("left", "right", "first", "bits", "length", NULL),
                                read_rotate, decode_mapped, encode_mapped};

static bool map_field(const Codec *codec, CodecLayer *layer, PasswordField *field, Error *error) {
    const ScriptValue *source = script_field(field->source, "at");
    const uint32_t slot = FIELD_SLOTS + (uint32_t)(field - codec->fields);
    BitPieces pieces;
    if (!script_require(field->source, "at", error) ||
        !shape_read_pieces(layer->before, source, &pieces, error)) {
        return false;
    }
    for (const BitPiece *piece = pieces.at; piece < pieces.at + pieces.count; piece++) {
        if (piece->position + piece->bits > 32) {
            return SCRIPT_FAIL(source, error, "a field has at most 32 bits");
        }
        for (uint32_t i = 0; i < piece->bits; i++) {
            const uint32_t bit = piece->low + i;
            if ((layer->mappings->mapped[piece->cell] | ~layer->before->masks[piece->cell]) >> bit & 1) {
                return SCRIPT_FAIL(source, error, "bit %u of cell %u is already taken, or is never set", bit,
                                   piece->cell);
            }
            mapping_add(layer->mappings, layer->before, piece->cell, bit, slot, piece->position + i);
        }
    }
    field->mask = layer->mappings->reached[slot];
    return field_read_details(field, error);
}

// The bits that no field took stay where they are.
static void map_unused_bits(CodecLayer *layer) {
    const CellShape *before = layer->before;
    layer->after->count = before->count;
    layer->after->width = before->width;
    for (uint32_t cell = 0; cell < before->count; cell++) {
        const uint32_t kept = before->masks[cell] & ~(uint32_t)layer->mappings->mapped[cell];
        for (uint32_t left = kept; left != 0; left &= left - 1) {
            const uint32_t bit = (uint32_t)__builtin_ctz(left);
            mapping_add(layer->mappings, before, cell, bit, cell, bit);
        }
        for (uint32_t value = 0; value < CELL_VALUES; value++) {
            if (before->possible[cell][value]) {
                shape_allow(layer->after, cell, value & kept);
            }
        }
    }
}

static bool read_fields(Codec *codec, CodecLayer *layer, const ScriptValue *table, Error *error) {
    static const char *const known[] = {"name",    "at",    "max",    "default", "equals",
                                        "decimal", "flags", "labels", "named",   NULL};
    const ScriptValue *list = script_field(table, "fields");
    bool ok = script_require(table, "fields", error) && script_check_list(list, 1, FIELDS_LIMIT, error) &&
              make_mappings(layer, 1, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        const ScriptValue *item = &list->items[i];
        PasswordField *field = NULL;
        ok = script_check_fields(item, known, error) &&
             (field = field_add(codec, item, NULL, script_field(item, "equals") ? FIELD_BOUND : FIELD_FREE,
                                error)) &&
             map_field(codec, layer, field, error);
    }
    if (ok) {
        map_unused_bits(layer);
    }
    return ok;
}

const LayerKind fields_layer = {"fields", LAYER_KEYS("fields", NULL), read_fields, decode_mapped,
                                encode_mapped};

static bool read_checksum(Codec *codec, CodecLayer *layer, const ScriptValue *table, Error *error) {
    PasswordField *field = NULL;
    if (!script_require(table, "of", error) ||
        !shape_read_pieces(layer->before, script_field(table, "of"), &layer->pieces, error) ||
        !read_number(table, "modulo", 2, UINT32_MAX, &layer->modulo, error) ||
        !script_boolean(script_field(table, "xor"), &layer->by_xor, error) ||
        !make_mappings(layer, 1, error) ||
        !(field = field_add(codec, table, "checksum", FIELD_CHECKSUM, error)) ||
        !read_operand(codec, layer, script_field(table, "plus"), error) ||
        !map_field(codec, layer, field, error)) {
        return false;
    }
    map_unused_bits(layer);
    return true;
}

static uint32_t checksum_of(const CodecLayer *layer, const CodecProgress *progress,
                            const PasswordCells *cells) {
    int64_t sum = operand_of(layer, progress);
    for (size_t i = 0; i < layer->pieces.count; i++) {
        const uint32_t value = piece_value(layer->pieces.at[i], cells);
        sum = layer->by_xor ? sum ^ value : sum + value;
    }
    return layer->modulo > 0 ? wrap(sum, layer->modulo) : (uint32_t)sum;
}

static void decode_checksum(const CodecLayer *layer, CodecProgress *progress, PasswordCells *cells) {
    decode_mapped(layer, progress, cells);
    const uint32_t stored = progress->values.at[layer->first_field];
    const uint32_t sum = checksum_of(layer, progress, cells);
    if (stored != sum) {
        progress_fault(progress, "%s is %u, but should be %u",
                       progress->codec->fields[layer->first_field].name, stored, sum);
    }
}

static bool encode_checksum(const CodecLayer *layer, CodecProgress *progress, const PasswordCells *cells,
                            CellsVisitor *visit, void *context) {
    const uint32_t sum = checksum_of(layer, progress, cells);
    progress->bits.at[layer->first_field] = progress->values.at[layer->first_field] = sum;
    return (sum & ~progress->codec->fields[layer->first_field].mask) != 0 ||
           encode_mapped(layer, progress, cells, visit, context);
}

const LayerKind checksum_layer = {"checksum", LAYER_KEYS("name", "at", "of", "plus", "modulo", "xor", NULL),
                                  read_checksum, decode_checksum, encode_checksum};

static bool read_unused(Codec *codec, CodecLayer *layer, const ScriptValue *table, Error *error) {
    (void)codec, (void)table;
    return make_mappings(layer, 1, error);
}

const LayerKind unused_layer = {"unused", NULL, read_unused, decode_mapped, encode_mapped};
