// One byte for each of LANES lanes, and the few operations that the CPU needs. All intrinsics are here.
//
// A Vec is one or more of the hardware's vectors. Spelling out the parts matters: compilers handle a vector
// type that is wider than the hardware a byte at a time. A mask is a Vec of 0x00 and 0xFF.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/batch.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
#define LIKELY(condition) __builtin_expect((condition), 1)
#define UNLIKELY(condition) __builtin_expect((condition), 0)

// With sanitizers, 256 handlers inlined in one function take many minutes to compile.
#ifdef SANITIZED
#define HANDLER OUT_OF_LINE
#else
#define HANDLER INLINE
#endif

#if LANES == 1
#define PART_LANES 1
typedef uint8_t Part;
typedef int8_t SignedPart;
#define WHERE(comparison) ((comparison) ? 0xFF : 0)
#else
#if defined(__AVX512VBMI__) && LANES == 64
#define PART_LANES 64
#elif defined(__AVX2__) && LANES >= 32
#define PART_LANES 32
#else
#define PART_LANES 16
#endif
typedef uint8_t Part __attribute__((vector_size(PART_LANES)));
typedef int8_t SignedPart __attribute__((vector_size(PART_LANES)));
#define WHERE(comparison) (comparison)
#endif

enum { PARTS = LANES / PART_LANES };

typedef struct {
    Part part[PARTS];
} Vec;

// Runs a statement for each part `i`. It is not a loop, because the compiler keeps a Vec in registers only if
// every index is a constant from the start.
#define FOR_PART(number, ...)                                                                                \
    if ((number) < PARTS) {                                                                                  \
        enum { i = (number) % PARTS };                                                                       \
        __VA_ARGS__;                                                                                         \
    }
#define FOR_PARTS(...)                                                                                       \
    FOR_PART(0, __VA_ARGS__) FOR_PART(1, __VA_ARGS__) FOR_PART(2, __VA_ARGS__) FOR_PART(3, __VA_ARGS__)

#define RETURN_PARTS(expression)                                                                             \
    Vec result;                                                                                              \
    FOR_PARTS(result.part[i] = (Part)(expression))                                                           \
    return result

// clang-format off
INLINE Vec vec_of(uint32_t byte) { RETURN_PARTS((Part){0} + (uint8_t)byte); }
INLINE Vec vec_copy(const Vec *a) { RETURN_PARTS(a->part[i]); }
INLINE Vec vec_add(Vec a, Vec b) { RETURN_PARTS(a.part[i] + b.part[i]); }
INLINE Vec vec_sub(Vec a, Vec b) { RETURN_PARTS(a.part[i] - b.part[i]); }
INLINE Vec vec_and(Vec a, Vec b) { RETURN_PARTS(a.part[i] & b.part[i]); }
INLINE Vec vec_or(Vec a, Vec b) { RETURN_PARTS(a.part[i] | b.part[i]); }
INLINE Vec vec_xor(Vec a, Vec b) { RETURN_PARTS(a.part[i] ^ b.part[i]); }
INLINE Vec vec_without(Vec a, Vec b) { RETURN_PARTS(a.part[i] & ~b.part[i]); }
INLINE Vec vec_halve(Vec a) { RETURN_PARTS(a.part[i] >> 1); }
INLINE Vec vec_equal(Vec a, Vec b) { RETURN_PARTS(WHERE(a.part[i] == b.part[i])); }
INLINE Vec vec_at_least(Vec a, Vec b) { RETURN_PARTS(WHERE(a.part[i] >= b.part[i])); }
INLINE Vec vec_negative(Vec a) { RETURN_PARTS(WHERE((SignedPart)a.part[i] < 0)); }
INLINE Vec vec_bits(Vec a, uint32_t bits) { return vec_and(a, vec_of(bits)); }
INLINE Vec vec_has(Vec a, uint32_t bit) { return vec_equal(vec_bits(a, bit), vec_of(bit)); }
// clang-format on

