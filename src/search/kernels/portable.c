// The kernels on 16-byte vectors, which every target has.
#include "search/kernels/kernels.h"

#ifdef __aarch64__
#include <arm_neon.h>
#endif

enum { WIDTH = 16 };

typedef uint8_t Bytes __attribute__((vector_size(WIDTH), aligned(1), may_alias));

static inline Bytes zip_low(Bytes a, Bytes b) {
    return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

static inline Bytes zip_high(Bytes a, Bytes b) {
    return __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

static inline Bytes read_tiles(const uint8_t *const *spreads, uint32_t offset) {
    return *(const Bytes *)(spreads[0] + offset);
}

static inline Bytes pick(const uint8_t *tile, Bytes indexes) {
#ifdef __aarch64__
    return (Bytes)vqtbl1q_u8(vld1q_u8(tile), (uint8x16_t)indexes);
#else
    Bytes picked = indexes % KERNEL_TILE;
    for (uint32_t i = 0; i < WIDTH; i++) {
        picked[i] = tile[picked[i]];
    }
    return picked & (Bytes)(indexes < KERNEL_TILE);
#endif
}

static inline bool any_set(Bytes bytes) {
    typedef uint64_t Halves __attribute__((vector_size(WIDTH)));
    return (((Halves)bytes)[0] | ((Halves)bytes)[1]) != 0;
}

#include "search/kernels/vectors.inc"

const Kernels kernels_portable = {load, turn, deal, sift, weigh};
