#include "rig.h"

#include <stdlib.h>
#include <string.h>

LibretroRequest mock_request(const char *words, const LibretroOption *option) {
    write_text("game.mock", words);
    return (LibretroRequest){
        .core = MOCK_CORE, .rom = "game.mock", .options = option, .option_count = option != NULL};
}

Rig rig_open_lanes(LibretroRequest request, uint32_t lanes) {
    Error error;
    Rig rig = {0};
    assert_ok(rig.setup = libretro_setup_new(&request, &error), error);
    assert_ok(rig.machine = libretro_machine_open(rig.setup, lanes, &error), error);
    assert_present(rig.kept = malloc(rig.machine->batch.size));
    return rig;
}

Rig rig_open(LibretroRequest request) {
    return rig_open_lanes(request, 1);
}

void rig_close(Rig *rig) {
    machine_close(rig->machine);
    libretro_setup_free(rig->setup);
    free(rig->kept);
}

const char *rig_refusal(LibretroRequest request) {
    Error error;
    LibretroSetup *setup = libretro_setup_new(&request, &error);
    assert_null(setup ? libretro_machine_open(setup, 1, &error) : NULL);
    libretro_setup_free(setup);
    return format_text("%s", error.text);
}

const char *rig_trial(LibretroRequest request, MachineTrial trial) {
    Error error;
    LibretroSetup *setup = libretro_setup_new(&request, &error);
    assert_ok(setup, error);
    Machine *machine = libretro_machine_open(setup, 1, &error);
    const bool passed = machine && machine_check_repeats(machine, &trial, &error);
    machine_close(machine);
    libretro_setup_free(setup);
    return passed ? "" : format_text("%s", error.text);
}

bool rig_try(const Rig *rig, Input input) {
    return !machine_step(rig->machine, &input, 1).crashed;
}

void rig_play(const Rig *rig, Input input, size_t frames) {
    for (size_t i = 0; i < frames; i++) {
        if (!rig_try(rig, input)) {
            fail_with(machine_failure(rig->machine), __FILE__, __LINE__);
        }
    }
}

uint8_t rig_read(const Rig *rig, uint32_t address) {
    return machine_read(rig->machine, 0, address);
}

Input rig_button(const Rig *rig, const char *name) {
    for (uint32_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        if (rig->machine->button_names[bit] && strcmp(rig->machine->button_names[bit], name) == 0) {
            return (Input)1 << bit;
        }
    }
    return 0;
}

void rig_keep(const Rig *rig) {
    batch_get(&rig->machine->batch, 0, rig->kept);
}

void rig_load(const Rig *rig, const Rig *from) {
    batch_put(&rig->machine->batch, 0, from->kept);
}
