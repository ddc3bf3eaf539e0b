// Two changes that took the same number of draws give the map of that many steps. Where frames differ in
// their draws, the quotients of such maps lead down to the single step, as in Euclid's algorithm.
#include "base/memory.h"
#include "workbench/rng/evidence.h"

enum { PAIRED_CHANGES = 48, MODULUS_CHANGES = 20, MAPS_LIMIT = 48, VOTES_NEEDED = 3, COFACTOR_LIMIT = 64 };

typedef struct {
    Generator maps[MAPS_LIMIT];
    size_t count;
} Pool;

static void pool_add(Pool *pool, const Generator *map) {
    for (size_t i = 0; i < pool->count; i++) {
        if (pool->maps[i].step.columns[0] == map->step.columns[0] &&
            pool->maps[i].step.constant == map->step.constant) {
            return;
        }
    }
    if (pool->count < MAPS_LIMIT) {
        pool->maps[pool->count++] = *map;
    }
}

// Where the two changes allow several multipliers, this is the smallest.
static Generator map_through(RngChange a, RngChange b, Wide modulus) {
    const uint64_t run = residue_minus(a.from, b.from, modulus);
    const Wide common = wide_gcd(modulus, run);
    uint64_t inverse = 0;
    residue_inverse((uint64_t)(run / common), modulus / common, &inverse);
    const uint64_t multiplier =
        residue_affine((uint64_t)(residue_minus(a.to, b.to, modulus) / common), inverse, 0, modulus / common);
    return generator_lcg(
        multiplier, residue_minus(a.to, residue_affine(a.from, multiplier, 0, modulus), modulus), modulus);
}

// Each change gives the map through it that explains the most others.
static void find_maps(const RngEvidence *evidence, Wide modulus, Pool *pool) {
    const RngChange *changes = evidence->changes;
    for (size_t i = 0; i < MIN(evidence->count, PAIRED_CHANGES); i++) {
        Generator best = {0};
        size_t most = VOTES_NEEDED - 1;
        for (size_t j = 0; j < MIN(evidence->count, PAIRED_CHANGES); j++) {
            const Generator map = map_through(changes[i], changes[j], modulus);
            size_t votes = 0;
            for (size_t n = 0; n < evidence->count; n++) {
                votes += generator_next(&map, changes[n].from) == changes[n].to;
            }
            best = votes > most ? map : best;
            most = MAX(most, votes);
        }
        if (most >= VOTES_NEEDED) {
            pool_add(pool, &best);
        }
    }
}

static void add_quotient(Pool *pool, const Generator *map, const Generator *divisor) {
    Generator quotient = *map;
    RngJump back;
    Error unused;
    if (generator_reverse(divisor, &back, &unused)) {
        quotient.step = generator_join(map, &map->step, &back);
        pool_add(pool, &quotient);
    }
}

void guess_lcg(RngEvidence *evidence, Wide modulus) {
    Pool pool = {0};
    find_maps(evidence, modulus, &pool);
    for (size_t i = 0; i < pool.count; i++) {
        evidence_weigh(evidence, &pool.maps[i], (is_power_of_two(modulus) ? 2 : 3) * pool.maps[i].bits);
        for (size_t j = 0; j < i; j++) {
            add_quotient(&pool, &pool.maps[i], &pool.maps[j]);
            add_quotient(&pool, &pool.maps[j], &pool.maps[i]);
        }
    }
}

// A multiple of the modulus, if the three changes took the same number of draws.
static Wide determinant(RngChange a, RngChange b, RngChange c) {
    const __int128 value = ((__int128)b.from - a.from) * ((__int128)c.to - a.to) -
                           ((__int128)c.from - a.from) * ((__int128)b.to - a.to);
    return (Wide)(value < 0 ? -value : value);
}

// The states fill most of the modulus, so it is the smallest divisor that is above them all.
static Wide modulus_within(Wide multiple, uint64_t largest) {
    for (Wide cofactor = MIN(COFACTOR_LIMIT, multiple / ((Wide)largest + 1)); cofactor > 0; cofactor--) {
        if (multiple % cofactor == 0) {
            return multiple / cofactor;
        }
    }
    return 0;
}

void guess_lcg_modulus(RngEvidence *evidence) {
    enum { TRIES_LIMIT = 8 };
    const RngChange *changes = evidence->changes;
    const size_t count = evidence->largest >> 62 ? 0 : MIN(evidence->count, MODULUS_CHANGES);
    size_t tries = 0;
    // Each choice of four changes, as a number with four bits set.
    for (uint32_t choice = 0; choice < 1U << count && !evidence->found && tries < TRIES_LIMIT; choice++) {
        if (__builtin_popcount(choice) != 4) {
            continue;
        }
        RngChange four[4];
        for (uint32_t i = 0, left = choice; i < COUNT_OF(four); i++, left &= left - 1) {
            four[i] = changes[__builtin_ctz(left)];
        }
        const Wide multiple =
            wide_gcd(determinant(four[0], four[1], four[2]), determinant(four[0], four[1], four[3]));
        const Wide modulus = modulus_within(multiple, evidence->largest);
        if (modulus > 1 && modulus / 2 <= evidence->largest) {
            guess_lcg(evidence, modulus);
            tries++;
        }
    }
}
