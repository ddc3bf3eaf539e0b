#include "nes/cartridge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/memory.h"

Rom cartridge_make(Board board, const uint8_t *contents) {
    const uint8_t header[ROM_HEADER_SIZE] = {'N',
                                             'E',
                                             'S',
                                             0x1A,
                                             (uint8_t)(board.prg_size >> 14),
                                             (uint8_t)(board.chr_size >> 13),
                                             (uint8_t)(board.mapper << 4 | (board.battery ? 2 : 0) | 1),
                                             board.mapper & 0xF0};
    Buffer file = {0};
    buffer_append(&file, header, sizeof header);
    buffer_append(&file, contents, board.prg_size + board.chr_size);
    Rom rom;
    Error error;
    assert_ok(rom_parse(&rom, "made.nes", file.data, file.size, &error), error);
    buffer_free(&file);
    return rom;
}

// Tests under Wine cannot run the assembler. They find its work in FRAMESHAVE_CARTRIDGES, where a native run
// has left it.
static Buffer assemble(const char *source) {
    const char *store = getenv("FRAMESHAVE_CARTRIDGES");
    const char *made =
        format_text("%s/%016" PRIx64 ".bin", store ? store : ".", XXH3_64bits(source, strlen(source)));
    if (!file_exists(made)) {
        write_text("made.s", source);
        write_text("made.cfg", "MEMORY { ROM: start = $E000, size = $2000; } SEGMENTS { CODE: load = ROM; }");
        assert_string_equal(shell("ca65 made.s && ld65 -C made.cfg made.o -o '%s'", made).err, "");
    }
    return read_bytes(made);
}

Rom cartridge_assemble(Board board, const char *source) {
    const Buffer code = assemble(format_text(".setcpu \"6502X\"\n.org $E000\n%s\n"
                                             ".ifndef nmi\nnmi: rti\n.endif\n.ifndef irq\nirq: rti\n.endif\n"
                                             ".res $FFFA - *\n.word nmi, reset, irq\n",
                                             source));
    Error error;
    uint8_t *contents = memory_new(board.prg_size + board.chr_size, 1, &error);
    assert_ok(contents, error);
    for (uint32_t at = 0; at < board.prg_size; at++) {
        contents[at] = at % 0x8000 >= 0x6000 ? code.data[at % 0x2000] : (uint8_t)(at >> 13);
    }
    for (uint32_t at = 0; at < board.chr_size; at++) {
        contents[board.prg_size + at] = (uint8_t)(at >> 10);
    }
    const Rom rom = cartridge_make(board, contents);
    free(contents);
    return rom;
}

Machine *machine_for(const NesSetup *setup, uint32_t lanes) {
    Error error;
    Machine *machine = nes_machine_open(setup, lanes, &error);
    assert_ok(machine, error);
    return machine;
}

void run_frames(Machine *machine, Input input, size_t frames) {
    for (size_t frame = 0; frame < frames; frame++) {
        machine_step(machine, &input, 1);
    }
}

void assert_same_state(const Machine *wide, uint32_t lane, const Machine *single, const char *where) {
    const Batch *batch = &wide->batch;
    for (uint32_t row = 0; row < batch->size; row++) {
        const uint8_t got = batch_row(batch, row)[lane];
        const bool flagged = batch->touched[row] && batch->stretches[row / BATCH_STRETCH];
        if (got != single->batch.rows[row] || (!flagged && got != batch->base[row])) {
            fail_msg("%s: row $%X of lane %u of %u is $%02X, alone $%02X, in the base $%02X", where, row,
                     lane, batch->lanes, got, single->batch.rows[row], batch->base[row]);
        }
    }
}
