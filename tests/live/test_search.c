// Searches of an arena in this very process, against brute force.
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"
#include "live/children.h"
#include "workbench/live/scan.h"

enum { PAGE = PROCESS_PAGE, ARENA_SIZE = 3 * CHUNK_SIZE + 4 * PAGE };

static uint8_t *arena_new(void) {
    allow_readers(getpid());
    uint8_t *arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(arena, MAP_FAILED);
    return arena;
}

static void fill(uint8_t *bytes, Random *random, uint32_t one_in) {
    static const uint8_t edges[] = {0x00, 0x01, 0x7F, 0x80, 0xFF};
    for (size_t i = 0; i < ARENA_SIZE; i++) {
        bytes[i] =
            random_below(random, one_in) == 0 ? edges[random_below(random, COUNT_OF(edges))] : bytes[i];
    }
}

static const char *scan_of(const uint8_t *arena) {
    return format_text("frameshave scan --json --pid %d --range %p-%p", getpid(), (const void *)arena,
                       (const void *)(arena + ARENA_SIZE - 1));
}

static void assert_matches(const json_t *result, const uint8_t *arena, const size_t *offsets, size_t count) {
    assert_int_equal(json_field(result, "count"), count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(json_item(result, "matches", i), (uintptr_t)(arena + offsets[i]));
    }
}

static void too_much_memory_is_refused(void **state) {
    (void)state;
    const size_t size = (size_t)257 << 30;
    uint8_t *vast = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(vast != MAP_FAILED);
    const Outcome outcome = shell("frameshave scan --pid %d --value 1 --range %p-%p", getpid(), (void *)vast,
                                  (void *)(vast + size - 1));
    munmap(vast, size);
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "maps 257 GiB, more than the limit of 256");
}

static void patterns_are_read_as_people_type_them(void **state) {
    (void)state;
    static const char *const same[] = {"00B0??1?",       "00 b0 ? 1?",           "0x00, 0XB0, **, 0x1?",
                                       "$00 $B0 ?? $1?", "\\x00\\xB0\\x??\\x1?", " 00-B0-**-1?\r\n"};
    static const char *const bad[] = {"", "?? ??", "0 B0", "GG", "00 B", "0x", "00 \xC3\xA9"};
    Error error;
    BytePattern clean;
    BytePattern pattern;
    assert_ok(pattern_parse(&clean, "00 B0 ?? 1?", &error), error);
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_ok(pattern_parse(&pattern, same[i], &error), error);
        assert_int_equal(pattern.length, 4);
        assert_memory_equal(pattern.tests, clean.tests, sizeof clean.tests);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(pattern_parse(&pattern, bad[i], &error));
    }
    assert_ok(pattern_parse(&pattern, format_text("%0*d", 2 * PATTERN_LIMIT, 0), &error), error);
    assert_false(pattern_parse(&pattern, format_text("%0*d", 2 * PATTERN_LIMIT + 2, 0), &error));
    assert_contains(error.text, "limit");
}

static void random_patterns_agree_with_brute_force(void **state) {
    (void)state;
    static const char *const bytes[] = {"00", "01", "7F", "80", "FF", "0?", "?F", "??"};
    static const uint8_t values[] = {0, 1, 0x7F, 0x80, 0xFF, 0, 0x0F, 0};
    static const uint8_t masks[] = {0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xF0, 0x0F, 0};
    uint8_t *arena = arena_new();
    Random random = {1};
    fill(arena, &random, 2);
    for (int round = 0; round < 12; round++) {
        uint32_t picks[6];
        const uint32_t length = 1 + random_below(&random, COUNT_OF(picks));
        const char *text = "";
        for (uint32_t i = 0; i < length; i++) {
            picks[i] = random_below(&random, i == 0 ? 7 : 8);
            text = format_text("%s %s", text, bytes[picks[i]]);
        }
        const size_t low = random_below(&random, 2 * PAGE);
        const size_t high = ARENA_SIZE - 8 - random_below(&random, 2 * PAGE);
        const json_t *result = shell_json("%s --range %p..%p --limit 50 --pattern '%s'", scan_of(arena),
                                          (void *)(arena + low), (void *)(arena + high), text);
        size_t count = 0;
        for (size_t at = low; at <= high; at++) {
            uint32_t same = 0;
            while (same < length && (arena[at + same] & masks[picks[same]]) == values[picks[same]]) {
                same++;
            }
            if (same == length && count++ < 50) {
                assert_int_equal(json_item(result, "matches", count - 1), (uintptr_t)(arena + at));
            }
        }
        assert_int_equal(json_field(result, "count"), count);
    }
    munmap(arena, ARENA_SIZE);
}

