// Write a step as s -> A s + c, and let d be the first step's difference. Then n steps add u(n) d to s, with
// u(n) = 1 + A + ... + A^(n-1). These u form a cyclic group in the ring of things that multiply d: residues
// for an LCG, polynomials in A for a shift register. So a period is the order of u(1), and a distance is a
// discrete logarithm, taken one prime at a time (Pohlig and Hellman).
#include "workbench/rng/orbit.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

// No tail is longer than the state has bits.
enum { LONGEST_TAIL = WORD_BITS, LARGEST_PRIME_BITS = 44 };

typedef struct {
    const Generator *generator;
    uint64_t origin;
    uint64_t one;
    uint64_t a_less_one;
    // Residues.
    Wide modulus;
    uint64_t difference;
    // Polynomials: x^degree equals `relation`, and the basis holds A^i d with the tag x^i.
    uint32_t degree;
    uint64_t relation;
    Basis powers;
} StepGroup;

static uint64_t times_x(const StepGroup *group, uint64_t value) {
    const bool carry = group->degree > 0 && value >> (group->degree - 1);
    return (value << 1 & bits_mask(group->degree)) ^ (carry ? group->relation : 0);
}

// u(m + n) = u(m) + u(n) + (A - 1) u(m) u(n). The identity is 0.
static uint64_t combine(const StepGroup *group, uint64_t u, uint64_t v) {
    if (group->generator->kind == GENERATOR_LCG) {
        return residue_affine(residue_affine(group->a_less_one, u, 1, group->modulus), v, u, group->modulus);
    }
    uint64_t result = u ^ v;
    for (uint64_t term = times_x(group, u) ^ u; v != 0; v >>= 1, term = times_x(group, term)) {
        result ^= v & 1 ? term : 0;
    }
    return result;
}

static uint64_t power(const StepGroup *group, uint64_t element, Wide exponent) {
    uint64_t result = 0;
    for (; exponent != 0 && element != 0; exponent >>= 1) {
        result = exponent & 1 ? combine(group, result, element) : result;
        element = combine(group, element, element);
    }
    return result;
}

// `origin` must lie on a cycle.
static StepGroup group_at(const Generator *generator, uint64_t origin) {
    StepGroup group = {.generator = generator, .origin = origin};
    const uint64_t next = generator_next(generator, origin);
    group.one = next != origin;
    if (generator->kind == GENERATOR_LCG) {
        group.difference = residue_minus(next, origin, generator->size);
        group.modulus = generator->size / wide_gcd(generator->size, group.difference);
        group.a_less_one = (uint64_t)((generator->step.columns[0] + group.modulus - 1) % group.modulus);
        return group;
    }
    uint64_t vector = next ^ origin;
    for (; basis_reduce(&group.powers, vector, &group.relation) != 0; group.degree++) {
        uint64_t tag = (uint64_t)1 << group.degree;
        basis_add(&group.powers, vector, &tag);
        vector = generator_next(generator, vector) ^ generator->step.constant;
        group.relation = 0;
    }
    return group;
}

// The u that would lead to `state`. If there is none the result is arbitrary, so the caller checks its
// answer.
static uint64_t element_for(const StepGroup *group, uint64_t state) {
    const Generator *generator = group->generator;
    uint64_t element = 0;
    if (generator->kind != GENERATOR_LCG) {
        basis_reduce(&group->powers, state ^ group->origin, &element);
        return element;
    }
    assert(group->modulus > 0);
    const Wide common = generator->size / group->modulus;
    const uint64_t gap = (uint64_t)(residue_minus(state, group->origin, generator->size) / common);
    residue_inverse((uint64_t)(group->difference / common), group->modulus, &element);
    return residue_affine(gap, element, 0, group->modulus);
}

static Factors multiple_of_order(const StepGroup *group) {
    Factors factors = {0};
    if (group->generator->kind == GENERATOR_LCG) {
        factors_multiply(&factors, group->modulus);
        for (size_t i = factors.count; i-- > 0;) {
            factors_multiply(&factors, factors.primes[i] - 1);
        }
        return factors;
    }
    // An irreducible factor of degree k contributes a divisor of 2^k - 1, and repeated ones a power of two.
    factors_multiply(&factors, 2 * WORD_BITS);
    for (uint32_t k = group->degree / 2 + 1; k <= group->degree; k++) {
        factors_multiply(&factors, bits_mask(k));
    }
    return factors;
}

