// Programs that count every idle cycle into RAM, as many games do for their random numbers, against the real
// FCEUX. One cycle wrong anywhere shows in the count.
#include <stdlib.h>

#include "base/random.h"
#include "nes/cartridge.h"
#include "support/expect.h"

static const char *const PROGRAM =
    ".macro poke address, value\n lda #value\n sta address\n.endmacro\n"
    "reset: sei\n poke $4017, FRAME_MODE\n"
    ": bit $2002\n bpl :-\n: bit $2002\n bpl :-\n"
    " poke $8000, 0\n poke $8001, 6\n poke $8000, 2\n poke $8001, 9\n"
    " ldx #0\n: txa\n eor #SPRITE_MIX\n sta $200,x\n inx\n bne :-\n"
    " poke $200, SPRITE_Y\n poke $201, 1\n poke $10, 0\n poke $2000, CONTROL\n cli\n"
    "main: lda $10\n"
    ".if IDLE = 0\n: inc $11\n cmp $10\n beq :-\n"
    ".elseif IDLE = 1\n: inc $11\n ldx $11\n lda $2F0,x\n adc $12\n sta $12\n jmp :-\n"
    ".else\n: inc $11\n bne :+\n inc $12\n: cmp $10\n beq :--\n.endif\n"
    " jmp main\n"
    "nmi: pha\n txa\n pha\n inc $10\n lda $2002\n sta $13\n poke $4014, 2\n inc $203\n"
    " lda $11\n sta $2005\n sta $2005\n poke $2001, $1E\n"
    ".if LINE_IRQ\n poke $C000, LINE_IRQ\n sta $C001\n sta $E001\n.endif\n"
    ".if SAMPLE_EVERY\n lda $10\n and #SAMPLE_EVERY - 1\n bne :+\n"
    " lda $11\n and #RATE_MIX\n ora #DMC_CONTROL\n sta $4010\n poke $4013, SAMPLE_LENGTH\n"
    " poke $4015, $0F\n poke $4003, $18\n poke $4015, $1F\n:\n.endif\n"
    ".if SPLIT\n: bit $2002\n bvs :-\n ldx #0\n: bit $2002\n bvs :+\n.if SPLIT = 2\n inx\n bne :-\n.else\n "
    "bpl :-\n.endif\n: stx $14\n.endif\n"
    " lda $4015\n sta $15\n pla\n tax\n pla\n rti\n"
    "irq: pha\n lda $11\n adc $16\n sta $16\n lda $4015\n bpl :+\n poke $4015, $1F\n: sta $E000\n"
    ".if LINE_IRQ > 40\n sta $E001\n.endif\n pla\n rti\n";

static uint32_t one_in(Random *random, uint32_t chance, uint32_t value) {
    return random_below(random, chance) == 0 ? value : 0;
}

static const char *random_settings(Random *random) {
    const char *text = "";
    const struct {
        const char *name;
        uint32_t low;
        uint32_t count;
        uint32_t used_one_in;
    } settings[] = {{"SPRITE_MIX", 0, 256, 1}, {"SPRITE_Y", 0, 100, 1}, {"IDLE", 0, 3, 1},
                    {"LINE_IRQ", 1, 200, 2},   {"SPLIT", 1, 2, 2},      {"SAMPLE_LENGTH", 0, 40, 1},
                    {"RATE_MIX", 0, 4, 2}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const uint32_t value = settings[i].low + random_below(random, settings[i].count);
        text = format_text("%s%s = %u\n", text, settings[i].name,
                           one_in(random, settings[i].used_one_in, value));
    }
    uint32_t dmc_control = 15 - random_below(random, 6);
    dmc_control |= one_in(random, 3, 0x40);
    dmc_control |= one_in(random, 4, 0x80);
    const uint32_t sample_every = (1U << random_below(random, 6)) / 2;
    const uint32_t frame_mode = 0x40 * random_below(random, 4);
    return format_text("%sDMC_CONTROL = %u\nSAMPLE_EVERY = %u\nFRAME_MODE = %u\nCONTROL = %u\n", text,
                       dmc_control, sample_every, frame_mode, 0x88 | one_in(random, 3, 0x20));
}

static void idle_counts_agree_with_fceux(void **state) {
    (void)state;
    const char *asked = getenv("FRAMESHAVE_RANDOM_PROGRAMS");
    uint32_t failures = 0;
    for (uint32_t n = 0; n < (asked ? strtoul(asked, NULL, 10) : 6); n++) {
        Random random = {n};
        const char *settings = random_settings(&random);
        Rom rom =
            cartridge_assemble((Board){4, 0x8000, 0x8000, false}, format_text("%s%s", settings, PROGRAM));
        write_bytes("counts.nes", rom.file.data, rom.file.size);
        rom_free(&rom);
        const Outcome outcome = shell("(printf 'version 3\\npalFlag %d\\nport0 1\\nport1 0\\n'; yes "
                                      "'|0|........|||' | head -n 1000) >idle.fm2 && "
                                      "frameshave verify counts.nes idle.fm2",
                                      n % 6 == 5);
        if (outcome.status != 0) {
            print_error("program %u:\n%s%s%s", n, settings, outcome.out, outcome.err);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

// Reads and runs where nothing is, and makes a call whose pushes land on its own operand.
static void the_open_bus_agrees_with_fceux(void **state) {
    (void)state;
    Rom rom = cartridge_assemble(
        (Board){0, 0x8000, 0x2000, false},
        "reset: ldy #$10\n lda $50F8,y\n sta 0\n lda #$A5\n sta $2002\n lda $3FF0,y\n sta 1\n"
        " ldy #$26\n lda $3FF0,y\n sta 2\n lda #$60\n sta $6000\n sta $151\n sta $650\n"
        " lda #$C0\n sta $56\n ldx #0\n jsr $5600\n"
        " ldx #5\n: lda call,x\n sta $160,x\n dex\n bpl :-\n lda #$C8\n sta $150\n ldx #$62\n txs\n jmp "
        "$160\n"
        "call: jsr $650\n jmp count\ncount: sty 3\n: inc 4\n jmp :-");
    write_bytes("bus.nes", rom.file.data, rom.file.size);
    rom_free(&rom);
    assert_says(0, "",
                "(printf 'version 3\\nport0 1\\nport1 0\\n'; yes '|0|........|||' | head -n 5) >idle.fm2 && "
                "frameshave verify bus.nes idle.fm2");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(idle_counts_agree_with_fceux),
                                       cmocka_unit_test(the_open_bus_agrees_with_fceux)};
    return RUN_TESTS(tests);
}