static void a_match_across_chunks_or_mappings_counts_once(void **state) {
    (void)state;
    static const uint8_t mark[] = {0xDE, 0xC0, 0xAD, 0x0B, 0x77};
    static const size_t offsets[] = {0, CHUNK_SIZE - 1, 2 * CHUNK_SIZE - 4, 3 * CHUNK_SIZE + PAGE - 2,
                                     ARENA_SIZE - sizeof mark};
    uint8_t *arena = arena_new();
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        memcpy(arena + offsets[i], mark, sizeof mark);
    }
    // Nameless and executable, as under Wine.
    assert_int_equal(mprotect(arena + (size_t)3 * CHUNK_SIZE + PAGE, (size_t)3 * PAGE, PROT_READ | PROT_EXEC),
                     0);
    assert_matches(shell_json("%s --pattern DEC0AD0B77", scan_of(arena)), arena, offsets, COUNT_OF(offsets));
    assert_matches(shell_json("%s --type u32 --value 0x0BADC0DE", scan_of(arena)), arena, offsets,
                   COUNT_OF(offsets));
    assert_matches(shell_json("%s --type u16be --value '$DEC0' --align 4", scan_of(arena)), arena,
                   (size_t[]){0, 2 * CHUNK_SIZE - 4}, 2);
    munmap(arena, ARENA_SIZE);
}

static void unread_is_not_zero_and_reading_goes_on_after_it(void **state) {
    (void)state;
    uint8_t *arena = arena_new();
    memset(arena, 1, ARENA_SIZE);
    // Pages past the end of a file are listed as readable, but are not.
    FILE *file = fopen("short", "w+");
    assert_present(file);
    assert_ptr_not_equal(
        mmap(arena + PAGE, (size_t)2 * PAGE, PROT_READ, MAP_SHARED | MAP_FIXED, fileno(file), 0), MAP_FAILED);
    fclose(file);
    arena[PAGE - 1] = 0;
    memset(arena + (size_t)3 * PAGE, 0, 2);
    const json_t *result = shell_json("%s --pattern '00 00'", scan_of(arena));
    assert_matches(result, arena, (size_t[]){3 * PAGE}, 1);
    assert_int_equal(json_field(result, "bytes_read"), ARENA_SIZE - 2 * PAGE);
    munmap(arena, ARENA_SIZE);
}

static void narrowing_agrees_with_brute_force(void **state) {
    (void)state;
    static const char *const types[] = {"u8", "s8", "s16", "u16be", "s24", "s32be"};
    static uint8_t before[ARENA_SIZE];
    static bool dropped[ARENA_SIZE];
    uint8_t *arena = arena_new();
    Random random = {2};
    Error error;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        ExprType type;
        assert_ok(expr_type_parse(span_of(types[i]), &type, &error), error);
        memset(arena, 0, ARENA_SIZE);
        memset(dropped, 0, sizeof dropped);
        fill(arena, &random, 20);
        const size_t last = ARENA_SIZE - 4;
        shell_json("%s --range %p-%p --type %s --state s.scan --restart --limit 0", scan_of(arena),
                   (void *)arena, (void *)(arena + last), types[i]);
        for (int step = 0; step < 3; step++) {
            memcpy(before, arena, ARENA_SIZE);
            fill(arena, &random, step == 0 ? 50 : 3);
            const char *const filters[] = {"new <= old", "new ~= old", "new < 0 or new > old"};
            int64_t count = 0;
            for (size_t at = 0; at <= last; at++) {
                const int32_t now = expr_type_decode(type, arena + at);
                const int32_t old = expr_type_decode(type, before + at);
                dropped[at] |= !(step == 0 ? now <= old : step == 1 ? now != old : now < 0 || now > old);
                count += !dropped[at];
            }
            assert_int_equal(
                json_field(shell_json("frameshave scan --json --limit 1 --state s.scan --filter '%s'",
                                      filters[step]),
                           "count"),
                count);
        }
    }
    munmap(arena, ARENA_SIZE);
}

static void a_search_survives_vanishing_memory_a_new_width_and_a_mistake(void **state) {
    (void)state;
    static const size_t offsets[] = {5, PAGE + 5, CHUNK_SIZE - 1};
    uint8_t *arena = arena_new();
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        memcpy(arena + offsets[i], (uint8_t[]){0x80, 0x02}, 2);
    }
    assert_matches(shell_json("%s --type s8 --value -128 --state t.scan", scan_of(arena)), arena, offsets, 3);
    assert_int_equal(munmap(arena + PAGE, PAGE), 0);
    arena[5] = arena[CHUNK_SIZE - 1] = 0x7F;
    arena[6] = 3;
    const json_t *listed = shell_json("frameshave scan --json --state t.scan");
    assert_matches(listed, arena, (size_t[]){5, CHUNK_SIZE - 1}, 2);
    assert_int_equal(json_item(listed, "values", 0), 127);

    const Outcome none = shell("frameshave scan --state t.scan --value 9");
    assert_int_equal(none.status, 1);
    assert_contains(none.err, "--undo");
    assert_int_equal(shell("frameshave scan --state t.scan").status, 1);
    assert_int_equal(json_field(shell_json("frameshave scan --json --state t.scan --undo"), "count"), 2);
    const Outcome wide = shell("frameshave scan --state t.scan --type u16 --filter 'new == old - 1'");
    assert_string_equal(wide.out,
                        format_text("0x%012" PRIXPTR "  639 (was 640)\n", (uintptr_t)arena + CHUNK_SIZE - 1));
    munmap(arena, ARENA_SIZE);
}

