// Lanes against single consoles on seeded random programs, which reach corners that no game does.
#include <stdlib.h>
#include <string.h>

#include "machine/nes/opcodes.h"
#include "nes/lockstep.h"

enum {
    PAGE = 0x2000,
    PRG_SIZE = 8 * PAGE,
    CHR_SIZE = 0x8000,
    NMI_OFFSET = 0x800,
    IRQ_OFFSET = 0x1000,
    CALL_OFFSET = 0x1800
};

typedef struct {
    uint8_t *page;
    uint32_t at;
    Random *random;
} Writer;

static uint32_t pick(Writer *writer, uint32_t bound) {
    return random_below(writer->random, bound);
}

static void emit_all(Writer *writer, const uint32_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        writer->page[writer->at++] = (uint8_t)bytes[i];
    }
}

#define EMIT(writer, ...)                                                                                    \
    emit_all(writer, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

static uint32_t pick_address(Writer *writer) {
    static const uint16_t starts[] = {0,      0,      0,      0,      0x200,  0x6FC,  0x7F8,
                                      0x1FF8, 0x2000, 0x2000, 0x4000, 0x4008, 0x4010, 0x6000,
                                      0x7FF8, 0xA000, 0xC000, 0xDEFC, 0xDFFC, 0xFFF8};
    return starts[pick(writer, COUNT_OF(starts))] + pick(writer, 8);
}

static bool leaves_the_line(Operation operation) {
    return operation == OP_JAM || operation == OP_JMP || operation == OP_JSR || operation == OP_RTS ||
           operation == OP_RTI || operation == OP_BRK || operation == OP_TXS || operation == OP_TAS ||
           operation == OP_LAS || operation == OP_PHA || operation == OP_PLA || operation == OP_PHP ||
           operation == OP_PLP;
}

static void emit_instruction(Writer *writer, bool wild) {
    uint32_t code = pick(writer, 256);
    while (!wild && (leaves_the_line(opcodes[code].operation) || opcodes[code].mode == MODE_RELATIVE)) {
        code = pick(writer, 256);
    }
    const uint32_t length = mode_length(opcodes[code].mode);
    const uint32_t operand =
        length == 3 ? pick_address(writer) : pick(writer, opcodes[code].mode == MODE_IMMEDIATE ? 256 : 12);
    emit_all(writer, (const uint32_t[]){code, operand, operand >> 8}, length);
}

static void emit_wait(Writer *writer) {
    const uint32_t here = 0xE000 + writer->at;
    switch (pick(writer, 7)) {
    case 0: // lda $20; : cmp $20; beq :-
        EMIT(writer, 0xA5, 0x20, 0xC5, 0x20, 0xF0, 0xFC);
        break;
    case 1: // lda $20; : inc $21; cmp $20; beq :-
        EMIT(writer, 0xA5, 0x20, 0xE6, 0x21, 0xC5, 0x20, 0xF0, 0xFA);
        break;
    case 2: // lda $20; : dex; cmp $20; beq :-
        EMIT(writer, 0xA5, 0x20, 0xCA, 0xC5, 0x20, 0xF0, 0xFB);
        break;
    case 3: // : bit $2002; bpl :-
        EMIT(writer, 0x2C, 0x02, 0x20, 0x10, 0xFB);
        break;
    case 4: // : bit $2002; bmi out; bvc :-
        EMIT(writer, 0x2C, 0x02, 0x20, 0x30, 0x02, 0x50, 0xF9);
        break;
    case 5: // : lda $2002; and #$A0; bne out; jmp :-
        EMIT(writer, 0xAD, 0x02, 0x20, 0x29, 0xA0, 0xD0, 0x03, 0x4C, here, here >> 8);
        break;
    default: // : dey; bne :-
        EMIT(writer, 0x88, 0xD0, 0xFD);
    }
}

static void emit_piece(Writer *writer, bool may_wait, uint32_t wildness) {
    const uint32_t kind = pick(writer, 40);
    const uint32_t variable = pick(writer, 12);
    if (kind < 3) { // a pad bit into a variable
        EMIT(writer, 0xAD, 0x16 + kind % 2, 0x40, 0x4A, 0x26, variable);
    } else if (kind < 4) { // strobe
        EMIT(writer, 0xA9, 1, 0x8D, 0x16, 0x40, 0x4A, 0x8D, 0x16, 0x40);
    } else if (kind < 10) { // a branch over a few instructions
        EMIT(writer, 0x10 + 0x20 * pick(writer, 8), 0);
        const uint32_t from = writer->at;
        for (uint32_t count = pick(writer, 4); count > 0; count--) {
            emit_instruction(writer, false);
        }
        writer->page[from - 1] = (uint8_t)(writer->at - from);
    } else if (kind < 11) { // NMI and rendering on
        EMIT(writer, 0xA9, 0x80 | pick(writer, 64), 0x8D, 0x00, 0x20, 0xA9, 0x18 | pick(writer, 8), 0x8D,
             0x01, 0x20);
    } else if (kind < 12) { // through the stack
        EMIT(writer, 0x08, 0x48, 0x28, 0x68);
    } else if (kind < 13 && may_wait) {
        EMIT(writer, 0x20, 0, (0xE000 + CALL_OFFSET) >> 8);
    } else if (kind < 14 && may_wait) {
        EMIT(writer, 0xA9, 0x80, 0x8D, 0x00, 0x20);
        emit_wait(writer);
    } else if (kind < 15 &&
               may_wait) { // lda #op; sta $30; ...; jsr $30: code in RAM with an operand that varies
        EMIT(writer, 0x85, 0x31, 0xA9, 0x69, 0x85, 0x30, 0xA9, 0x60, 0x85, 0x32, 0x20, 0x30, 0x00);
    } else if (kind < 16 &&
               may_wait) { // code in RAM that rewrites its next instruction: sta $42; opcode; rts
        const uint32_t codes[] = {0xA9, 0xA5, 0xB5, 0x65, 0xB1, 0xE6, 0xBD, 0xD9};
        const uint32_t code = codes[pick(writer, COUNT_OF(codes))];
        const uint32_t bytes[] = {0x85, 0x43, code, 0, mode_length(opcodes[code].mode) == 3 ? 0xC8 : 0xEA,
                                  0x60};
        for (uint32_t i = 0; i < COUNT_OF(bytes); i++) {
            EMIT(writer, 0xA0, bytes[i], 0x84, 0x40 + i);
        }
        EMIT(writer, 0x20, 0x40, 0x00);
    } else if (kind < 18) { // an index, or a pointer, on which the lanes agree
        EMIT(writer, 0xA2, pick(writer, 256), 0xA0, pick_address(writer) >> 8, 0x84, variable);
    } else {
        emit_instruction(writer, pick(writer, 100) < wildness);
    }
}

static void emit_routine(Writer *writer, uint32_t offset, uint32_t pieces, uint32_t wildness) {
    writer->at = offset;
    for (uint32_t i = 0; i < pieces; i++) {
        emit_piece(writer, offset == 0, wildness);
    }
}

// Every page holds a program of the same outline, so that the CPU survives most bank switches.
static Rom random_cartridge(Random *random, uint8_t mapper, uint32_t wildness) {
    uint8_t *contents = malloc(PRG_SIZE + CHR_SIZE);
    assert_present(contents);
    for (size_t at = 0; at < PRG_SIZE + CHR_SIZE; at++) {
        contents[at] = (uint8_t)random_next(random);
    }
    Writer writer = {.page = contents, .random = random};
    emit_routine(&writer, 0, 120, wildness);
    EMIT(&writer, 0x4C, 0x00, 0xE0);
    emit_routine(&writer, NMI_OFFSET, 30, wildness);
    EMIT(&writer, 0xE6, 0x20, 0x40);
    emit_routine(&writer, IRQ_OFFSET, 4, wildness);
    EMIT(&writer, 0x2C, 0x15, 0x40, 0x8D, 0x00, 0xE0, 0x8D, 0x15, 0x40, 0x8D, 0x01, 0xE0, 0x40);
    emit_routine(&writer, CALL_OFFSET, 10, wildness);
    EMIT(&writer, 0x60);
    writer.at = PAGE - 6;
    EMIT(&writer, 0, (0xE000 + NMI_OFFSET) >> 8, 0, 0xE0, 0, (0xE000 + IRQ_OFFSET) >> 8);
    for (size_t page = 3; page < PRG_SIZE / PAGE; page += 2) {
        memcpy(contents + page * PAGE, contents, PAGE);
    }
    memcpy(contents + PAGE, contents, PAGE);
    const Rom rom =
        cartridge_make((Board){mapper, PRG_SIZE, random_below(random, 2) * CHR_SIZE, false}, contents);
    free(contents);
    return rom;
}

static void check_programs(uint32_t lanes, bool compiles_at_once) {
    static const uint8_t mappers[] = {0, 1, 2, 3, 4, 4, 4, 7, 9, 11, 30, 66};
    const char *asked = getenv("FRAMESHAVE_RANDOM_PROGRAMS");
    const uint32_t programs = asked ? (uint32_t)strtoul(asked, NULL, 10) : 24;
    uint32_t paused = 0;
    for (uint32_t n = 0; n < programs; n++) {
        Random random = {(lanes + compiles_at_once) * 1000000U + n};
        Rom rom = random_cartridge(&random, mappers[n % COUNT_OF(mappers)], n % 5 == 4 ? 3 : 0);
        const NesSetup setup = {.rom = &rom,
                                .emulator = random_below(&random, EMULATOR_COUNT),
                                .region = n % 7 == 6 ? REGION_PAL : REGION_NTSC,
                                .four_score = n % 11 == 10,
                                .compiles_at_once = compiles_at_once};
        paused += lockstep_check(
            &(Lockstep){.name = format_text("program %u on %s", n, emulator_names[setup.emulator]),
                        .setup = &setup,
                        .lanes = lanes,
                        .frames = 10,
                        .buttons = UINT64_MAX,
                        .change = 1,
                        .seed = n});
        rom_free(&rom);
    }
    assert_true(paused > 0);
}

static void skipping_idle_loops_changes_nothing(void **state) {
    (void)state;
    check_programs(1, false);
}

static void each_of_16_lanes_is_a_console(void **state) {
    (void)state;
    check_programs(16, false);
}

static void each_of_32_lanes_is_a_console(void **state) {
    (void)state;
    check_programs(32, false);
}

static void each_of_64_lanes_is_a_console(void **state) {
    (void)state;
    check_programs(64, false);
}

static void compiled_code_does_what_the_interpreter_does(void **state) {
    (void)state;
    check_programs(64, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipping_idle_loops_changes_nothing),
        cmocka_unit_test(each_of_16_lanes_is_a_console),
        cmocka_unit_test(each_of_32_lanes_is_a_console),
        cmocka_unit_test(each_of_64_lanes_is_a_console),
        cmocka_unit_test(compiled_code_does_what_the_interpreter_does),
    };
    return RUN_TESTS(tests);
}
