#include "nes/board_probe.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"

#define ALL_ROM                                                                                              \
    { 0x8000, 0xFFFF }

const ProbedBoard probed_boards[] = {
    {0, 32, 8, 0x6BC10D40, {ALL_ROM}},
    {1, 128, 128, 0x14109F27, {ALL_ROM}},
    {2, 128, 0, 0xF8730212, {ALL_ROM}},
    {3, 32, 32, 0x21BF0526, {ALL_ROM}},
    {4, 256, 256, 0xEF903775, {ALL_ROM}},
    {5, 512, 1024, 0xF37C7D12, {{0x5100, 0x5107}, {0x5113, 0x5130}, {0x5203, 0x5206}, {0x5C00, 0x5C03}}},
    {7, 128, 0, 0xDAD67570, {ALL_ROM}},
    {9, 128, 128, 0x48DCC2B2, {ALL_ROM}},
    {10, 128, 128, 0xE6DC1192, {ALL_ROM}},
    {11, 128, 128, 0xFAD743BD, {ALL_ROM}},
    {13, 32, 0, 0x978FFFCE, {ALL_ROM}},
    {16, 256, 256, 0x8CC20113, {{0x6000, 0x600F}, {0x800A, 0x800D}, {0x800D, 0x800D}}},
    {18, 256, 256, 0x708F9BF8, {ALL_ROM, {0xE000, 0xE003}, {0xF000, 0xF002}}},
    {19, 256, 256, 0x328B07A0, {ALL_ROM, {0x4800, 0x5FFF}}},
    {21, 256, 512, 0x9F151A6B, {ALL_ROM, {0xF000, 0xFFFF}}},
    {22, 128, 128, 0xB4FD495E, {ALL_ROM}},
    {23, 128, 256, 0x13DA1059, {ALL_ROM, {0xF000, 0xFFFF}}},
    {24, 256, 128, 0x4FF39FB5, {ALL_ROM, {0xF000, 0xFFFF}}},
    {25, 256, 256, 0xDA1E58A7, {ALL_ROM, {0xF000, 0xFFFF}}},
    {26, 256, 256, 0x3AD8A073, {ALL_ROM, {0xF000, 0xFFFF}}},
    {28, 512, 0, 0xB6FAC793, {ALL_ROM, {0x5000, 0x5FFF}}},
    {30, 512, 0, 0xCF8E4439, {ALL_ROM}},
    {32, 256, 128, 0x6D564FF0, {ALL_ROM}},
    {33, 256, 256, 0xA05EEE5E, {ALL_ROM}},
    {34, 128, 64, 0xFF43B2D3, {ALL_ROM, {0x7FFC, 0x7FFF}}},
    {37, 256, 256, 0x97761C96, {ALL_ROM}},
    {47, 256, 256, 0x0E60DEE2, {ALL_ROM}},
    {48, 256, 256, 0x9610C5BE, {ALL_ROM, {0xC000, 0xC003}}},
    {65, 256, 256, 0xEB6DF7DC, {ALL_ROM, {0x9001, 0x9006}, {0xB000, 0xB007}}},
    {66, 128, 32, 0x9018A52E, {ALL_ROM}},
    {67, 128, 128, 0x7A1D8E02, {ALL_ROM, {0xC800, 0xDFFF}}},
    {68, 128, 256, 0x924CA1C8, {ALL_ROM}},
    {69, 256, 256, 0xCA278B2C, {{0x8000, 0xBFFF}}},
    {70, 128, 128, 0xBF312908, {ALL_ROM}},
    {71, 128, 0, 0xA93745E3, {ALL_ROM}},
    {72, 128, 128, 0x7058BA85, {ALL_ROM}},
    {73, 128, 0, 0xCC63A53B, {ALL_ROM}},
    {75, 128, 128, 0x79D488DA, {ALL_ROM}},
    {76, 128, 128, 0x3B82CE3E, {ALL_ROM}},
    {77, 128, 32, 0x4E0853E3, {ALL_ROM}},
    {78, 128, 128, 0xE53DB011, {ALL_ROM}},
    {79, 64, 64, 0xA599ED72, {{0x4100, 0x4101}, {0x4100, 0x5FFF}}},
    {80, 128, 128, 0xEF731E80, {{0x7EF0, 0x7EFF}, {0x7F7E, 0x7F81}}},
    {82, 128, 256, 0x0D5ECCFF, {{0x7EF0, 0x7EFF}, {0x7F7E, 0x7F81}}},
    {85, 512, 128, 0xC1539E23, {ALL_ROM, {0xF000, 0xFFFF}}},
    {86, 128, 64, 0x9BB5643D, {{0x6000, 0x6001}, {0x6000, 0x7FFF}}},
    {87, 32, 32, 0x65E74647, {{0x6000, 0x6001}, {0x6000, 0x7FFF}}},
    {88, 128, 128, 0x9711FDF1, {ALL_ROM}},
    {89, 128, 128, 0x616B334D, {ALL_ROM}},
    {92, 256, 128, 0xAADD4723, {{0x8070, 0x80BF}, {0x90D0, 0x90EF}}},
    {93, 128, 0, 0x8AB3886C, {ALL_ROM}},
    {94, 128, 0, 0xF784D372, {ALL_ROM}},
    {95, 128, 32, 0x06D31538, {ALL_ROM}},
    {97, 256, 0, 0x06E1FD36, {ALL_ROM}},
    {101, 32, 32, 0x7A676AB8, {{0x6000, 0x6001}, {0x6000, 0x7FFF}}},
    {113, 256, 128, 0x5DA8C995, {{0x4100, 0x5FFF}}},
    {118, 256, 128, 0x12624748, {ALL_ROM}},
    {119, 128, 64, 0x42075D34, {ALL_ROM}},
    {140, 128, 128, 0xABE4BC3A, {{0x6000, 0x6001}, {0x6000, 0x7FFF}}},
    {152, 128, 128, 0x29B50A39, {ALL_ROM}},
    {153, 512, 0, 0x1BECF719, {ALL_ROM}},
    {154, 128, 128, 0x1427A82B, {ALL_ROM}},
    {155, 128, 128, 0x7A406215, {ALL_ROM}},
    {159, 256, 256, 0x2CE0AE5A, {{0x6000, 0x600F}, {0x800A, 0x800D}, {0x800D, 0x800D}}},
    {180, 128, 0, 0x1BB6AD2F, {ALL_ROM}},
    {181, 32, 8, 0x1BF36B47, {ALL_ROM}},
    {184, 32, 32, 0xE160B3A6, {{0x6000, 0x6001}, {0x6000, 0x7FFF}}},
    {185, 32, 8, 0xCF23A5B4, {ALL_ROM}},
    {206, 128, 64, 0x45340A1C, {ALL_ROM}},
    {207, 256, 128, 0xC2A10133, {{0x7EF0, 0x7EFF}, {0x7F7E, 0x7F81}}},
    {210, 512, 256, 0xC7AC53AB, {ALL_ROM}},
};
const size_t probed_board_count = COUNT_OF(probed_boards);

