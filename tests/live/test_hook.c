#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "live/children.h"
#include "support/expect.h"

#define GUEST BUILD_DIR "/tests/live_guest"
#define POP "--game prince-of-persia"
enum {
    ARENA_SIZE = 0x10000,
    HOOK = 0x1001,
    RNG = HOOK - 0x233,
    MINUTES = HOOK + 0xCBD,
    TICKS = HOOK + 0xCC3
};

static const uint8_t signature[] = {0x00, 0x00, 0x00, 0xB0, 0x1D, 0x2B, 0x0F, 0x00, 0x00, 0x00};

static void poke(off_t offset, const void *bytes, size_t size) {
    const int file = open("an arena", O_WRONLY);
    assert_int_equal(pwrite(file, bytes, size, offset), size);
    close(file);
}

static void poke_number(off_t offset, uint64_t value, size_t size) {
    poke(offset, &value, size);
}

static void lay_out_prince(void) {
    static const uint8_t zeros[ARENA_SIZE];
    write_bytes("an arena", zeros, sizeof zeros);
    poke(HOOK, signature, sizeof signature);
    poke_number(RNG, 0xDEADBEEF, 4);
    poke_number(MINUTES, 48, 2);
    poke_number(TICKS, 200, 2);
}

static Child start_guest(const char *mode, int64_t *arena) {
    lay_out_prince();
    const Child guest =
        child_start(format_text("cp " GUEST " 'the guest' && exec './the guest' 'an arena' %s", mode));
    *arena = strtoll(child_line(&guest), NULL, 16);
    return guest;
}

static uint32_t draw(uint32_t state, int count) {
    while (count-- > 0) {
        state = state * 214013 + 2531011;
    }
    return state;
}

static void the_shipped_hook_reads_beside_a_debugger(void **state) {
    (void)state;
    int64_t arena = 0;
    Child guest = start_guest("", &arena);
    assert_int_equal(ptrace(PTRACE_SEIZE, guest.id, NULL, NULL), 0);
    const json_t *result =
        shell_json("frameshave scan --json --pid %d " POP " --show 'ticks // 12'", guest.id);
    const json_t *values = json_object_get(result, "values");
    assert_int_equal(json_field(result, "hook"), arena + HOOK);
    assert_true(json_field(result, "valid"));
    assert_int_equal(json_field(values, "rng"), 0xDEADBEEF);
    assert_int_equal(json_field(values, "frames"), 12 * 719 + 519);
    assert_int_equal(json_field(values, "ticks // 12"), 16);
    assert_string_equal(json_string_value(json_object_get(values, "hall_of_fame")), "47:16");

    poke_number(MINUTES, 0xFFFF, 2);
    const Outcome odd = shell("frameshave scan --pid %d " POP, guest.id);
    assert_contains(odd.out, "minutes        -1\n");
    assert_contains(odd.err, "not valid");
    child_end(&guest, SIGKILL);
}

static void each_failure_has_its_own_message(void **state) {
    (void)state;
    int64_t arena = 0;
    Child guest = start_guest("", &arena);
    const char *scan = format_text("frameshave scan --pid %d " POP, guest.id);
    poke(0x8000, signature, sizeof signature);
    const Outcome several = shell("%s", scan);
    assert_int_equal(several.status, 1);
    assert_contains(several.err, "several matches");
    assert_contains(several.err, format_text("--match 2: 0x%llX, where the values are not valid",
                                             (long long)arena + 0x8000));
    assert_int_equal(json_field(shell_json("%s --json --match 1", scan), "hook"), arena + HOOK);
    assert_contains(shell("%s --match 3", scan).err, "no match 3");

    poke_number(HOOK + 3, 0, 1);
    poke_number(0x8000 + 3, 0, 1);
    const Outcome none = shell("%s --wait 50ms", scan);
    assert_int_equal(none.status, 1);
    assert_contains(none.err, "no match: the hook");

    shell_json("frameshave scan --json --pid %d --value 0 --state old.scan --limit 0", guest.id);
    child_end(&guest, SIGKILL);
    assert_int_equal(shell("%s", scan).status, 2);
    assert_contains(shell("%s", scan).err, "it has gone");
    assert_contains(shell("frameshave scan --state old.scan --value 1").err, "which has gone");

    // The guest forbids reading, and root gives up the capability that would override it.
    guest = start_guest("hidden", &arena);
    const Outcome denied = shell("%s frameshave scan --pid %d " POP,
                                 geteuid() == 0 ? "setpriv --bounding-set=-sys_ptrace" : "", guest.id);
    assert_int_equal(denied.status, 2);
    assert_contains(denied.err, "no permission");
    assert_contains(denied.err, "ptrace_scope");
    child_end(&guest, SIGKILL);
}