INLINE void vec_put(Vec *target, Vec value){FOR_PARTS(target->part[i] = value.part[i])}

INLINE uint8_t vec_lane(const Vec *vec, uint32_t lane) {
    return ((const uint8_t *)vec)[LANES == 1 ? 0 : lane];
}

// One lane's byte, in all lanes.
INLINE Vec vec_of_lane(const Vec *vec, uint32_t lane) {
#if PART_LANES >= 32
    // If the byte is also wanted as a number, GCC would take it by way of that register, which is slower.
    Part spread;
    __asm__("vpbroadcastb %1, %0" : "=v"(spread) : "m"(((const uint8_t *)vec)[lane]));
    RETURN_PARTS(spread);
#else
    return vec_of(vec_lane(vec, lane));
#endif
}

INLINE Part part_blend(Part mask, Part chosen, Part other) {
#if PART_LANES == 32
    // GCC puts a needless comparison in front of this instruction's intrinsic.
    Part blended;
    __asm__("vpblendvb %3, %2, %1, %0" : "=x"(blended) : "x"(other), "xm"(chosen), "x"(mask));
    return blended;
#else
    return (Part)((chosen & mask) | (other & ~mask));
#endif
}

INLINE Vec vec_blend(Vec mask, Vec chosen, Vec other) {
    RETURN_PARTS(part_blend(mask.part[i], chosen.part[i], other.part[i]));
}

// The compiler is not told what this is. It would fold it into a later addition, and then compute part of
// that sum ahead of time in every opcode's handler.
INLINE Vec vec_complement(Vec vec) {
    vec = vec_xor(vec, vec_of(0xFF));
#if PART_LANES >= 32
    FOR_PARTS(__asm__("" : "+v"(vec.part[i])))
#endif
    return vec;
}

INLINE LaneSet part_signs(Part part) {
#if PART_LANES == 1
    return part >> 7;
#elif PART_LANES == 64
    return _mm512_movepi8_mask((__m512i)part);
#elif PART_LANES == 32
    return (uint32_t)_mm256_movemask_epi8((__m256i)part);
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)part);
#else
    uint64_t halves[2];
    memcpy(halves, &part, sizeof halves);
    const uint64_t signs = 0x8080808080808080U;
    const uint64_t gather = 0x0002040810204081U;
    return (halves[0] & signs) * gather >> 56 | (halves[1] & signs) * gather >> 56 << 8;
#endif
}

// The lanes whose top bit is set.
INLINE LaneSet vec_lanes(Vec vec) {
    LaneSet lanes = 0;
    FOR_PARTS(lanes |= part_signs(vec.part[i]) << i * PART_LANES)
    return lanes;
}

// Whether a mask holds no lane.
INLINE bool vec_is_clear(Vec mask) {
    Part any = {0};
    FOR_PARTS(any |= mask.part[i])
    return part_signs(any) == 0;
}

INLINE LaneSet vec_equal_lanes(Vec a, Vec b) {
#if PART_LANES == 64
    return _mm512_cmpeq_epi8_mask((__m512i)a.part[0], (__m512i)b.part[0]);
#else
    return vec_lanes(vec_equal(a, b));
#endif
}

INLINE LaneSet vec_lanes_with(Vec vec, uint32_t byte) {
    return vec_equal_lanes(vec, vec_of(byte));
}

// Whether a Vec is zero in all the lanes of a mask.
INLINE bool vec_is_zero_in(Vec vec, Vec mask) {
#if PART_LANES == 64
    return _mm512_test_epi8_mask((__m512i)vec.part[0], (__m512i)mask.part[0]) == 0;
#else
    return vec_is_clear(vec_without(mask, vec_equal(vec, vec_of(0))));
#endif
}

