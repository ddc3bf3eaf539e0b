// The few vector operations that the sieve cannot leave to the compiler.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "workbench/rng/deck.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#ifdef __AVX512VBMI__
enum { LANES = 16 };
#elif defined(__AVX2__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

typedef uint32_t Lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t SignedLanes __attribute__((vector_size(4 * LANES)));

#ifdef __AVX512VBMI__

static inline uint32_t lanes_bits(Lanes mask) {
    return _mm512_movepi32_mask((__m512i)mask);
}

typedef __m512i LaneTable;
_Static_assert(sizeof(LaneTable) == DECK_CARDS_LIMIT, "a deck is one vector");

static inline LaneTable lane_table(const uint8_t *bytes) {
    return _mm512_loadu_si512(bytes);
}

static inline Lanes lanes_look_up(const LaneTable *table, uint32_t size, Lanes index) {
    (void)size;
    return (Lanes)_mm512_maskz_permutexvar_epi8(0x1111111111111111U, (__m512i)index, *table);
}

static inline uint32_t lanes_keep(uint32_t *out, Lanes values, Lanes mask) {
    *(Lanes *)out = (Lanes)_mm512_maskz_compress_epi32((__mmask16)lanes_bits(mask), (__m512i)values);
    return (uint32_t)__builtin_popcount(lanes_bits(mask));
}

#elif defined(__AVX2__)

static inline uint32_t lanes_bits(Lanes mask) {
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
}

// Sixteen bytes to a part, each XORed with the part before it.
typedef struct {
    __m256i parts[DECK_CARDS_LIMIT / 16];
} LaneTable;

static inline LaneTable lane_table(const uint8_t *bytes) {
    LaneTable table;
    __m256i before = {0};
    for (size_t i = 0; i < DECK_CARDS_LIMIT / 16; i++) {
        const __m256i part = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)bytes + i));
        table.parts[i] = part ^ before;
        before = part;
    }
    return table;
}

// A shuffle gives 0 for a negative byte, so the parts up to the index's own add up to its entry.
static inline Lanes lanes_look_up(const LaneTable *table, uint32_t size, Lanes index) {
    __m256i bytes = (__m256i)(index | 0xFFFFFF00);
    __m256i result = {0};
    for (uint32_t i = 0; 16 * i < size; i++, bytes = _mm256_sub_epi8(bytes, _mm256_set1_epi8(16))) {
        result ^= _mm256_shuffle_epi8(table->parts[i], bytes);
    }
    return (Lanes)result;
}

// The lanes that each mask keeps, four bits to an index.
#define KEPT(m, n) (((m) >> (n)&1U) * (n) << 4 * __builtin_popcount((m) & ((1 << (n)) - 1)))
#define KEPT_1(m) (KEPT(m, 1) | KEPT(m, 2) | KEPT(m, 3) | KEPT(m, 4) | KEPT(m, 5) | KEPT(m, 6) | KEPT(m, 7))
#define KEPT_4(m) KEPT_1(m), KEPT_1((m) + 1), KEPT_1((m) + 2), KEPT_1((m) + 3)
#define KEPT_16(m) KEPT_4(m), KEPT_4((m) + 4), KEPT_4((m) + 8), KEPT_4((m) + 12)
#define KEPT_64(m) KEPT_16(m), KEPT_16((m) + 16), KEPT_16((m) + 32), KEPT_16((m) + 48)

// Packs the lanes of the mask at `out`, and may write a whole vector there. Returns how many.
static inline uint32_t lanes_keep(uint32_t *out, Lanes values, Lanes mask) {
    static const uint32_t orders[] = {KEPT_64(0), KEPT_64(64), KEPT_64(128), KEPT_64(192)};
    const uint32_t bits = lanes_bits(mask);
    const Lanes order = orders[bits] >> (Lanes){0, 4, 8, 12, 16, 20, 24, 28};
    *(Lanes *)out = (Lanes)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)order);
    return (uint32_t)__builtin_popcount(bits);
}

#else

typedef struct {
    const uint8_t *bytes;
} LaneTable;

static inline LaneTable lane_table(const uint8_t *bytes) {
    return (LaneTable){bytes};
}

static inline Lanes lanes_look_up(const LaneTable *table, uint32_t size, Lanes index) {
    (void)size;
    const uint8_t *bytes = table->bytes;
    return (Lanes){bytes[index[0]], bytes[index[1]], bytes[index[2]], bytes[index[3]]};
}

static inline uint32_t lanes_keep(uint32_t *out, Lanes values, Lanes mask) {
    uint32_t count = 0;
    for (int lane = 0; lane < LANES; lane++) {
        out[count] = values[lane];
        count -= mask[lane];
    }
    return count;
}

#endif

static inline bool lanes_any(Lanes mask) {
#ifdef __AVX2__
    return lanes_bits(mask) != 0;
#else
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

static inline Lanes lanes_choose(Lanes mask, Lanes then, Lanes otherwise) {
#if defined(__AVX2__) && !defined(__AVX512VBMI__)
    return (Lanes)_mm256_blendv_ps((__m256)otherwise, (__m256)then, (__m256)mask);
#else
    return (then & mask) | (otherwise & ~mask);
#endif
}
