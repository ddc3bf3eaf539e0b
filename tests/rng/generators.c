#include "generators.h"

Generator random_generator(Random *random, uint32_t bits) {
    const uint64_t a = random_next(random) & bits_mask(bits);
    const uint64_t b = random_next(random) & bits_mask(bits);
    const uint64_t modulus = (random_next(random) & bits_mask(bits)) | 2;
    const uint32_t flags = random_below(random, 8);
    const int32_t shifts[] = {1 + (int32_t)(a % (bits - 1)), -1 - (int32_t)(b % (bits - 1)), 1};
    switch (random_below(random, 5)) {
    case 0:
        return generator_lcg(a, b, (Wide)1 << bits);
    case 1:
        return generator_lcg(a % modulus, flags & 1 ? b % modulus : 0, modulus);
    case 2:
        return generator_xorshift(bits, shifts, COUNT_OF(shifts));
    default:
        return generator_shift_register(flags & 1 ? GENERATOR_GALOIS : GENERATOR_FIBONACCI, bits, a,
                                        flags & 2, flags & 4);
    }
}

uint64_t random_state(Random *random, const Generator *generator) {
    return (uint64_t)(random_next(random) % generator->size);
}