// Tables of 256 bytes, from $F000 on.
enum { WRITE_LOW, WRITE_HIGH, VALUES, READ_LOW, READ_HIGH, DELAYS, TILES, SPRITES, SETTINGS, TABLES };
enum { PAGE = 0x2000, TABLES_START = 0x1000 };

// The code is at $E100 of every page, so that it survives any switch. The writes end before sprite 0 comes.
static const char *const PROGRAM =
    ".macro poke address, value\n lda #value\n sta address\n.endmacro\n"
    ".res $100\n"
    "reset: sei\n ldx #$FF\n txs\n poke $4017, $40\n lda #0\n sta $2000\n sta $2001\n ldx #$3F\n: sta 0,x\n "
    "dex\n bpl :-\n"
    ": bit $2002\n bpl :-\n: bit $2002\n bpl :-\n"
    " lda #$20\n jsr aim\n ldy #16\n ldx #0\n: lda $F600,x\n sta $2007\n lda $F700,x\n sta $200,x\n inx\n "
    "bne :-\n dey\n bne :-\n"
    " bit $F803\n bpl :+\n sta $8070\n: poke $2000, $80\n"
    "main: lda $10\n: inc $11\n cmp $10\n beq :-\n"
    "step: ldx $12\n lda $F000,x\n sta 0\n lda $F100,x\n sta 1\n lda $F300,x\n sta 2\n lda $F400,x\n sta 3\n"
    " lda $F200,x\n eor $13\n eor $14\n ldy #0\n sta (0),y\n cli\n lda (2),y\n jsr sum\n"
    ".repeat 5, n\n lda $6000 + n * $2000\n jsr sum\n.endrepeat\n"
    " ldy $F500,x\n: inc $11\n lda $F0F0,y\n dey\n bpl :-\n"
    " inc $12\n bne :+\n inc $13\n: lda $12\n and #7\n bne step\n jmp main\n"
    "sum: clc\n.repeat 4, n\n adc $20 + n\n sta $20 + n\n.endrepeat\n rts\n"
    "aim: sta $2006\n poke $2006, 0\n rts\n"
    "nmi: pha\n txa\n pha\n lda $2002\n and #$40\n jsr sum\n poke $2001, 0\n poke $2000, $80\n"
    " lda $10\n and #$0C\n ora $F802\n jsr aim\n lda $10\n sta $2007\n"
    " lda $10\n and #$1C\n jsr aim\n lda $10\n sta $2007\n"
    " ldx $F801\n: txa\n asl\n asl\n jsr aim\n lda $2007\n lda $2007\n jsr sum\n dex\n bpl :-\n"
    " inc $203\n poke $4014, 2\n lda $10\n sta $2005\n and #$3F\n sta $2005\n lda $F800\n sta $2000\n poke "
    "$2001, $1E\n"
    " poke $4016, 1\n poke $4016, 0\n lda $4016\n lsr\n rol $14\n inc $10\n pla\n tax\n pla\n rti\n"
    // It returns with the IRQ masked, so it need not know how this board ends one.
    "irq: pha\n txa\n pha\n inc $24\n lda $11\n jsr sum\n tsx\n lda $104,x\n jsr sum\n"
    " lda $103,x\n ora #4\n sta $103,x\n pla\n tax\n pla\n rti\n";

