#include "workbench/rng/numbers.h"

#include <assert.h>

#include "base/error.h"

// As witnesses, these decide every number below 2^64.
static const uint64_t small_primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};

Wide wide_gcd(Wide a, Wide b) {
    while (b != 0) {
        const Wide rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

bool residue_inverse(uint64_t value, Wide modulus, uint64_t *inverse) {
    __int128 rest[2] = {(__int128)modulus, value};
    __int128 factor[2] = {0, 1};
    for (int iteration = 0; rest[0] != 0 && rest[1] != 0; iteration ^= 1) {
        const __int128 quotient = rest[iteration] / rest[!iteration];
        rest[iteration] -= quotient * rest[!iteration];
        factor[iteration] -= quotient * factor[!iteration];
    }
    const int last = rest[0] == 0;
    *inverse = (uint64_t)(factor[last] < 0 ? factor[last] + (__int128)modulus : factor[last]);
    return rest[last] == 1;
}

static uint64_t residue_power(uint64_t base, uint64_t exponent, uint64_t modulus) {
    uint64_t result = 1;
    for (; exponent != 0; exponent >>= 1) {
        result = exponent & 1 ? residue_affine(result, base, 0, modulus) : result;
        base = residue_affine(base, base, 0, modulus);
    }
    return result;
}

// Miller-Rabin, for a number that no small prime divides.
static bool is_prime(uint64_t number) {
    const int twos = __builtin_ctzll(number - 1);
    for (size_t i = 0; i < COUNT_OF(small_primes); i++) {
        uint64_t value = residue_power(small_primes[i], (number - 1) >> twos, number);
        bool passes = value == 1;
        for (int round = 0; round < twos && !passes; round++) {
            passes = value == number - 1;
            value = residue_affine(value, value, 0, number);
        }
        if (!passes) {
            return false;
        }
    }
    return true;
}

// Pollard's rho.
static uint64_t proper_divisor(uint64_t number) {
    for (uint64_t offset = 1;; offset++) {
        uint64_t slow = 2;
        uint64_t fast = 2;
        uint64_t divisor = 1;
        while (divisor == 1) {
            slow = residue_affine(slow, slow, offset, number);
            fast = residue_affine(fast, fast, offset, number);
            fast = residue_affine(fast, fast, offset, number);
            divisor = (uint64_t)wide_gcd(number, residue_minus(slow, fast, number));
        }
        if (divisor != number) {
            return divisor;
        }
    }
}

static Wide take_prime(Factors *factors, Wide value, uint64_t prime) {
    size_t at = 0;
    while (at < factors->count && factors->primes[at] != prime) {
        at++;
    }
    for (; value % prime == 0; value /= prime) {
        assert(at < PRIMES_LIMIT);
        factors->count += at == factors->count;
        factors->primes[at] = prime;
        factors->powers[at]++;
    }
    return value;
}

void factors_multiply(Factors *factors, Wide value) {
    for (size_t i = 0; i < COUNT_OF(small_primes); i++) {
        value = take_prime(factors, value, small_primes[i]);
    }
    while (value > 1) {
        uint64_t prime = (uint64_t)value;
        while (!is_prime(prime)) {
            prime = proper_divisor(prime);
        }
        value = take_prime(factors, value, prime);
    }
}

uint64_t basis_reduce(const Basis *basis, uint64_t vector, uint64_t *tag) {
    while (vector != 0 && basis->vectors[bits_needed(vector) - 1] != 0) {
        const uint32_t top = bits_needed(vector) - 1;
        *tag ^= basis->tags[top];
        vector ^= basis->vectors[top];
    }
    return vector;
}

bool basis_add(Basis *basis, uint64_t vector, uint64_t *tag) {
    vector = basis_reduce(basis, vector, tag);
    if (vector == 0) {
        return false;
    }
    basis->vectors[bits_needed(vector) - 1] = vector;
    basis->tags[bits_needed(vector) - 1] = *tag;
    return true;
}
