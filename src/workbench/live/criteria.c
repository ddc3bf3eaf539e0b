#include "workbench/live/criteria.h"

#include <string.h>

#include "base/memory.h"

enum { SLOT_NEW, SLOT_OLD, SLOT_COUNT };

ScanCriteria criteria_new(ExprType type) {
    return (ScanCriteria){.type = type, .high = INT64_MAX, .alignment = 1};
}

void criteria_free(ScanCriteria *criteria) {
    expr_free(criteria->filter);
    criteria->filter = NULL;
}

bool criteria_set_pattern(ScanCriteria *criteria, const char *text, Error *error) {
    criteria->has_pattern = true;
    return pattern_parse(&criteria->pattern, text, error);
}

bool criteria_set_value(ScanCriteria *criteria, const char *text, Error *error) {
    const ExprType type = criteria->type;
    const int64_t count = (int64_t)1 << (8 * type.size);
    int64_t value = 0;
    if (!text_integer(span_of(text), -count / 2, count - 1, &value, error)) {
        return FAIL_IN(error, "as a %s (see --type)", expr_type_name(type));
    }
    uint8_t bytes[sizeof(uint32_t)];
    for (uint32_t i = 0; i < type.size; i++) {
        bytes[type.big_endian ? type.size - 1 - i : i] = (uint8_t)((uint64_t)value >> (8 * i));
    }
    criteria->has_pattern = true;
    pattern_of_bytes(&criteria->pattern, bytes, type.size);
    return true;
}

bool criteria_set_filter(ScanCriteria *criteria, const char *text, bool has_old, Error *error) {
    ExprScope *scope = expr_scope_new(NULL, EXPR_NO_MEMORY, error);
    if (scope && expr_scope_add_value(scope, "new", error) && expr_scope_add_value(scope, "old", error)) {
        expr_scope_set_type(scope, "new", criteria->type);
        expr_scope_set_type(scope, "old", criteria->type);
        criteria->filter = expr_compile(scope, text, error);
    }
    expr_scope_free(scope);
    return criteria->filter &&
           (has_old || !expr_uses_slot(criteria->filter, SLOT_OLD) ||
            FAIL(error,
                 "a first scan has no `old`; scan once with --state FILE alone, and filter the next time"));
}

bool criteria_set_alignment(ScanCriteria *criteria, const char *text, Error *error) {
    int64_t alignment = 0;
    if (!text_integer(span_of(text), 1, MARK_BITS, &alignment, error)) {
        return false;
    }
    criteria->alignment = (uint32_t)alignment;
    return (alignment & (alignment - 1)) == 0 || FAIL(error, "%s is not a power of two", text);
}

bool criteria_set_range(ScanCriteria *criteria, const char *text, Error *error) {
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
    criteria->low = (uint64_t)low;
    criteria->high = (uint64_t)high;
    return true;
}

// Candidates wait here until there is one for each lane of the filter.
typedef struct {
    int32_t values[SLOT_COUNT][LANES_LIMIT];
    uint32_t offsets[LANES_LIMIT];
    uint32_t count;
} FilterBatch;

static LaneSet run_filter(const Expr *filter, const FilterBatch *batch) {
    const ExprValue values[SLOT_COUNT] = {{.lanes = batch->values[SLOT_NEW]},
                                          {.lanes = batch->values[SLOT_OLD]}};
    return expr_test(filter, &(ExprContext){.lanes = batch->count, .values = values});
}

