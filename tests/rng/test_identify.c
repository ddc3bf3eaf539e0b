
#include "base/encoding.h"
#include "base/random.h"
#include "support/expect.h"
#include "workbench/rng/identify.h"

enum { FRAMES = 200, MOST_DRAWS = 1000 };

// Each frame makes `fewest` to `most` draws, and the game may seed itself again on frame 20.
static void check_recovers(Generator truth, uint32_t fewest, uint32_t most, bool reseeds) {
    Random random = {truth.bits};
    uint64_t states[FRAMES] = {(uint64_t)(random_next(&random) % truth.size) | 1};
    int64_t draws[FRAMES];
    for (size_t frame = 1; frame < FRAMES; frame++) {
        draws[frame] = fewest + random_below(&random, most - fewest + 1);
        states[frame] =
            reseeds && frame == 20 ? (uint64_t)(random_next(&random) % truth.size) : states[frame - 1];
        for (int64_t n = 0; n < draws[frame]; n++) {
            states[frame] = generator_next(&truth, states[frame]);
        }
    }
    const RngSamples samples = {states, FRAMES, FRAMES};
    RngIdentity identity;
    Error error;
    assert_ok(identify_generator(&samples, 0, MOST_DRAWS, &identity, &error) && identity.found, error);
    for (size_t frame = 1; frame < FRAMES; frame++) {
        assert_int_equal(identify_draws(&identity.generator, &samples, frame, MOST_DRAWS),
                         reseeds && frame == 20 ? -1 : draws[frame]);
    }
}

static void recovers_congruential_generators(void **state) {
    (void)state;
    check_recovers(generator_lcg(0x41C64E6D, 0x6073, (Wide)1 << 32), 0, 4, true);
    check_recovers(generator_lcg(0x41C64E6D, 12345, (Wide)1 << 31), 2, 3, false);
    check_recovers(generator_lcg(69069, 1, (Wide)1 << 32), 5, 7, true);
    check_recovers(generator_lcg(6364136223846793005, 1442695040888963407, (Wide)1 << 64), 1, 9, true);
    check_recovers(generator_lcg(5, 17, 256), 0, 2, false);
    check_recovers(generator_lcg(16807, 0, 2147483647), 1, 3, true);
    check_recovers(generator_lcg(0x343FD, 0x269EC3, (Wide)1 << 32), 2, 2, true);
}

static void recovers_shift_registers(void **state) {
    (void)state;
    check_recovers(generator_shift_register(GENERATOR_FIBONACCI, 16, 0x202, false, false), 0, 3, false);
    check_recovers(generator_shift_register(GENERATOR_FIBONACCI, 56, (uint64_t)0x202 << 40, false, false), 1,
                   1, false);
    check_recovers(generator_shift_register(GENERATOR_FIBONACCI, 8, 0xB8, true, true), 1, 2, false);
    check_recovers(generator_shift_register(GENERATOR_FIBONACCI, 15, 3, false, false), 11, 13, false);
    check_recovers(generator_shift_register(GENERATOR_GALOIS, 32, 0xC5, true, false), 8, 8, true);
    check_recovers(generator_shift_register(GENERATOR_GALOIS, 32, 0x80200003, false, false), 0, 5, true);
    check_recovers(generator_shift_register(GENERATOR_GALOIS, 8, 0x1D, true, true), 1, 1, false);
    check_recovers(generator_xorshift(32, (const int32_t[]){13, -17, 5}, 3), 0, 1, true);
}

static void finds_nothing_in_noise(void **state) {
    (void)state;
    Random random = {7};
    for (uint32_t bits = 8; bits <= 64; bits *= 2) {
        uint64_t states[FRAMES];
        for (size_t i = 0; i < FRAMES; i++) {
            states[i] = random_next(&random) & bits_mask(bits);
        }
        RngIdentity identity;
        Error error;
        assert_ok(identify_generator(&(RngSamples){states, FRAMES, FRAMES}, 0, MOST_DRAWS, &identity, &error),
                  error);
        assert_false(identity.found);
    }
    assert_says(1, "never changes", "frameshave rng identify 5 5 5");
}

static void check_log(const char *text) {
    write_text("log.csv", text);
    const json_t *result = shell_json("frameshave rng identify --log log.csv --json");
    assert_string_equal(json_as_cell(json_object_get(result, "game")), "prince-of-persia");
    assert_string_equal(json_as_cell(json_object_get(result, "draws")), "1,0,1,6");
}

static void reads_logs_as_they_are_saved(void **state) {
    (void)state;
    check_log("seconds,rng,minutes\n0.1,1,60\n0.2,2745024,60\n0.3,2745024,60\n0.4,3357800067,60\n0.5,"
              "1924036713,60\n");
    check_log("\xEF\xBB\xBFMy "
              "run\r\n\r\n\"time\";\"RNG\"\r\n0,1;\"1\"\r\n0,2;0x29e2c0\r\n;\r\n0,3;$29E2C0\r\n0,4;-"
              "937167229\r\n0,5;1924036713");
    check_log("t,rng\n# note\n#N/A,1.0\n2,2745024.0\n3,2745024\n4,3357800067\n5,1924036713\n");
    check_log("# states\n1\n2745024\n\n2745024\n3357800067\n1924036713\n");
    check_log("1, 2745024 2745024,3357800067 1924036713");
    write_text("log.csv", "rng\n1\n2.7e6\n");
    assert_says(2, "log.csv:3: '2.7e6' is not a whole number", "frameshave rng identify --log log.csv");
    assert_says(2, "there is no column 'seed'", "frameshave rng identify --log log.csv --column seed");
    assert_says(2, "'0010' could be hexadecimal", "frameshave rng identify 0008 0010 0020");
    assert_says(2, "--frames needs ROM", "frameshave rng identify 1 2 3 --frames 9");
    assert_says(2, "not both", "frameshave rng identify --log log.csv --watch 1");
    assert_says(2, "empty.csv: it holds no states",
                "echo rng >empty.csv; frameshave rng identify --log empty.csv");
    assert_says(2, "read a log with --log", "frameshave rng identify log.csv");
    write_text("log.csv", "0,1\n1,2745024\n");
    assert_says(2, "looks like a table", "frameshave rng identify --log log.csv");
}