static Wide order_of(const StepGroup *group, Factors *factors) {
    *factors = multiple_of_order(group);
    Wide order = 1;
    for (size_t i = 0; i < factors->count; i++) {
        uint64_t element = group->one;
        for (size_t other = 0; other < factors->count; other++) {
            for (uint32_t n = 0; other != i && n < factors->powers[other]; n++) {
                element = power(group, element, factors->primes[other]);
            }
        }
        for (factors->powers[i] = 0; element != 0; factors->powers[i]++) {
            element = power(group, element, factors->primes[i]);
            order *= factors->primes[i];
        }
    }
    return order;
}

static uint64_t after(const Generator *generator, uint64_t state, Wide steps) {
    const RngJump jump = generator_repeat(generator, &generator->step, steps);
    return generator_apply(generator, &jump, state);
}

Orbit orbit_of(const Generator *generator, uint64_t state) {
    const StepGroup group = group_at(generator, after(generator, state, LONGEST_TAIL));
    Factors factors;
    Orbit orbit = {.period = order_of(&group, &factors)};
    const RngJump lap = generator_repeat(generator, &generator->step, orbit.period);
    for (; generator_apply(generator, &lap, state) != state; orbit.tail++) {
        state = generator_next(generator, state);
    }
    return orbit;
}

typedef struct {
    uint64_t element;
    uint64_t count; // 0 marks an empty slot
} BabyStep;

static BabyStep *baby_slot(BabyStep *table, uint64_t mask, uint64_t element) {
    uint64_t at = random_mix(element) & mask;
    while (table[at].count != 0 && table[at].element != element) {
        at = (at + 1) & mask;
    }
    return &table[at];
}

// Baby steps and giant steps, for a base of prime order. Gives 0 if `target` is no power of it.
static bool prime_logarithm(const StepGroup *group, uint64_t base, uint64_t target, uint64_t prime,
                            uint64_t *exponent, Error *error) {
    const uint64_t stride = (uint64_t)sqrt((double)prime) + 1;
    const uint64_t mask = bits_mask(bits_needed(stride + stride / 2));
    BabyStep *table = memory_new(mask + 1, sizeof *table, error);
    if (!table) {
        return false;
    }
    for (uint64_t baby = 0; baby < stride; baby++, target = combine(group, target, base)) {
        *baby_slot(table, mask, target) = (BabyStep){target, baby + 1};
    }
    const uint64_t giant = power(group, base, stride);
    *exponent = 0;
    for (uint64_t count = 1, element = giant; count <= stride; count++) {
        const BabyStep *met = baby_slot(table, mask, element);
        if (met->count != 0) {
            *exponent = (count * stride - (met->count - 1)) % prime;
            break;
        }
        element = combine(group, element, giant);
    }
    free(table);
    return true;
}

// Finds the exponent digit by digit, in the mixed radix of the order's primes.
static bool logarithm(const StepGroup *group, uint64_t target, Wide *exponent, Error *error) {
    Factors factors;
    const Wide order = order_of(group, &factors);
    Wide place = 1;
    *exponent = 0;
    for (size_t i = 0; i < factors.count; i++) {
        const uint64_t prime = factors.primes[i];
        for (uint32_t n = 0; n < factors.powers[i]; n++, place *= prime) {
            if (bits_needed(prime) > LARGEST_PRIME_BITS) {
                return FAIL(
                    error,
                    "cannot count the steps: the period has the prime factor %s, and the limit is 2^%d",
                    wide_text(prime).text, LARGEST_PRIME_BITS);
            }
            const uint64_t rest = combine(group, target, power(group, group->one, order - *exponent));
            uint64_t digit = 0;
            if (!prime_logarithm(group, power(group, group->one, order / prime),
                                 power(group, rest, order / place / prime), prime, &digit, error)) {
                return false;
            }
            *exponent += place * digit;
        }
    }
    return true;
}

int64_t orbit_walk(const Generator *generator, uint64_t from, uint64_t to, uint32_t limit) {
    for (int64_t steps = 0; steps <= limit; steps++, from = generator_next(generator, from)) {
        if (from == to) {
            return steps;
        }
    }
    return -1;
}

bool orbit_distance(const Generator *generator, uint64_t from, uint64_t to, uint64_t *steps, bool *reached,
                    Error *error) {
    enum { NEAR = 4096 }; // past any tail, and cheap
    const int64_t walked = orbit_walk(generator, from, to, NEAR);
    Wide count = (Wide)walked;
    if (walked < 0) {
        const StepGroup group = group_at(generator, after(generator, from, NEAR));
        if (!logarithm(&group, element_for(&group, to), &count, error)) {
            return false;
        }
        count += NEAR;
    }
    *steps = (uint64_t)count;
    *reached = after(generator, from, count) == to;
    return true;
}