static uint32_t pick_port(const ProbedBoard *board, Random *random) {
    static const uint16_t masks[] = {0xF003, 0xF80F, 0xF0C0, 0xF018, 0xE001};
    uint32_t ranges = 0;
    while (ranges < COUNT_OF(board->ports) && board->ports[ranges].first != 0) {
        ranges++;
    }
    const PortRange range = ranges == 0 || random_below(random, 8) == 0
                                ? (PortRange){0x6000, 0xFFFF}
                                : board->ports[random_below(random, ranges)];
    const uint32_t address = range.first + random_below(random, range.last - range.first + 1U);
    const uint32_t masked = address & masks[random_below(random, COUNT_OF(masks))];
    return range.last - range.first > 0x100 && masked >= range.first ? masked : address;
}

static void write_script(const ProbedBoard *board, Random *random, uint8_t tables[TABLES][256]) {
    static const uint8_t value_masks[] = {0xFF, 0xFF, 0x0F, 0xA3};
    for (size_t step = 0; step < 256; step++) {
        const uint32_t written = pick_port(board, random);
        uint32_t read = random_below(random, 2) ? written : pick_port(board, random);
        read &= board->mapper == 34 ? ~3U
                                    : ~0U; // FCEUX has the open bus at NINA-001's registers, and we have RAM
        tables[WRITE_LOW][step] = (uint8_t)written;
        tables[WRITE_HIGH][step] = (uint8_t)(written >> 8);
        tables[READ_LOW][step] = (uint8_t)read;
        tables[READ_HIGH][step] = (uint8_t)(read >> 8);
        tables[VALUES][step] = (uint8_t)random_next(random);
        tables[VALUES][step] &= value_masks[random_below(random, COUNT_OF(value_masks))];
        tables[DELAYS][step] = (uint8_t)random_below(random, 100);
        tables[TILES][step] =
            (uint8_t)(random_below(random, 40) == 0 ? 0xFD + step % 2 : random_below(random, 256));
        tables[SPRITES][step] =
            (uint8_t)(random_below(random, 20) == 0 ? 0xFD + step / 4 % 2 : random_below(random, 256));
    }
    static const uint8_t controls[] = {0x88, 0x90, 0xA0, 0xB0};
    tables[SETTINGS][0] = controls[random_below(random, COUNT_OF(controls))];
    tables[SETTINGS][3] = board->mapper == 92 ? 0x80 : 0; // FCEUX has no CHR there until a bank is picked
    // On these two, FCEUX picks the nametable by the last pattern that was fetched, which is not followed.
    const bool tries_nametables = board->mapper != 95 && board->mapper != 207;
    tables[SETTINGS][1] = tries_nametables ? 11 : 7;
    tables[SETTINGS][2] = tries_nametables ? 0x20 : 0;
    tables[SPRITES][0] = tries_nametables ? 210 : 0xFF;
}

Rom board_probe_make(const ProbedBoard *board, uint32_t seed) {
    const Board sizes = {board->mapper, board->prg_kib * 1024U, board->chr_kib * 1024U, false};
    Random random = {board->mapper * 1000U + seed};
    uint8_t tables[TABLES][256] = {0};
    write_script(board, &random, tables);
    Rom code = cartridge_assemble((Board){.prg_size = 4 * PAGE}, PROGRAM);
    uint8_t *contents = malloc(sizes.prg_size + sizes.chr_size);
    assert_present(contents);
    for (size_t at = 0; at < sizes.prg_size; at += PAGE) {
        memcpy(contents + at, code.prg + code.prg_size - PAGE, PAGE);
        memset(contents + at, 0xFF, 0x100);
        memcpy(contents + at + TABLES_START, tables, sizeof tables);
        contents[at] = (uint8_t)(at / PAGE);
    }
    // With few pixels set, sprite 0 hits in some frames and not in others.
    for (size_t at = 0; at < sizes.chr_size; at++) {
        const uint64_t bits = random_next(&random);
        contents[sizes.prg_size + at] =
            (uint8_t)(at % 0x400 == 0 ? bits : bits & bits >> 8 & bits >> 16 & bits >> 24);
    }
    const Rom rom = cartridge_make(sizes, contents);
    free(contents);
    rom_free(&code);
    return rom;
}
