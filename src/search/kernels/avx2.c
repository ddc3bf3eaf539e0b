// The kernels on 32-byte vectors. Each half of a vector holds one tile.
#include <immintrin.h>

#include "search/kernels/kernels.h"

enum { WIDTH = 32 };

typedef uint8_t Bytes __attribute__((vector_size(WIDTH), aligned(1), may_alias));

static inline Bytes zip_low(Bytes a, Bytes b) {
    return (Bytes)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b);
}

static inline Bytes zip_high(Bytes a, Bytes b) {
    return (Bytes)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b);
}

static inline Bytes read_tiles(const uint8_t *const *spreads, uint32_t offset) {
    return (Bytes)_mm256_loadu2_m128i((const void *)(spreads[KERNEL_TILE] + offset),
                                      (const void *)(spreads[0] + offset));
}

static inline Bytes pick(const uint8_t *tile, Bytes indexes) {
    return (Bytes)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)tile)),
                                      (__m256i)indexes);
}

static inline bool any_set(Bytes bytes) {
    return !_mm256_testz_si256((__m256i)bytes, (__m256i)bytes);
}

#include "search/kernels/vectors.inc"

const Kernels kernels_avx2 = {load, turn, deal, sift, weigh};
