// One hardware vector, as bytes or as 32-bit words, and the operations that the compiler cannot find by
// itself. A file in a kernels/ folder defines VECTOR_BYTES as 16, 32 or 64 and then includes this;
// cmake/kernels.cmake compiles it for the matching instruction set. A mask is all zeros or all ones in each
// lane.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#if VECTOR_BYTES > 16
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

// Shuffles and zips work within each part of this many bytes.
enum { VECTOR_PART = 16, VECTOR_WORDS = VECTOR_BYTES / 4 };

typedef uint8_t VectorBytes __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef uint32_t VectorWords __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef int32_t VectorSignedWords __attribute__((vector_size(VECTOR_BYTES)));

#if VECTOR_BYTES == 64

static inline VectorBytes vector_zip_low(VectorBytes a, VectorBytes b) {
    return (VectorBytes)_mm512_unpacklo_epi8((__m512i)a, (__m512i)b);
}

static inline VectorBytes vector_zip_high(VectorBytes a, VectorBytes b) {
    return (VectorBytes)_mm512_unpackhi_epi8((__m512i)a, (__m512i)b);
}

// Part n comes from sources[n * VECTOR_PART] + offset.
static inline VectorBytes vector_gather_parts(const uint8_t *const *sources, uint32_t offset) {
#define PART(n) (const void *)(sources[(n)*VECTOR_PART] + offset)
    return (VectorBytes)_mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu2_m128i(PART(1), PART(0))),
                                           _mm256_loadu2_m128i(PART(3), PART(2)), 1);
#undef PART
}

// Each index's byte of a table of VECTOR_PART bytes, or 0 for an index of 0xFF.
static inline VectorBytes vector_shuffle(const uint8_t *table, VectorBytes indexes) {
    return (VectorBytes)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)table)),
                                            (__m512i)indexes);
}

static inline bool vector_any(VectorBytes bytes) {
    return _mm512_test_epi8_mask((__m512i)bytes, (__m512i)bytes) != 0;
}

// Packs the words of the mask at `out`, and may write a whole vector there. Returns how many.
static inline uint32_t vector_compress(uint32_t *out, VectorWords values, VectorWords mask) {
    const __mmask16 bits = _mm512_movepi32_mask((__m512i)mask);
    *(VectorWords *)out = (VectorWords)_mm512_maskz_compress_epi32(bits, (__m512i)values);
    return (uint32_t)__builtin_popcount(bits);
}

#elif VECTOR_BYTES == 32

static inline VectorBytes vector_zip_low(VectorBytes a, VectorBytes b) {
    return (VectorBytes)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b);
}

static inline VectorBytes vector_zip_high(VectorBytes a, VectorBytes b) {
    return (VectorBytes)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b);
}

static inline VectorBytes vector_gather_parts(const uint8_t *const *sources, uint32_t offset) {
    return (VectorBytes)_mm256_loadu2_m128i((const void *)(sources[VECTOR_PART] + offset),
                                            (const void *)(sources[0] + offset));
}

static inline VectorBytes vector_shuffle(const uint8_t *table, VectorBytes indexes) {
    return (VectorBytes)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)),
                                            (__m256i)indexes);
}

static inline bool vector_any(VectorBytes bytes) {
    return !_mm256_testz_si256((__m256i)bytes, (__m256i)bytes);
}

// The lanes that each mask keeps, four bits to an index.
#define KEPT(m, n) (((m) >> (n)&1U) * (n) << 4 * __builtin_popcount((m) & ((1 << (n)) - 1)))
#define KEPT_1(m) (KEPT(m, 1) | KEPT(m, 2) | KEPT(m, 3) | KEPT(m, 4) | KEPT(m, 5) | KEPT(m, 6) | KEPT(m, 7))
#define KEPT_4(m) KEPT_1(m), KEPT_1((m) + 1), KEPT_1((m) + 2), KEPT_1((m) + 3)
#define KEPT_16(m) KEPT_4(m), KEPT_4((m) + 4), KEPT_4((m) + 8), KEPT_4((m) + 12)
#define KEPT_64(m) KEPT_16(m), KEPT_16((m) + 16), KEPT_16((m) + 32), KEPT_16((m) + 48)

static inline uint32_t vector_compress(uint32_t *out, VectorWords values, VectorWords mask) {
    static const uint32_t orders[] = {KEPT_64(0), KEPT_64(64), KEPT_64(128), KEPT_64(192)};
    const uint32_t bits = (uint32_t)_mm256_movemask_ps((__m256)mask);
    const VectorWords order = orders[bits] >> (VectorWords){0, 4, 8, 12, 16, 20, 24, 28};
    *(VectorWords *)out = (VectorWords)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)order);
    return (uint32_t)__builtin_popcount(bits);
}

#else

static inline VectorBytes vector_zip_low(VectorBytes a, VectorBytes b) {
    return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

static inline VectorBytes vector_zip_high(VectorBytes a, VectorBytes b) {
    return __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

static inline VectorBytes vector_gather_parts(const uint8_t *const *sources, uint32_t offset) {
    return *(const VectorBytes *)(sources[0] + offset);
}

static inline VectorBytes vector_shuffle(const uint8_t *table, VectorBytes indexes) {
#ifdef __aarch64__
    return (VectorBytes)vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)indexes);
#else
    VectorBytes picked = indexes % VECTOR_PART;
    for (uint32_t i = 0; i < VECTOR_BYTES; i++) {
        picked[i] = table[picked[i]];
    }
    return picked & (VectorBytes)(indexes < VECTOR_PART);
#endif
}

static inline bool vector_any(VectorBytes bytes) {
    typedef uint64_t Halves __attribute__((vector_size(VECTOR_BYTES)));
    return (((Halves)bytes)[0] | ((Halves)bytes)[1]) != 0;
}

static inline uint32_t vector_compress(uint32_t *out, VectorWords values, VectorWords mask) {
    uint32_t count = 0;
    for (int lane = 0; lane < VECTOR_WORDS; lane++) {
        out[count] = values[lane];
        count -= mask[lane];
    }
    return count;
}

#endif

// As vector_any, and quicker, for a mask of words.
static inline bool vector_any_word(VectorWords mask) {
#if VECTOR_BYTES == 64
    return _mm512_movepi32_mask((__m512i)mask) != 0;
#elif VECTOR_BYTES == 32
    return _mm256_movemask_ps((__m256)mask) != 0;
#else
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

static inline VectorWords vector_select(VectorWords mask, VectorWords then, VectorWords otherwise) {
#if VECTOR_BYTES == 32
    return (VectorWords)_mm256_blendv_ps((__m256)otherwise, (__m256)then, (__m256)mask);
#else
    return (then & mask) | (otherwise & ~mask);
#endif
}
