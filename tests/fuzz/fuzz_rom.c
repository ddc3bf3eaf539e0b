// Headers, and the first frames of whatever they describe. The bytes after the header are repeated to make
// a cartridge of some size.
#include "fuzz.h"
#include "machine/nes/rom_hash.h"
#include "movie/replay.h"

enum { CARTRIDGE_SIZE = 66 << 10 };

static void try_rom(const uint8_t *data, size_t size) {
    Rom rom;
    Error error;
    if (!rom_parse(&rom, "game.nes", data, size, &error)) {
        return;
    }
    assert(rom.prg_size > 0 && rom.prg + rom.prg_size + rom.chr_size <= rom.file.data + rom.file.size);
    assert(rom_hash(&rom, ROM_PART_FCEUX, DIGEST_CRC32).kind == DIGEST_CRC32);
    const NesSetup setup = {.rom = &rom, .region = rom.region, .emulator = data[15] % EMULATOR_COUNT};
    Machine *machine = replay_open(&(MachineSpec){.nes = setup}, &error);
    if (machine && machine_start_drawing(machine, &error)) {
        replay_run(machine, &(Movie){0}, 2, NULL, NULL, &error);
    }
    machine_close(machine);
    rom_free(&rom);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer image = {0};
    buffer_append(&image, data, size);
    while (size > ROM_HEADER_SIZE && image.size < CARTRIDGE_SIZE) {
        buffer_append(&image, data + ROM_HEADER_SIZE, size - ROM_HEADER_SIZE);
    }
    try_rom(image.data, image.size);
    buffer_free(&image);
    return 0;
}
