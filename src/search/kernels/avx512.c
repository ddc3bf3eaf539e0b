// The kernels on 64-byte vectors. Each quarter of a vector holds one tile.
#include <immintrin.h>

#include "search/kernels/kernels.h"

enum { WIDTH = 64 };

typedef uint8_t Bytes __attribute__((vector_size(WIDTH), aligned(1), may_alias));

static inline Bytes zip_low(Bytes a, Bytes b) {
    return (Bytes)_mm512_unpacklo_epi8((__m512i)a, (__m512i)b);
}

static inline Bytes zip_high(Bytes a, Bytes b) {
    return (Bytes)_mm512_unpackhi_epi8((__m512i)a, (__m512i)b);
}

#define QUARTER(n) (void *)(spreads[(n)*KERNEL_TILE] + offset)

static inline Bytes read_tiles(const uint8_t *const *spreads, uint32_t offset) {
    return (Bytes)_mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu2_m128i(QUARTER(1), QUARTER(0))),
                                     _mm256_loadu2_m128i(QUARTER(3), QUARTER(2)), 1);
}

static inline Bytes pick(const uint8_t *tile, Bytes indexes) {
    return (Bytes)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)tile)),
                                      (__m512i)indexes);
}

static inline bool any_set(Bytes bytes) {
    return _mm512_test_epi8_mask((__m512i)bytes, (__m512i)bytes) != 0;
}

#include "search/kernels/vectors.inc"

const Kernels kernels_avx512 = {load, turn, deal, sift, weigh};