INLINE Part part_mask(LaneSet lanes) {
#if PART_LANES == 1
    return WHERE(lanes & 1);
#elif PART_LANES == 64
    return (Part)_mm512_movm_epi8(lanes);
#else
    typedef uint64_t Words __attribute__((vector_size(PART_LANES)));
    const Part bits = (Part)((Words){0} + 0x8040201008040201U);
    const uint64_t every_byte = 0x0101010101010101U;
#if PART_LANES == 32
    const Words order = {0, every_byte, 2 * every_byte, 3 * every_byte};
    const Part spread = (Part)_mm256_shuffle_epi8(_mm256_set1_epi32((int32_t)lanes), (__m256i)order);
#else
    const Part spread = (Part)(Words){(lanes & 0xFF) * every_byte, (lanes >> 8 & 0xFF) * every_byte};
#endif
    return (Part)((spread & bits) == bits);
#endif
}

INLINE Vec vec_mask(LaneSet lanes) {
    RETURN_PARTS(part_mask(lanes >> i * PART_LANES));
}

INLINE uint32_t first_lane(LaneSet lanes) {
    return LANES == 1 ? 0 : (uint32_t)__builtin_ctzll(lanes);
}

enum { LOOK_UP_IS_QUICK = PART_LANES == 64 }; // quicker than asking whether all lanes have one index

// Each lane's entry of a 256-byte table.
INLINE Vec vec_look_up(const uint8_t *table, Vec index) {
#if PART_LANES == 64
    const __m512i at = (__m512i)index.part[0];
    const __m512i low =
        _mm512_permutex2var_epi8(_mm512_loadu_si512(table), at, _mm512_loadu_si512(table + 64));
    const __m512i high =
        _mm512_permutex2var_epi8(_mm512_loadu_si512(table + 128), at, _mm512_loadu_si512(table + 192));
    RETURN_PARTS(_mm512_mask_blend_epi8(_mm512_movepi8_mask(at), low, high));
#elif PART_LANES == 32
    // The saturating add sets the top bit, which makes the shuffle give 0, outside each sixteenth of the
    // table.
    Vec found = vec_of(0);
    _Pragma("GCC unroll 16") for (size_t at = 0; at < 256; at += 16) {
        const __m256i entries = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(table + at)));
        FOR_PARTS(found.part[i] |= (Part)_mm256_shuffle_epi8(
                      entries, _mm256_adds_epu8((__m256i)index.part[i], _mm256_set1_epi8(0x70))))
        index = vec_sub(index, vec_of(16));
    }
    return found;
#else
    for (uint32_t lane = 0; lane < LANES; lane++) {
        ((uint8_t *)&index)[lane] = table[vec_lane(&index, lane)];
    }
    return index;
#endif
}

// Sixteen bits a lane, laid out as two rows of a state.
typedef struct {
    Vec low;
    Vec high;
} Word;

INLINE Word word_of(uint32_t value) {
    return (Word){vec_of(value), vec_of(value >> 8)};
}

INLINE Word word_copy(const Word *word) {
    return (Word){vec_copy(&word->low), vec_copy(&word->high)};
}

INLINE void word_put(Word *target, Word value) {
    vec_put(&target->low, value.low);
    vec_put(&target->high, value.high);
}

INLINE uint32_t word_lane(const Word *word, uint32_t lane) {
    return vec_lane(&word->low, lane) | vec_lane(&word->high, lane) * 256U;
}

INLINE Word word_add(Word a, Word b) {
    const Vec low = vec_add(a.low, b.low);
    const Vec no_carry = vec_at_least(low, a.low);
    return (Word){low, vec_add(vec_add(a.high, b.high), vec_add(no_carry, vec_of(1)))};
}

INLINE Word word_where(Vec mask, uint32_t value) {
    return (Word){vec_bits(mask, value), vec_bits(mask, value >> 8)};
}

INLINE Vec word_at_least(Word a, Word b) {
    return vec_blend(vec_equal(a.high, b.high), vec_at_least(a.low, b.low), vec_at_least(a.high, b.high));
}

INLINE LaneSet word_lanes_with(Word word, uint32_t value) {
    return vec_lanes_with(vec_or(vec_xor(word.low, vec_of(value)), vec_xor(word.high, vec_of(value >> 8))),
                          0);
}
