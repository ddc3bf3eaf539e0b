#include "nes/cartridge.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

Rom cartridge_make(Board board, const uint8_t *contents) {
    const uint8_t header[ROM_HEADER_SIZE] = {'N', 'E', 'S', 0x1A, (uint8_t)(board.prg_size >> 14), (uint8_t)(board.chr_size >> 13),
        (uint8_t)(board.mapper << 4 | (board.battery ? 2 : 0) | 1), board.mapper & 0xF0};
    Buffer file = {0};
    buffer_append(&file, header, sizeof header);
    buffer_append(&file, contents, board.prg_size + board.chr_size);
    Rom rom;
    Error error;
    assert_ok(rom_parse(&rom, "made.nes", file.data, file.size, &error), error);
    buffer_free(&file);
    return rom;
}

Rom cartridge_assemble(Board board, const char *source) {
    write_text("made.s", format_text(".setcpu \"6502X\"\n.org $E000\n%s\n"
                                     ".ifndef nmi\nnmi: rti\n.endif\n.ifndef irq\nirq: rti\n.endif\n"
                                     ".res $FFFA - *\n.word nmi, reset, irq\n", source));
    write_text("made.cfg", "MEMORY { ROM: start = $E000, size = $2000; } SEGMENTS { CODE: load = ROM; }");
    const Outcome built = shell("ca65 made.s && ld65 -C made.cfg made.o -o made.bin");
    assert_string_equal(built.err, "");
    const Buffer code = read_bytes("made.bin");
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
        if (got != single->batch.rows[row] || (!batch->touched[row] && got != batch->base[row])) {
            fail_msg("%s: row $%X of lane %u of %u is $%02X, alone $%02X, in the base $%02X", where, row, lane,
                     batch->lanes, got, single->batch.rows[row], batch->base[row]);
        }
    }
}
