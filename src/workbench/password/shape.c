#include "workbench/password/shape.h"

#include <string.h>

void shape_allow(CellShape *shape, uint32_t cell, uint32_t value) {
    shape->possible[cell][value] = true;
    shape->masks[cell] |= (uint8_t)value;
    while (value >> shape->width != 0) {
        shape->width++;
    }
}

void shape_allow_bits(CellShape *shape, uint32_t cell, uint32_t mask) {
    for (uint32_t value = 0; value <= mask; value++) {
        shape_allow(shape, cell, value & mask);
    }
}

// "N" or "LOW-HIGH", below `limit`.
static bool parse_range(Span text, int64_t limit, int64_t *low, int64_t *high, Error *error) {
    const bool pair = memchr(text.start, '-', text.length) != NULL;
    const Span first = span_cut(&text, '-');
    return text_integer(first, 0, limit - 1, low, error) &&
           text_integer(pair ? text : first, *low, limit - 1, high, error);
}

static bool parse_word(const CellShape *shape, Span word, int64_t *position, BitPieces *pieces,
                       Error *error) {
    Span bits = span_cut(&word, '@');
    const Span cells = span_cut(&bits, '.');
    int64_t first = 0;
    int64_t last = 0;
    int64_t low = 0;
    int64_t high = (int64_t)shape->width - 1;
    if (!parse_range(cells, shape->count, &first, &last, error) ||
        (bits.length > 0 && !parse_range(bits, shape->width, &low, &high, error)) ||
        (word.length > 0 && !text_integer(word, 0, 31, position, error))) {
        return false;
    }
    for (int64_t cell = first; cell <= last; cell++, *position += high - low + 1) {
        if (pieces->count == PIECES_LIMIT) {
            return FAIL(error, "there are more than %d pieces", PIECES_LIMIT);
        }
        pieces->at[pieces->count++] =
            (BitPiece){(uint8_t)cell, (uint8_t)low, (uint8_t)(high - low + 1), (uint32_t)*position};
    }
    return true;
}

bool shape_read_pieces(const CellShape *shape, const ScriptValue *source, BitPieces *pieces, Error *error) {
    const char *text = "";
    int64_t position = 0;
    pieces->count = 0;
    if (!script_text(source, &text, error)) {
        return false;
    }
    for (const char *const blanks = " \t\n,"; *(text += strspn(text, blanks));) {
        const Span word = {text, strcspn(text, blanks)};
        if (!parse_word(shape, word, &position, pieces, error)) {
            return SCRIPT_FAIL(source, error, "in '%.*s': %s", SPAN_ARGS(word), error->text);
        }
        text += word.length;
    }
    return pieces->count > 0 || SCRIPT_FAIL(source, error, "name some cells, as in \"3-5\" or \"7.0-3\"");
}
