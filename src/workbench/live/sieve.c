#include "workbench/live/sieve.h"

#include <string.h>

#include "base/memory.h"

enum { SLOT_NEW, SLOT_OLD, SLOT_COUNT };

Sieve sieve_new(ExprType type) {
    return (Sieve){.type = type, .high = INT64_MAX, .alignment = 1};
}

void sieve_free(Sieve *sieve) {
    expr_free(sieve->filter);
    sieve->filter = NULL;
}

bool sieve_set_pattern(Sieve *sieve, const char *text, Error *error) {
    sieve->has_pattern = true;
    return pattern_parse(&sieve->pattern, text, error);
}

bool sieve_set_value(Sieve *sieve, const char *text, Error *error) {
    const ExprType type = sieve->type;
    const int64_t count = (int64_t)1 << (8 * type.size);
    int64_t value = 0;
    if (!text_integer(span_of(text), -count / 2, count - 1, &value, error)) {
        return FAIL_IN(error, "as a %s (see --type)", expr_type_name(type));
    }
    uint8_t bytes[sizeof(uint32_t)];
    for (uint32_t i = 0; i < type.size; i++) {
        bytes[type.big_endian ? type.size - 1 - i : i] = (uint8_t)((uint64_t)value >> (8 * i));
    }
    sieve->has_pattern = true;
    pattern_of_bytes(&sieve->pattern, bytes, type.size);
    return true;
}

bool sieve_set_filter(Sieve *sieve, const char *text, bool has_old, Error *error) {
    ExprScope *scope = expr_scope_new(NULL, EXPR_NO_MEMORY, error);
    if (scope && expr_scope_add_value(scope, "new", error) && expr_scope_add_value(scope, "old", error)) {
        expr_scope_set_type(scope, "new", sieve->type);
        expr_scope_set_type(scope, "old", sieve->type);
        sieve->filter = expr_compile(scope, text, error);
    }
    expr_scope_free(scope);
    return sieve->filter &&
           (has_old || !expr_uses_slot(sieve->filter, SLOT_OLD) ||
            FAIL(error,
                 "a first scan has no `old`; scan once with --state FILE alone, and filter the next time"));
}

bool sieve_set_alignment(Sieve *sieve, const char *text, Error *error) {
    int64_t alignment = 0;
    if (!text_integer(span_of(text), 1, MARK_BITS, &alignment, error)) {
        return false;
    }
    sieve->alignment = (uint32_t)alignment;
    return (alignment & (alignment - 1)) == 0 || FAIL(error, "%s is not a power of two", text);
}

bool sieve_set_range(Sieve *sieve, const char *text, Error *error) {
    const size_t length = strcspn(text, "-.");
    int64_t low = 0;
    int64_t high = 0;
    if (text[length] == '\0') {
        return FAIL(error, "'%s' is not a range; write it as 0x1000-0x1FFF", text);
    }
    if (!text_integer((Span){text, length}, 0, INT64_MAX, &low, error) ||
        !text_integer(span_of(text + length + strspn(text + length, "-.")), low, INT64_MAX, &high, error)) {
        return false;
    }
    sieve->low = (uint64_t)low;
    sieve->high = (uint64_t)high;
    return true;
}

// Candidates wait here until there is one for each lane of the filter.
typedef struct {
    int32_t values[SLOT_COUNT][LANES_LIMIT];
    uint32_t offsets[LANES_LIMIT];
    uint32_t count;
} Waiting;

static LaneSet run_filter(const Expr *filter, const Waiting *waiting) {
    const ExprValue values[SLOT_COUNT] = {{.lanes = waiting->values[SLOT_NEW]},
                                          {.lanes = waiting->values[SLOT_OLD]}};
    return expr_test(filter, &(ExprContext){.lanes = waiting->count, .values = values});
}

static void settle(const Expr *filter, Waiting *waiting, Chunk *chunk) {
    LaneSet passed = waiting->count > 0 ? run_filter(filter, waiting) & lanes_first(waiting->count) : 0;
    for (; passed != 0; passed &= passed - 1) {
        const uint32_t offset = waiting->offsets[__builtin_ctzll(passed)];
        chunk->marks[offset / MARK_BITS] |= (uint64_t)1 << offset % MARK_BITS;
    }
    waiting->count = 0;
}

