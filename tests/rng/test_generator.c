// Jumps, periods and distances against plain stepping, and against published generators.
#include <string.h>

#include "generators.h"
#include "support/expect.h"
#include "workbench/rng/orbit.h"

enum { SMALL_BITS = 14 };

static void stepping_back_undoes_stepping(void **unused) {
    (void)unused;
    Random random = {1};
    size_t reversible = 0;
    for (int round = 0; round < 400; round++) {
        const Generator generator = random_generator(&random, 2 + random_below(&random, 63));
        const uint64_t start = random_state(&random, &generator);
        const uint64_t count = round % 2 ? random_next(&random) : 1;
        uint64_t state = start;
        Error error;
        assert_ok(generator_jump(&generator, &state, count, &error), error);
        if (generator_jump(&generator, &state, -(__int128)count, &error)) {
            assert_int_equal(state, start);
            reversible++;
        } else {
            assert_contains(error.text, "cannot be reversed");
        }
    }
    assert_in_range(reversible, 200, 350);
}

static void check_against_stepping(Random *random, const Generator *generator) {
    static int32_t reached_at[1 << SMALL_BITS];
    memset(reached_at, -1, sizeof reached_at);
    const uint64_t start = random_state(random, generator);
    uint64_t state = start;
    int32_t steps = 0;
    for (; reached_at[state] < 0; state = generator_next(generator, state)) {
        reached_at[state] = steps++;
    }
    const Orbit orbit = orbit_of(generator, start);
    assert_int_equal(orbit.tail, reached_at[state]);
    assert_int_equal((uint64_t)orbit.period, steps - reached_at[state]);
    for (int round = 0; round < 4; round++) {
        const uint64_t target = random_state(random, generator);
        uint64_t distance = 0;
        bool reached = false;
        Error error;
        assert_ok(orbit_distance(generator, start, target, &distance, &reached, &error), error);
        assert_int_equal(reached ? (int64_t)distance : -1, reached_at[target]);
    }
}

static void small_generators_agree_with_stepping(void **unused) {
    (void)unused;
    Random random = {2};
    for (int round = 0; round < 600; round++) {
        const Generator generator =
            random_generator(&random, round % 2 ? SMALL_BITS : 2 + random_below(&random, SMALL_BITS - 1));
        check_against_stepping(&random, &generator);
    }
}

static void distance_undoes_a_long_jump(void **unused) {
    (void)unused;
    Random random = {3};
    for (int round = 0; round < 60; round++) {
        const Generator generator = random_generator(&random, 20 + random_below(&random, 14));
        const uint64_t start = random_state(&random, &generator);
        const Orbit orbit = orbit_of(&generator, start);
        const uint64_t count = orbit.tail + (uint64_t)(random_next(&random) % orbit.period);
        uint64_t state = start;
        uint64_t distance = 0;
        bool reached = false;
        Error error;
        assert_ok(generator_jump(&generator, &state, count, &error) &&
                      orbit_distance(&generator, start, state, &distance, &reached, &error),
                  error);
        assert_true(reached);
        assert_int_equal(distance, count);
    }
}

static void write_generator(const char *fields) {
    write_text("mine.lua", format_text("return { generator = { %s } }", fields));
}

static void published_generators_give_their_known_values(void **unused) {
    (void)unused;
    // Park and Miller's own test of the minimal standard generator.
    write_generator("kind = 'lcg', modulus = 2^31 - 1, multiplier = 16807");
    assert_int_equal(json_field(shell_json("frameshave rng step mine.lua 1 --count 10000 --json"), "state"),
                     1043618065);
    assert_says(0, "2147483646 of the 2147483647", "frameshave rng period mine.lua");
    // Marsaglia's xorshift generators have every state but 0 on one cycle.
    write_generator("kind = 'xorshift', bits = 32, shifts = { 13, -17, 5 }");
    assert_says(0, "723471715\t", "frameshave rng draw mine.lua 2463534242 --max 0xFFFFFFFF");
    write_generator("kind = 'xorshift', bits = 64, shifts = { 13, -7, 17 }");
    assert_says(0, "18446744073709551615 of", "frameshave rng period mine.lua");
    assert_says(
        0, "12345678901234567890",
        "frameshave rng distance mine.lua 1 $(frameshave rng step mine.lua 1 -n 12345678901234567890)");
    assert_says(1, "no number of steps", "frameshave rng distance mine.lua 1 0");
    // Knuth's for MMIX has the full period.
    write_generator(
        "kind = 'lcg', bits = 64, multiplier = 6364136223846793005, increment = 1442695040888963407");
    assert_says(0, "\"period\": \"18446744073709551616\"",
                "frameshave rng period mine.lua 0xFFFFFFFFFFFFFFFF --json");
    assert_says(0, "18446744073709551615 (or 1 back)",
                "frameshave rng distance mine.lua 1442695040888963407 0");
    write_generator("kind = 'galois', bits = 16, shift = 'right', taps = $B400");
    assert_says(0, "0xE270", "frameshave rng step mine.lua 0xACE1");
    write_generator("kind = 'fibonacci', bits = 16, shift = 'right', taps = { 0, 2, 3, 5 }, output = { shift "
                    "= 8, scaled = true }");
    assert_says(0, "3\t0x5670", "frameshave rng draw mine.lua 0xACE1 --max 9");
}

static void says_what_cannot_be_done(void **unused) {
    (void)unused;
    write_generator("kind = 'fibonacci', bits = 16, shift = 'right', taps = { 1, 9 }");
    assert_says(2, "cannot be reversed: states 0x0000 and 0x0001",
                "frameshave rng step mine.lua 0x8988 --count -1");
    assert_says(0, "32767 of the 65536", "frameshave rng period mine.lua 0x8988");
    assert_says(2, "has states 0 to 0xFFFF", "frameshave rng step mine.lua 65536");
    assert_says(2, "out of range", "frameshave rng step mine.lua -- -1");
    assert_says(2, "not a whole number", "frameshave rng step mine.lua BEEF");
    assert_says(2, "beyond 2^64",
                "frameshave rng step mine.lua 1 -n 99999999999999999999999999999999999999999");
    write_generator("kind = 'lcg', bits = 8, multiplier = 6, increment = 1");
    assert_says(2, "share the factor 2", "frameshave rng step mine.lua 1 --count -1");
    write_generator("kind = 'lcg', bits = 8, multiplier = 300");
    assert_says(2, "mine.lua:1: generator.multiplier: 300 is out of range", "frameshave rng step mine.lua 1");
    write_generator("kind = 'fibonacci', bits = 61, shift = 'left', taps = { 60, 59, 45, 44 }");
    assert_says(2, "prime factor 2305843009213693951",
                "frameshave rng distance mine.lua 1 0x123456789ABCDEF");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stepping_back_undoes_stepping),
        cmocka_unit_test(small_generators_agree_with_stepping),
        cmocka_unit_test(distance_undoes_a_long_jump),
        cmocka_unit_test(published_generators_give_their_known_values),
        cmocka_unit_test(says_what_cannot_be_done),
    };
    return RUN_TESTS(tests);
}