// Written by hand from the description in saved.h, with the frame stored raw as RFC 8878 allows.
static void version_1_files_still_open(void **state) {
    (void)state;
    uint8_t *arena = arena_new();
    Error error;
    Process self;
    assert_ok(process_open(&self, getpid(), &error), error);
    enum { PLAIN = PAGE / 8 + 4 };
    const uint8_t frame[] = {0x28, 0xB5, 0x2F, 0xFD, 0x00, 0x00, (uint8_t)(PLAIN << 3 | 1), PLAIN >> 5, 0};
    const uint8_t plain[PLAIN] = {[1] = 0x02, [PAGE / 8] = 0x34, 0x12};
    const struct {
        char magic[16];
        int32_t version, id;
        uint64_t started;
        char type[8];
        uint64_t address;
        uint32_t size, length;
    } head = {"frameshave scan\n",        1, self.id, self.started, "u16", (uintptr_t)arena, PAGE,
              sizeof frame + sizeof plain};
    Buffer file = {0};
    buffer_append(&file, &head, sizeof head);
    buffer_append(&file, frame, sizeof frame);
    buffer_append(&file, plain, sizeof plain);
    buffer_append(&file, (uint8_t[16]){0}, 16);
    write_bytes("v1.scan", file.data, file.size);
    write_bytes("cut.scan", file.data, file.size - 16);
    file.data[16] = 2;
    write_bytes("v2.scan", file.data, file.size);
    buffer_free(&file);
    assert_matches(shell_json("frameshave scan --json --state v1.scan --filter 'old == $1234'"), arena,
                   (size_t[]){9}, 1);
    assert_contains(shell("frameshave scan --state cut.scan").err, "damaged");
    assert_contains(shell("frameshave scan --state v2.scan").err, "format 2");
    munmap(arena, ARENA_SIZE);
}

static void a_program_can_be_started_and_awaited(void **state) {
    (void)state;
    // Only once it has run a little does the shell hold these bytes.
    const json_t *result = shell_json("frameshave scan --json --pattern '71 F7 71 F7 71' -- sh -c 'sleep "
                                      "0.2; x=$(printf q\\\\367q\\\\367q); sleep 2; :'");
    assert_true(json_field(result, "count") > 0);
    kill(-(int)json_field(result, "pid"), SIGKILL);
}

static void bad_calls_are_refused_and_lose_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "say what to look for"},
        {"--value 256", "see --type"},
        {"--value 1 --type u7", "--type"},
        {"--value 1 --pattern 01", "not both"},
        {"--pattern 00 B0", "quote a pattern"},
        {"--filter 'new > old'", "a first scan has no `old`"},
        {"--value 1 --align 3", "power of two"},
        {"--value 1 --range 5", "not a range"},
        {"--value 1 --watch", "needs --game"},
        {"--undo --state new.scan", "no earlier step"},
        {"--value 1 --state notes.txt --restart", "not a saved scan"},
        {"--pattern 01", "more than the limit"},
    };
    allow_readers(getpid());
    write_text("notes.txt", "mine");
    const size_t vast = (size_t)(SCAN_LIMIT_GIB + 1) << 30;
    void *reserved = mmap(NULL, vast, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(reserved, MAP_FAILED);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome outcome = shell("frameshave scan --pid %d %s", getpid(), cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_int_equal(outcome.status, 2);
    }
    munmap(reserved, vast);
    assert_string_equal(read_bytes("notes.txt").data, "mine");
}

static void a_u32_is_never_negative(void **state) {
    (void)state;
    uint8_t *arena = arena_new();
    memset(arena, 0, ARENA_SIZE);
    memcpy(arena + 8, &(uint32_t){0x90000000}, 4);
    memcpy(arena + 16, &(uint32_t){0x70000000}, 4);
    assert_matches(shell_json("%s --type u32 --align 4 --filter 'new > 100'", scan_of(arena)), arena,
                   (size_t[]){8, 16}, 2);
    munmap(arena, ARENA_SIZE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_much_memory_is_refused),
        cmocka_unit_test(patterns_are_read_as_people_type_them),
        cmocka_unit_test(random_patterns_agree_with_brute_force),
        cmocka_unit_test(a_match_across_chunks_or_mappings_counts_once),
        cmocka_unit_test(unread_is_not_zero_and_reading_goes_on_after_it),
        cmocka_unit_test(narrowing_agrees_with_brute_force),
        cmocka_unit_test(a_search_survives_vanishing_memory_a_new_width_and_a_mistake),
        cmocka_unit_test(version_1_files_still_open),
        cmocka_unit_test(a_program_can_be_started_and_awaited),
        cmocka_unit_test(bad_calls_are_refused_and_lose_nothing),
        cmocka_unit_test(a_u32_is_never_negative),
    };
    return RUN_TESTS(tests);
}
