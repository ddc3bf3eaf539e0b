// Other people's test ROMs, on the console's timing.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "machine/nes/state.h"
#include "nes/cartridge.h"

typedef struct {
    Rom rom;
    Machine *machine;
} Console;

static void console_open(Console *console, const char *relative) {
    Error error;
    assert_ok(rom_load(&console->rom, corpus_path(relative), &error), error);
    console->machine = machine_for(&(NesSetup){.rom = &console->rom, .region = console->rom.region}, 1);
}

static void console_close(Console *console) {
    machine_close(console->machine);
    rom_free(&console->rom);
}

// Calls `check` for each ROM of the corpus whose line in the manifest has `mark`, and returns how many there
// were.
static size_t for_each_rom(const char *mark, void (*check)(Machine *machine, const char *path)) {
    const Buffer manifest = read_bytes(corpus_path("MANIFEST.tsv"));
    size_t count = 0;
    for (Span rest = span_of(buffer_text(&manifest)); rest.length > 0;) {
        Span line = span_cut(&rest, '\n');
        const char *whole = format_text("%.*s", SPAN_ARGS(line));
        const Span name = span_cut(&line, '\t');
        const char *path = format_text("%.*s", SPAN_ARGS(name));
        // That one is for the older MMC3, and contradicts its neighbour.
        if (strstr(whole, mark) && !strstr(path, "MMC3_alt")) {
            Console console;
            console_open(&console, path);
            check(console.machine, path);
            console_close(&console);
            count++;
        }
    }
    return count;
}

static void check_status_byte(Machine *machine, const char *path) {
    enum { RUNNING = 0x80, WANTS_RESET = 0x81 };
    uint8_t status = RUNNING;
    for (int round = 0; round < 400 && status >= RUNNING; round++) {
        run_frames(machine, status == WANTS_RESET ? INPUT_RESET : 0, 1);
        run_frames(machine, 0, 20);
        const bool reporting =
            machine_read(machine, 0, 0x6001) == 0xDE && machine_read(machine, 0, 0x6003) == 0x61;
        status = reporting ? machine_read(machine, 0, 0x6000) : RUNNING;
    }
    if (status != 0) {
        fail_msg("%s ends with status %u", path, status);
    }
}

static void check_result_byte(Machine *machine, const char *path) {
    run_frames(machine, 0, 400);
    if (machine_read(machine, 0, 0xF8) != 1) {
        fail_msg("%s ends with result %u", path, machine_read(machine, 0, 0xF8));
    }
}

static void self_reporting_roms_pass(void **state) {
    (void)state;
    assert_true(for_each_rom("verdict 6000", check_status_byte) >= 70);
    assert_true(for_each_rom("verdict f8", check_result_byte) >= 19);
}

// Both nametables, with each run of blanks as one. Holy Mapperel's letters start at tile 1.
static const char *screen_text(Machine *machine) {
    char text[0x800 + 1] = "";
    size_t length = 0;
    run_frames(machine, 0, 600);
    for (uint32_t at = 0; at < 0x800; at++) {
        const uint8_t tile = machine->batch.rows[ROW_NAMETABLES + at];
        const char letter = (char)(tile >= 1 && tile <= 26    ? tile + 'A' - 1
                                   : tile > ' ' && tile < 127 ? tile
                                                              : ' ');
        if (letter != ' ' || (length > 0 && text[length - 1] != ' ')) {
            text[length++] = letter;
        }
    }
    return format_text("%s", text);
}

// The name says what the ROM should find, as in M1_P128K_C32K_S8K.nes.
static void check_board(Machine *machine, const char *path) {
    const char *text = screen_text(machine);
    const char *chr = strstr(path, "_C");
    const char *ram = strstr(path, "_S") ? strstr(path, "_S") : strstr(path, "_W");
    assert_contains(text, "DETAILED TEST RESULT: 0000");
    assert_contains(text, format_text("%dK PRG ROM", atoi(strstr(path, "_P") + 2)));
    assert_contains(text, chr ? format_text("%dK CHR ROM OK", atoi(chr + 2)) : "8K CHR RAM OK");
    assert_contains(text, ram ? format_text("%dK PRG RAM OK", atoi(ram + 2)) : "PRG RAM MISSING");
}

static void holy_mapperel_finds_each_board(void **state) {
    (void)state;
    assert_true(for_each_rom("conformance/holy-mapperel/", check_board) >= 15);
}

