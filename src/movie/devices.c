// The movie is played twice: without the device, and with its wires going on and off. A game that only keeps
// a copy of what it read ends the same, because the wires are off at the end.
#include "movie/devices.h"

#include <string.h>

#include "machine/nes/state.h"
#include "movie/replay.h"

// In frames: how long the wires stay on or off, and how long the game has to forget them.
enum { PULSE = 5, COASTING = 30 };
enum { PLAIN, WIRES_OFF, WIRES_ON, CONSOLES };

static bool same_ram(const Machine *one, const Machine *other) {
    const uint8_t *a = replay_ram(one);
    const uint8_t *b = replay_ram(other);
    const size_t after_stack = ROW_STACK + STACK_SIZE;
    return memcmp(a, b, ROW_STACK) == 0 &&
           memcmp(a + after_stack, b + after_stack, RAM_SIZE - after_stack) == 0;
}

static bool ends_the_same(Machine *const *consoles, const Movie *movie) {
    Machine *disturbed = consoles[WIRES_OFF];
    for (size_t frame = 0; frame < movie->frames + COASTING; frame++) {
        Machine *next = consoles[frame < movie->frames && frame / PULSE % 2 ? WIRES_ON : WIRES_OFF];
        if (next != disturbed) {
            batch_put(&next->batch, 0, batch_row(&disturbed->batch, 0));
            disturbed = next;
        }
        replay_step(disturbed, movie, frame);
        replay_step(consoles[PLAIN], movie, frame);
        if (frame >= movie->frames && same_ram(disturbed, consoles[PLAIN])) {
            return true;
        }
    }
    return false;
}

bool devices_check_unheeded(const MachineSpec *spec, const Movie *movie, Error *error) {
    const MovieExtras *extras = &movie->extras;
    if (!extras->port_bits[0] && !extras->port_bits[1]) {
        return true;
    }
    if (spec->libretro) {
        return FAIL(error, "%s: the movie uses %s, which frameshave cannot play on a libretro core",
                    movie->path, extras->name);
    }
    MachineSpec wired = *spec;
    memcpy(wired.nes.port_bits, extras->port_bits, sizeof extras->port_bits);
    Machine *consoles[CONSOLES] = {0};
    bool unheeded = true;
    for (size_t i = 0; unheeded && i < CONSOLES; i++) {
        consoles[i] = machine_open(i == WIRES_ON ? &wired : spec, 1, error);
        unheeded = consoles[i] != NULL;
    }
    unheeded = unheeded && (ends_the_same(consoles, movie) ||
                            FAIL(error,
                                 "%s: the game responds to %s, which frameshave does not emulate; `convert` "
                                 "without --rom still copies the movie",
                                 movie->path, extras->name));
    for (size_t i = 0; i < CONSOLES; i++) {
        machine_close(consoles[i]);
    }
    return unheeded;
}
