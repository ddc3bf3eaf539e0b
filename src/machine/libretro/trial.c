// One process plays as a replay does. Beside it, two others do what a search does: they stray from each
// state, come back to it, and hand it to one another. The game's memory must stay the same.
#include "machine/libretro/trial.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "machine/libretro/host.h"

enum { TRIAL_FRAMES = 60, STRAY_EVERY = 3, HAND_OVER_EVERY = 10 };

typedef struct {
    const LibretroSetup *setup;
    const MachineTrial *trial;
    LibretroHost *straight;
    LibretroHost *searchers[2];
    LibretroHost *turn;
    uint8_t *state;
    Random random;
} Bench;

static Input pick_input(Bench *bench) {
    const MachineTrial *trial = bench->trial;
    if (trial->choice_count > 0) {
        return trial->choices[random_next(&bench->random) % trial->choice_count];
    }
    const uint32_t bit = random_below(&bench->random, INPUT_BUTTON_BITS);
    return (Input)(bench->setup->button_names[bit] != NULL) << bit |
           (random_next(&bench->random) & bench->setup->system->buttons & (PAD_A | PAD_RIGHT));
}

static bool compare(const Bench *bench, size_t frame, Error *error) {
    const CoreLayout *layout = &bench->straight->layout;
    for (const CoreArea *area = layout->areas; area < layout->areas + layout->area_count; area++) {
        const uint8_t *plain = bench->straight->batch.rows + area->row;
        const uint8_t *loaded = bench->turn->batch.rows + area->row;
        if (memcmp(plain, loaded, area->size) == 0) {
            continue;
        }
        uint32_t at = 0;
        while (plain[at] == loaded[at]) {
            at++;
        }
        return FAIL(
            error,
            "the core %s does not replay %s the same after a save and a load: at frame %zu, $%X is $%02X, "
            "but $%02X in plain play. A search would find routes that do not play back; try another core%s",
            path_name(bench->setup->core_path), path_name(bench->setup->rom_path), frame, area->address + at,
            loaded[at], plain[at], layout->always_reloads ? "" : ", or the core option host_reload=always");
    }
    return true;
}

static bool play_start(Bench *bench, Error *error) {
    const MachineTrial *trial = bench->trial;
    for (size_t frame = 0; frame < trial->start_frames; frame++) {
        if (!libretro_host_step(bench->straight, trial->start[frame], error)) {
            return FAIL_IN(error, "at frame %zu", frame);
        }
    }
    memcpy(bench->turn->batch.rows, trial->start_state, bench->turn->batch.size);
    return compare(bench, trial->start_frames - 1, error);
}

// A stray step may crash; the search will survive that too.
static void stray(Bench *bench, bool hand_over) {
    Error ignored;
    memcpy(bench->state, bench->turn->batch.rows, bench->turn->batch.size);
    libretro_host_step(bench->turn, pick_input(bench), &ignored);
    if (hand_over) {
        bench->turn = bench->searchers[bench->turn == bench->searchers[0]];
    }
    memcpy(bench->turn->batch.rows, bench->state, bench->turn->batch.size);
}

static bool play(Bench *bench, Error *error) {
    const MachineTrial *trial = bench->trial;
    if (trial->start_frames > 0 && !play_start(bench, error)) {
        return false;
    }
    for (size_t i = 0; i < TRIAL_FRAMES; i++) {
        const Input input = pick_input(bench);
        const size_t frame = trial->start_frames + i;
        if (i % STRAY_EVERY == 1 || i % HAND_OVER_EVERY == 1) {
            stray(bench, i % HAND_OVER_EVERY == 1);
        }
        // Where even plain play crashes there is no more to compare, and no reason to refuse.
        Error crash;
        if (!libretro_host_step(bench->straight, input, &crash)) {
            return true;
        }
        if (!libretro_host_step(bench->turn, input, error)) {
            return FAIL_IN(error, "at frame %zu", frame);
        }
        if (!compare(bench, frame, error)) {
            return false;
        }
    }
    return true;
}

static bool check_quirks(const Bench *bench, Error *error) {
    const CoreLayout *layout = &bench->straight->layout;
    const char *core = path_name(bench->setup->core_path);
    if (layout->first_length == 0) {
        return FAIL(
            error,
            "the core %s cannot save states of this game in its first %d frames, and a search needs them",
            core, CORE_BOOT_LIMIT);
    }
    if (layout->incomplete) {
        return FAIL(error, "the core %s says that its saved states are incomplete, so it cannot search",
                    core);
    }
    // Even one thread changes process: to get back to power-on, and after a crash.
    return !layout->single_session ||
           FAIL(error, "the core %s says that its states are good in one process only, so it cannot search",
                core);
}

static bool prepare(Bench *bench, Error *error) {
    if (!(bench->straight = libretro_host_open(bench->setup, 1, error)) || !check_quirks(bench, error)) {
        return false;
    }
    libretro_host_play_straight(bench->straight);
    for (size_t i = 0; i < COUNT_OF(bench->searchers); i++) {
        if (!(bench->searchers[i] = libretro_host_open(bench->setup, 1, error))) {
            return false;
        }
        if (bench->searchers[i]->layout.size != bench->straight->layout.size) {
            return FAIL(error, "the core %s starts with states of another size each time",
                        path_name(bench->setup->core_path));
        }
    }
    bench->turn = bench->searchers[0];
    bench->state = memory_new(bench->turn->batch.size, 1, error);
    return bench->state;
}

bool libretro_trial(const LibretroSetup *setup, const MachineTrial *trial, Error *error) {
    Bench bench = {.setup = setup, .trial = trial};
    const bool passed = prepare(&bench, error) && play(&bench, error);
    libretro_host_close(bench.straight);
    libretro_host_close(bench.searchers[0]);
    libretro_host_close(bench.searchers[1]);
    free(bench.state);
    return passed;
}