static void a_watch_counts_draws_and_keeps_its_log(void **state) {
    (void)state;
    static const int endings[] = {SIGINT, SIGHUP, 0};
    for (size_t ending = 0; ending < COUNT_OF(endings); ending++) {
        int64_t arena = 0;
        Child guest = start_guest("", &arena);
        Child watch = child_start(format_text(
            "exec frameshave scan --pid %d " POP " -w --csv log.csv --show 'min(ticks, 1)' 2>err", guest.id));
        assert_contains(child_line(&watch), "draws_per_frame");
        child_line(&watch);
        const uint64_t changes[][3] = {{RNG, draw(0xDEADBEEF, 2), 4},
                                       {RNG, draw(0xDEADBEEF, 7), 4},
                                       {TICKS, 198, 1},
                                       {RNG, 0xDEADBEEF, 4},
                                       {TICKS, 197, 1},
                                       {RNG, draw(0xDEADBEEF, 100000), 4},
                                       {RNG, draw(0xDEADBEEF, 200001), 4}};
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            poke_number((off_t)changes[i][0], changes[i][1], changes[i][2]);
            child_line(&watch);
        }
        if (endings[ending] == 0) {
            child_end(&guest, SIGKILL);
            assert_int_equal(child_end(&watch, 0), 1);
            assert_contains((const char *)read_bytes("err").data, "has gone");
        } else {
            assert_int_equal(child_end(&watch, endings[ending]), 0);
            child_end(&guest, SIGKILL);
        }
        assert_string_equal(shell("cut -d, -f3- log.csv && rm log.csv").out,
                            "minutes,ticks,\"min(ticks, 1)\",frames,hall_of_fame,draws,draws_per_frame\n"
                            "48,200,1,9147,47:16,,\n"
                            "48,200,1,9147,47:16,2,\n"
                            "48,200,1,9147,47:16,5,\n"
                            "48,198,1,9149,47:16,0,3.5\n"
                            "48,198,1,9149,47:16,,\n"
                            "48,197,1,9150,47:16,0,\n"
                            "48,197,1,9150,47:16,100000,\n"
                            "48,197,1,9150,47:16,,\n");
    }
}

static void a_module_and_a_pointer_path_hold_across_launches(void **state) {
    (void)state;
    int64_t arena = 0;
    Child guest = start_guest("", &arena);
    const json_t *found =
        shell_json("frameshave scan --json --pid %d --type u32 --value %d", guest.id, 0x5EED * 0x5EED);
    const char *place = json_string_value(json_array_get(json_object_get(found, "places"), 0));
    assert_contains(place, "the guest+0x");
    const char *offset = strchr(place, '+') + 1;
    write_text("own.lua", format_text("return { module = 'the guest', values = {\r\n"
                                      "{ name = 'speed', offset = %s + 8, path = { $20 }, type = 'F32' },\r\n"
                                      "{ name = 'lost', offset = %s + 8, path = { $30, 0 } } } }",
                                      offset, offset));
    child_end(&guest, SIGKILL);

    poke(0x20, &(float){-2.5F}, sizeof(float));
    const json_t *result = shell_json("frameshave scan --json --game own.lua --time 20s --when speed --limit "
                                      "1 -- './the guest' 'an arena'");
    kill((int)json_field(result, "pid"), SIGKILL);
    const json_t *values = json_object_get(result, "values");
    assert_true(json_real_value(json_object_get(values, "speed")) == -2.5);
    assert_true(json_is_null(json_object_get(values, "lost")));
}

static void a_guest_has_its_own_pointers_and_symbols(void **state) {
    (void)state;
    int64_t arena = 0;
    Child guest = start_guest("", &arena);
    poke(0x11, (uint8_t[]){0x03, 0x01}, 2);
    poke(0x305, (uint8_t[]){0xFF, 0x00, 0x01}, 3);
    write_text("game.nes.ram.nl", "$0307#lives#\n");
    write_text("be.lua", "return { pattern = 'B0 1D 2B 0F', guest = -$1004, pointer = 'u16be', values = {\n"
                         "{ name = 'x', offset = $11 - $1004, path = { 4 }, type = 's24be' } } }");
    const Outcome outcome =
        shell("frameshave scan --pid %d --game be.lua --symbols game.nes.ram.nl --show 'lives + u8[$11]'",
              guest.id);
    assert_contains(outcome.out, "x              -65535\nlives + u8[$11] 4\n");
    child_end(&guest, SIGKILL);
}