// Its NMI shifts a Galois register at $10 once, and again on every second frame.
static void write_cartridge(const char *path) {
    enum { HEADER = 16, PRG = 0x4000, CHR = 0x2000 };
    static uint8_t rom[HEADER + PRG + CHR] = "NES\x1A\x01\x01";
    assert_true(hex_decode(span_of("A9018510A90085118512A2808E00204C0AC0" // C000: seed, NMI on, loop
                                   "2020C0E612A5124A90032020C040"         // C012: NMI
                                   "061026119006A5104939851060"),         // C020: shift
                           rom + HEADER));
    assert_true(hex_decode(span_of("12C000C012C0"), rom + HEADER + PRG - 6));
    write_bytes(path, rom, sizeof rom);
}

static void watches_a_game_and_writes_its_generator(void **state) {
    (void)state;
    write_cartridge("game.nes");
    const json_t *result =
        shell_json("frameshave rng identify game.nes --frames 60 --watch 'u16[$10]' -o rng.lua --json");
    assert_string_equal(json_as_cell(json_object_get(result, "generator")),
                        "{ kind = \"galois\", bits = 16, shift = \"left\", taps = 0x0039 }");
    assert_contains(json_as_cell(json_object_get(result, "draws")), "1,2,1,2,1,2,1,2");
    assert_says(0, "65535 of the 65536", "frameshave rng period rng.lua");
    assert_says(0, "1-2             1      0x0004\n3               ?",
                "frameshave rng identify --game rng.lua 1 2 4 0");
    assert_says(2, "game.nes", "frameshave rng identify game.nes --frames 60 --watch 'u16[$10]' -o game.nes");
}

static RngIdentity identify_padded(const Generator *truth, uint32_t shift, uint64_t padding, uint32_t bits,
                                   Error *error) {
    uint64_t states[FRAMES];
    uint64_t value = 1;
    for (size_t i = 0; i < FRAMES; i++) {
        states[i] = value << shift | padding;
        value = generator_next(truth, generator_next(truth, value));
    }
    RngIdentity identity;
    assert_ok(identify_generator(&(RngSamples){states, FRAMES, FRAMES}, bits, MOST_DRAWS, &identity, error),
              *error);
    return identity;
}

static void invents_no_wider_generator(void **state) {
    (void)state;
    const Generator truth = generator_shift_register(GENERATOR_GALOIS, 8, 0xCF, true, false);
    static const uint32_t widths[] = {0, 8, 9, 10, 12, 16, 32, 64};
    Error error;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const RngIdentity identity = identify_padded(&truth, 0, 0, widths[i], &error);
        assert_true(identity.found);
        assert_int_equal(identity.generator.bits, 8);
        assert_int_equal(identity.generator.taps, 0xCF);
    }
    // The byte beside the generator was watched with it.
    assert_false(identify_padded(&truth, 0, 0xA500, 0, &error).found);
    assert_contains(error.text, "bits 8 to 15 never change");
    assert_false(identify_padded(&truth, 8, 0, 16, &error).found);
    assert_contains(error.text, "bits 0 to 7 never change");
}

static void few_states_give_the_right_generator_or_none(void **state) {
    (void)state;
    const Generator truths[] = {generator_shift_register(GENERATOR_FIBONACCI, 16, 0xB400, true, false),
                                generator_shift_register(GENERATOR_GALOIS, 12, 0x053, true, false),
                                generator_lcg(0x41C64E6D, 0x6073, (Wide)1 << 32)};
    for (size_t n = 0; n < 2 * COUNT_OF(truths); n++) {
        const Generator *truth = &truths[n / 2];
        uint64_t states[FRAMES] = {n % 2 ? 1 : 0xACE};
        for (size_t i = 1; i < FRAMES; i++) {
            states[i] = generator_next(truth, states[i - 1]);
        }
        RngIdentity identity;
        Error error;
        for (size_t count = 3; count <= 48; count *= 2) {
            const RngSamples samples = {states, count, count};
            assert_ok(identify_generator(&samples, truth->bits, MOST_DRAWS, &identity, &error), error);
            for (size_t i = 1; identity.found && i < FRAMES; i++) {
                assert_int_equal(generator_next(&identity.generator, states[i - 1]), states[i]);
            }
        }
        assert_true(identity.found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recovers_congruential_generators),
        cmocka_unit_test(recovers_shift_registers),
        cmocka_unit_test(finds_nothing_in_noise),
        cmocka_unit_test(reads_logs_as_they_are_saved),
        cmocka_unit_test(watches_a_game_and_writes_its_generator),
        cmocka_unit_test(invents_no_wider_generator),
        cmocka_unit_test(few_states_give_the_right_generator_or_none),
    };
    return RUN_TESTS(tests);
}