// The same as expr_type_decode for 64 neighbouring addresses, in a form that compiles to vector code.
static void decode_stride(ExprType type, const uint8_t *restrict bytes, int32_t *restrict values) {
    uint32_t words[MARK_BITS] = {0};
    for (uint32_t i = 0; i < type.size; i++) {
        const uint8_t *part = bytes + (type.big_endian ? i : type.size - 1 - i);
        for (uint32_t lane = 0; lane < MARK_BITS; lane++) {
            words[lane] = words[lane] << 8 | part[lane];
        }
    }
    const uint32_t sign = type.is_signed ? (uint32_t)((uint64_t)1 << 8 * type.size >> 1) : 0;
    for (uint32_t lane = 0; lane < MARK_BITS; lane++) {
        values[lane] = (int32_t)((words[lane] ^ sign) - sign);
    }
}

// A stride with many candidates is cheaper to test whole.
static uint64_t filter_stride(const Sieve *sieve, const uint8_t *now, const uint8_t *old, uint64_t if_zero) {
    static const uint8_t zeros[MARK_BITS + sizeof(uint32_t)];
    const size_t length = MARK_BITS - 1U + sieve->type.size;
    if (memcmp(now, zeros, length) == 0 && memcmp(old, zeros, length) == 0) {
        return if_zero;
    }
    Waiting stride;
    stride.count = MARK_BITS;
    decode_stride(sieve->type, now, stride.values[SLOT_NEW]);
    decode_stride(sieve->type, old, stride.values[SLOT_OLD]);
    return run_filter(sieve->filter, &stride);
}

static void apply_filter(const Sieve *sieve, Chunk *chunk, const uint8_t *old) {
    enum { MANY = 16 };
    const uint64_t if_zero = run_filter(sieve->filter, &(Waiting){.count = MARK_BITS});
    Waiting waiting = {0};
    for (uint32_t word = 0; word < chunk_words(chunk); word++) {
        const uint32_t start = word * MARK_BITS;
        uint64_t marks = chunk->marks[word];
        if (marks != 0 && __builtin_popcountll(marks) >= MANY) {
            chunk->marks[word] &= filter_stride(sieve, chunk->bytes + start, old + start, if_zero);
            continue;
        }
        for (chunk->marks[word] = 0; marks != 0; marks &= marks - 1) {
            const uint32_t offset = start + (uint32_t)__builtin_ctzll(marks);
            waiting.values[SLOT_NEW][waiting.count] = expr_type_decode(sieve->type, chunk->bytes + offset);
            waiting.values[SLOT_OLD][waiting.count] = expr_type_decode(sieve->type, old + offset);
            waiting.offsets[waiting.count++] = offset;
            if (waiting.count == LANES_LIMIT) {
                settle(sieve->filter, &waiting, chunk);
            }
        }
    }
    settle(sieve->filter, &waiting, chunk);
}

static void apply_pattern(const Pattern *pattern, Chunk *chunk) {
    for (uint32_t word = 0; word < chunk_words(chunk); word++) {
        uint64_t found = 0;
        if (chunk->marks[word] != 0) {
            pattern_mark(pattern, chunk->bytes + (size_t)word * MARK_BITS, 1, &found);
        }
        chunk->marks[word] &= found;
    }
}

static void apply_place(const Sieve *sieve, Chunk *chunk) {
    if (sieve->low > chunk->address) {
        chunk_drop(chunk, 0, (uint32_t)MIN(sieve->low - chunk->address, chunk->size));
    }
    if (sieve->high < chunk->address + chunk->size) {
        chunk_drop(chunk, (uint32_t)(sieve->high + 1 - MIN(chunk->address, sieve->high + 1)), chunk->size);
    }
    const uint64_t aligned = UINT64_MAX / lanes_first(sieve->alignment);
    for (uint32_t word = 0; sieve->alignment > 1 && word < chunk_words(chunk); word++) {
        chunk->marks[word] &= aligned;
    }
}

void sieve_apply(const Sieve *sieve, Chunk *chunk, const uint8_t *old) {
    if (sieve->has_pattern && old) {
        apply_pattern(&sieve->pattern, chunk);
    } else if (sieve->has_pattern) {
        pattern_mark(&sieve->pattern, chunk->bytes, chunk_words(chunk), chunk->marks);
    } else if (!old) {
        memset(chunk->marks, 0xFF, chunk->size / 8);
    }
    chunk_drop_unread(chunk, MAX(sieve->type.size, sieve->pattern.length));
    apply_place(sieve, chunk);
    if (sieve->filter) {
        apply_filter(sieve, chunk, old ? old : chunk->bytes);
    }
}