static void bad_hooks_name_the_field(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "either `pattern` or `module`"},
        {"format = 2, pattern = '01'", "format"},
        {"pattern = '0'", "bad.lua:1: pattern: '0' is not hex"},
        {"patern = '01'", "patern"},
        {"pattern = '01', values = {{ name = 'a' }}", "offset"},
        {"pattern = '01', values = {{ name = 'a', offset = 0, type = 'u9' }}", "values[1].type"},
        {"pattern = '01', values = {{ name = 'a', offset = 0 }, { name = 'a', offset = 1 }}",
         "values[2].name"},
        {"pattern = '01', values = {{ name = 'draws', offset = 0 }}", "a column that scan adds"},
        {"pattern = '01', valid = 'b > 0'", "valid"},
        {"pattern = '01', rng = { game = 'prince-of-persia', state = 'seed' }",
         "no whole number called 'seed'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("bad.lua", format_text("return { %s }", cases[i][0]));
        const Outcome outcome = shell("frameshave scan --game bad.lua -- touch started");
        assert_contains(outcome.err, cases[i][1]);
        assert_int_equal(outcome.status, 2);
    }
    write_text("good.lua", "return { pattern = '01' }");
    assert_contains(shell("frameshave scan --game good.lua --csv ./good.lua -- touch started").err,
                    "would replace");
    assert_contains(shell("frameshave scan --game good.lua -- ./absent").err, "cannot start ./absent");
    assert_int_not_equal(access("started", F_OK), 0);
}

static void no_log_is_lost(void **state) {
    (void)state;
    int64_t arena = 0;
    Child guest = start_guest("", &arena);
    const char *scan = format_text("frameshave scan --pid %d " POP " --limit 1", guest.id);
    write_text("run.csv", "yesterday's run");
    assert_contains(shell("%s --csv run.csv", scan).err, "kept as run.old.csv");
    assert_string_equal(read_bytes("run.old.csv").data, "yesterday's run");
    assert_int_equal(shell("%s --csv /dev/full", scan).status, 2);

    // The limit is 512 bytes, so the header fits and the first row does not.
    const Outcome full =
        shell("(trap '' XFSZ; ulimit -f 1; %s --csv cut.csv --show 'rng%425s' 2>&1; echo exit $?) | cat",
              scan, "+ 1");
    assert_contains(full.out, "the rows before that are kept\nexit 2");
    assert_string_equal(shell("cut -d, -f1 cut.csv").out, "seconds\n");
    child_end(&guest, SIGKILL);
}

static void a_search_from_a_hook_gives_the_guests_addresses(void **state) {
    (void)state;
    int64_t arena = 0;
    Child guest = start_guest("", &arena);
    write_text("guest.lua",
               "return { format = 1, pattern = '00 00 00 B0 1D 2B 0F', guest = -0x700, guest_size = 0x800, "
               "values = { { name = 'a', offset = 0 } } }");
    poke_number(HOOK - 0x700 + 0x32, 0xABCD, 2);
    poke_number(HOOK - 0x700 + 0x41, 0xABCD, 2);
    poke_number(HOOK - 0x700 + 0x900, 0xABCD, 2);
    const char *scan = format_text("frameshave scan --pid %d --game guest.lua --type u16", guest.id);
    assert_string_equal(
        json_as_cell(json_object_get(shell_json("%s --value 0xABCD --json --state g.scan", scan), "guest")),
        "50,65");
    assert_string_equal(json_as_cell(json_object_get(
                            shell_json("%s --value 0xABCD --json --align 2 --range 0-0xFFF", scan), "guest")),
                        "50,2304");
    poke_number(HOOK - 0x700 + 0x41, 7, 2);
    assert_says(0, "$0041  7 (was 43981)", "%s --state g.scan --filter 'new < old'", scan);
    assert_says(0, "hook-0x233  3735928559",
                "frameshave scan --pid %d " POP " --type u32 --value 0xDEADBEEF --range 0-0x7FFFFFFFFFFF",
                guest.id);
    child_end(&guest, SIGKILL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shipped_hook_reads_beside_a_debugger),
        cmocka_unit_test(each_failure_has_its_own_message),
        cmocka_unit_test(a_watch_counts_draws_and_keeps_its_log),
        cmocka_unit_test(a_module_and_a_pointer_path_hold_across_launches),
        cmocka_unit_test(a_guest_has_its_own_pointers_and_symbols),
        cmocka_unit_test(bad_hooks_name_the_field),
        cmocka_unit_test(no_log_is_lost),
        cmocka_unit_test(a_search_from_a_hook_gives_the_guests_addresses),
    };
    return RUN_TESTS(tests);
}
