// Any bytes as a cartridge, and as its code/data log. The first byte picks the board, and the second whether
// there is a log.
#include "fuzz.h"
#include "workbench/code/listing.h"
#include "workbench/code/xref.h"

enum { PRG_SIZE = 48 << 10 };

static void inspect(const CodeLog *log) {
    Error error;
    CodeMap map;
    CodeNames names = {0};
    Symbols symbols = {0};
    Buffer text = {0};
    Xrefs refs = {0};
    const bool done =
        code_map_create(&map, log, &error) && code_map_guess(&map, &error) &&
        code_names_create(&names, &symbols, &map.banks, &error) &&
        listing_write(&map, &names, &text, &error) &&
        xrefs_find(&refs, &map, &(XrefQuery){0x502, 0x506, .reach = 3, .kinds = UINT32_MAX}, &error);
    uint32_t last = 0;
    const bool found = code_map_find_routine(&map, map.size - 9, &last, &error);
    assert(done && found && last < map.size);
    xrefs_free(&refs);
    buffer_free(&text);
    code_names_free(&names);
    symbols_free(&symbols);
    code_map_free(&map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 3) {
        return 0;
    }
    uint8_t image[ROM_HEADER_SIZE + PRG_SIZE] = {
        'N', 'E', 'S', 0x1A, 1 + (data[0] >> 4) % 3, 0, (uint8_t)(data[0] << 4)};
    const size_t prg_size = (size_t)image[4] << 14;
    // The input's end is the cartridge's, where the vectors are.
    for (size_t i = 0; i < prg_size; i++) {
        image[ROM_HEADER_SIZE + prg_size - 1 - i] = data[size - 1 - i % (size - 2)];
    }
    Rom rom;
    CodeLog log;
    Error error;
    bool foreign = false;
    const bool opened = rom_parse(&rom, "game.nes", image, ROM_HEADER_SIZE + prg_size, &error) &&
                        code_log_create(&log, &rom, &error);
    assert(opened);
    code_log_merge(&log, data[1] & 1 ? image + 1 : data, data[1] & 1 ? prg_size : size, &foreign, &error);
    inspect(&log);
    code_log_free(&log);
    rom_free(&rom);
    return 0;
}