static void roms_that_report_on_screen_pass(void **state) {
    (void)state;
    static const char *const expected[][2] = {{"cpu_dummy_reads/cpu_dummy_reads.nes", "Passed"},
                                              {"dmc_dma_during_read4/dma_2007_read.nes", "159A7A8F"},
                                              {"dmc_dma_during_read4/dma_2007_write.nes", "Passed"},
                                              {"dmc_dma_during_read4/dma_4016_read.nes", "Passed"},
                                              {"dmc_dma_during_read4/read_write_2007.nes", "Passed"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        Console console;
        console_open(&console, format_text("conformance/%s", expected[i][0]));
        assert_contains(screen_text(console.machine), expected[i][1]);
        console_close(&console);
    }
}

// The tests of AccuracyCoin that fail, by the address of their result. All the others must pass.
typedef struct {
    const char *name;
    uint16_t address;
    uint8_t code; // at which it fails
} Failure;

static const Failure CONSOLE_FAILURES[] = {
    {"Arbitrary Sprite zero", 0x458, 2},
    {"Misaligned OAM behavior", 0x45A, 1},
    {"Address $2004 behavior", 0x45B, 6},
    {"APU Register Activation", 0x45C, 4},
    {"Controller Strobing", 0x45F, 4},
    {"Interrupt flag latency", 0x461, 14},
    {"Frame Counter IRQ", 0x467, 7},
    {"Delta Modulation Channel", 0x46A, 21},
    {"DMC DMA Bus Conflicts", 0x46B, 2},
    {"Implied Dummy Reads", 0x46D, 34},
    {"OAM Corruption", 0x47B, 2},
    {"Stale BG Shift Registers", 0x483, 3},
    {"Sprites On Scanline 0", 0x484, 2},
    {"Rendering Flag Behavior", 0x486, 1},
    {"BG Serial In", 0x487, 2},
    {"Suddenly Resize Sprite", 0x489, 5},
    {"$2004 Stress Test", 0x48C, 2},
    {"$2002 flag timing", 0x48D, 1},
    {"$2007 Stress Test", 0x48E, 2},
    {"Stale Sprite Shift Regs", 0x48F, 3},
    {"ALE + Read", 0x491, 2},
};

// A result's low two bits are 1 for a pass and 2 for a failure, whose code is in the rest.
static void accuracy_coin_gives_each_expected_result(void **state) {
    (void)state;
    enum { FIRST_RESULT = 0x401, LAST_RESULT = 0x492, TESTS = 141 };
    Console console;
    console_open(&console, "conformance/AccuracyCoin.nes");
    run_frames(console.machine, 0, 60);
    run_frames(console.machine, PAD_START, 4);
    run_frames(console.machine, 0, 6000);
    const Failure *failure = CONSOLE_FAILURES;
    uint32_t results = 0;
    for (uint32_t address = FIRST_RESULT; address <= LAST_RESULT; address++) {
        const uint32_t result = machine_read(console.machine, 0, address);
        results += result != 0;
        if (failure < CONSOLE_FAILURES + COUNT_OF(CONSOLE_FAILURES) && failure->address == address) {
            if (result != failure->code * 4U + 2) {
                fail_msg("%s gives $%02X, not failure %u", failure->name, result, failure->code);
            }
            failure++;
        } else if (result != 0 && result % 4 != 1) {
            fail_msg("the test whose result is at $%X fails with code %u", address, result / 4);
        }
    }
    assert_int_equal(results, TESTS);
    console_close(&console);
}

typedef struct {
    Span log;
    size_t matched;
} Comparison;

static void compare_with_log(void *context, const NesInstruction *at) {
    Comparison *comparison = context;
    if (comparison->log.length == 0) {
        return;
    }
    const Span span = span_trim(span_cut(&comparison->log, '\n'));
    const char *line = format_text("%.*s;", SPAN_ARGS(span));
    assert_memory_equal(line, format_text("%04X  %02X", at->pc, at->bytes[0]), 8);
    assert_contains(line,
                    format_text("A:%02X X:%02X Y:%02X P:%02X SP:%02X", at->a, at->x, at->y, at->p, at->s));
    assert_contains(line, format_text("CYC:%u;", (unsigned)at->cycle + 7));
    comparison->matched++;
}

static void nestest_matches_its_log(void **state) {
    (void)state;
    Console console;
    console_open(&console, "conformance/nestest/nestest.nes");
    const Buffer log = read_bytes(corpus_path("conformance/nestest/nestest.log"));
    Comparison comparison = {span_of(buffer_text(&log)), 0};
    console.machine->batch.rows[ROW_PC] = 0x00;
    console.machine->batch.rows[ROW_PC + 1] = 0xC0;
    nes_machine_observe(console.machine,
                        &(NesObserver){.instruction = compare_with_log, .context = &comparison});
    run_frames(console.machine, 0, 2);
    assert_int_equal(comparison.matched, 8991);
    console_close(&console);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nestest_matches_its_log),
        cmocka_unit_test(self_reporting_roms_pass),
        cmocka_unit_test(holy_mapperel_finds_each_board),
        cmocka_unit_test(roms_that_report_on_screen_pass),
        cmocka_unit_test(accuracy_coin_gives_each_expected_result),
    };
    return RUN_TESTS(tests);
}
