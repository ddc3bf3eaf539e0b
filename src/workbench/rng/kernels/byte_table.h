// A table of up to POOL_ENTRIES_LIMIT bytes that stays in registers, and is looked up with a vector of words.
#pragma once

#include "base/simd.h"
#include "workbench/rng/deal.h"

#if VECTOR_BYTES == 64

typedef __m512i ByteTable;
_Static_assert(sizeof(ByteTable) == POOL_ENTRIES_LIMIT, "the table is one vector");

static inline ByteTable byte_table_of(const uint8_t *bytes) {
    return _mm512_loadu_si512(bytes);
}

static inline VectorWords byte_table_look_up(const ByteTable *table, uint32_t size, VectorWords index) {
    (void)size;
    return (VectorWords)_mm512_maskz_permutexvar_epi8(0x1111111111111111U, (__m512i)index, *table);
}

#elif VECTOR_BYTES == 32

// Sixteen bytes to a part, each XORed with the part before it.
typedef struct {
    __m256i parts[POOL_ENTRIES_LIMIT / 16];
} ByteTable;

static inline ByteTable byte_table_of(const uint8_t *bytes) {
    ByteTable table;
    __m256i before = {0};
    for (size_t i = 0; i < POOL_ENTRIES_LIMIT / 16; i++) {
        const __m256i part = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)bytes + i));
        table.parts[i] = part ^ before;
        before = part;
    }
    return table;
}

// A shuffle gives 0 for a negative byte, so the parts up to the index's own add up to its entry.
static inline VectorWords byte_table_look_up(const ByteTable *table, uint32_t size, VectorWords index) {
    __m256i bytes = (__m256i)(index | 0xFFFFFF00);
    __m256i result = {0};
    for (uint32_t i = 0; 16 * i < size; i++, bytes = _mm256_sub_epi8(bytes, _mm256_set1_epi8(16))) {
        result ^= _mm256_shuffle_epi8(table->parts[i], bytes);
    }
    return (VectorWords)result;
}

#else

typedef struct {
    const uint8_t *bytes;
} ByteTable;

static inline ByteTable byte_table_of(const uint8_t *bytes) {
    return (ByteTable){bytes};
}

static inline VectorWords byte_table_look_up(const ByteTable *table, uint32_t size, VectorWords index) {
    (void)size;
    const uint8_t *bytes = table->bytes;
    return (VectorWords){bytes[index[0]], bytes[index[1]], bytes[index[2]], bytes[index[3]]};
}

#endif