static void flush_batch(const Expr *filter, FilterBatch *batch, ScanChunk *chunk) {
    LaneSet passed = batch->count > 0 ? run_filter(filter, batch) & lanes_first(batch->count) : 0;
    for (; passed != 0; passed &= passed - 1) {
        const uint32_t offset = batch->offsets[__builtin_ctzll(passed)];
        chunk->marks[offset / MARK_BITS] |= (uint64_t)1 << offset % MARK_BITS;
    }
    batch->count = 0;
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
static uint64_t filter_stride(const ScanCriteria *criteria, const uint8_t *now, const uint8_t *old,
                              uint64_t if_zero) {
    static const uint8_t zeros[MARK_BITS + sizeof(uint32_t)];
    const size_t length = MARK_BITS - 1U + criteria->type.size;
    if (memcmp(now, zeros, length) == 0 && memcmp(old, zeros, length) == 0) {
        return if_zero;
    }
    FilterBatch stride;
    stride.count = MARK_BITS;
    decode_stride(criteria->type, now, stride.values[SLOT_NEW]);
    decode_stride(criteria->type, old, stride.values[SLOT_OLD]);
    return run_filter(criteria->filter, &stride);
}

static void apply_filter(const ScanCriteria *criteria, ScanChunk *chunk, const uint8_t *old) {
    enum { MANY = 16 };
    const uint64_t if_zero = run_filter(criteria->filter, &(FilterBatch){.count = MARK_BITS});
    FilterBatch batch = {0};
    for (uint32_t word = 0; word < chunk_words(chunk); word++) {
        const uint32_t start = word * MARK_BITS;
        uint64_t marks = chunk->marks[word];
        if (marks != 0 && __builtin_popcountll(marks) >= MANY) {
            chunk->marks[word] &= filter_stride(criteria, chunk->bytes + start, old + start, if_zero);
            continue;
        }
        for (chunk->marks[word] = 0; marks != 0; marks &= marks - 1) {
            const uint32_t offset = start + (uint32_t)__builtin_ctzll(marks);
            batch.values[SLOT_NEW][batch.count] = expr_type_decode(criteria->type, chunk->bytes + offset);
            batch.values[SLOT_OLD][batch.count] = expr_type_decode(criteria->type, old + offset);
            batch.offsets[batch.count++] = offset;
            if (batch.count == LANES_LIMIT) {
                flush_batch(criteria->filter, &batch, chunk);
            }
        }
    }
    flush_batch(criteria->filter, &batch, chunk);
}

static void apply_pattern(const BytePattern *pattern, ScanChunk *chunk) {
    for (uint32_t word = 0; word < chunk_words(chunk); word++) {
        uint64_t found = 0;
        if (chunk->marks[word] != 0) {
            pattern_mark(pattern, chunk->bytes + (size_t)word * MARK_BITS, 1, &found);
        }
        chunk->marks[word] &= found;
    }
}

static void apply_place(const ScanCriteria *criteria, ScanChunk *chunk) {
    if (criteria->low > chunk->address) {
        chunk_drop(chunk, 0, (uint32_t)MIN(criteria->low - chunk->address, chunk->size));
    }
    if (criteria->high < chunk->address + chunk->size) {
        chunk_drop(chunk, (uint32_t)(criteria->high + 1 - MIN(chunk->address, criteria->high + 1)),
                   chunk->size);
    }
    const uint64_t aligned = UINT64_MAX / lanes_first(criteria->alignment)
                             << criteria->aligned_from % criteria->alignment;
    for (uint32_t word = 0; criteria->alignment > 1 && word < chunk_words(chunk); word++) {
        chunk->marks[word] &= aligned;
    }
}

void criteria_apply(const ScanCriteria *criteria, ScanChunk *chunk, const uint8_t *old) {
    if (criteria->has_pattern && old) {
        apply_pattern(&criteria->pattern, chunk);
    } else if (criteria->has_pattern) {
        pattern_mark(&criteria->pattern, chunk->bytes, chunk_words(chunk), chunk->marks);
    } else if (!old) {
        memset(chunk->marks, 0xFF, chunk->size / 8);
    }
    chunk_drop_unread(chunk, MAX(criteria->type.size, criteria->pattern.length));
    apply_place(criteria, chunk);
    if (criteria->filter) {
        apply_filter(criteria, chunk, old ? old : chunk->bytes);
    }
}
