#include "machine/nes/setup.h"

#include <string.h>

static bool bytes_equal(const uint8_t *a, uint32_t a_size, const uint8_t *b, uint32_t b_size) {
    return a_size == b_size && (a_size == 0 || memcmp(a, b, a_size) == 0);
}

bool nes_setups_equal(const NesSetup *a, const NesSetup *b) {
    return a->rom == b->rom && a->emulator == b->emulator && a->region == b->region &&
           a->ram_fill == b->ram_fill &&
           bytes_equal(a->ram_pattern, a->ram_pattern_size, b->ram_pattern, b->ram_pattern_size) &&
           bytes_equal(a->save_ram, a->save_ram_size, b->save_ram, b->save_ram_size) &&
           a->four_score == b->four_score && memcmp(a->unplugged, b->unplugged, sizeof a->unplugged) == 0 &&
           memcmp(a->plain_port, b->plain_port, sizeof a->plain_port) == 0 &&
           memcmp(a->port_bits, b->port_bits, sizeof a->port_bits) == 0;
}
