// The arithmetic behind jumps, periods and distances: residues, primes, and matrices over GF(2).
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A modulus or a period, either of which can be 2^64.
typedef unsigned __int128 Wide;

enum { WORD_BITS = 64, PRIMES_LIMIT = 128 };

static inline uint64_t bits_mask(uint32_t bits) {
    return bits >= WORD_BITS ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

// How many bits it takes to write `value`.
static inline uint32_t bits_needed(uint64_t value) {
    return value == 0 ? 0 : WORD_BITS - (uint32_t)__builtin_clzll(value);
}

static inline bool is_power_of_two(Wide value) {
    return (value & (value - 1)) == 0;
}

// a * b + c
static inline uint64_t residue_affine(uint64_t a, uint64_t b, uint64_t c, Wide modulus) {
    const Wide value = (Wide)a * b + c;
    return (uint64_t)(is_power_of_two(modulus) ? value & (modulus - 1) : value % modulus);
}

static inline uint64_t residue_minus(uint64_t a, uint64_t b, Wide modulus) {
    return (uint64_t)(a >= b ? a - b : modulus - b + a);
}

Wide wide_gcd(Wide a, Wide b);
// False if `value` shares a factor with the modulus.
bool residue_inverse(uint64_t value, Wide modulus, uint64_t *inverse);

// A product of prime powers.
typedef struct {
    uint64_t primes[PRIMES_LIMIT];
    uint32_t powers[PRIMES_LIMIT];
    size_t count;
} Factors;

// Multiplies by `value`, which is 1 to 2^64.
void factors_multiply(Factors *factors, Wide value);

// Vectors of 64 bits in echelon form. Each carries a tag, which is XORed along with it.
typedef struct {
    uint64_t vectors[WORD_BITS]; // by top bit; 0 where there is none
    uint64_t tags[WORD_BITS];
} Basis;

// XORs the tags of the vectors that sum to `vector` into `tag`. Returns what they leave over: 0 in the span.
uint64_t basis_reduce(const Basis *basis, uint64_t vector, uint64_t *tag);
// If `vector` is in the span already, returns false, with `tag` as basis_reduce leaves it.
bool basis_add(Basis *basis, uint64_t vector, uint64_t *tag);
