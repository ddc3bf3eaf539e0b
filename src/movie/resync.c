#include "movie/resync.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "machine/nes/state.h"
#include "movie/edit.h"
#include "movie/replay.h"

// In frames: how long the consoles may disagree, or one may lag alone, before an attempt is given up, and how
// long they coast after the end to settle.
enum { PATIENCE = 600, COASTING = 30 };
// A byte is a frame counter if it went up by 1 in three frames of four, and there were at least this many.
enum { CLOCK_EVIDENCE = 100 };

#define COMMANDS (INPUT_RESET | INPUT_POWER)

typedef struct {
    Machine *old;
    Machine *new;
    bool by_reads; // otherwise whole frames are moved, lag frames and all
    int32_t skew;  // blank reads or frames to add after power-on and each reset; negative to drop them
    Resync result;
    uint8_t old_power_on[RAM_SIZE];
    uint8_t new_power_on[RAM_SIZE];
    uint8_t excused[RAM_SIZE]; // differed at the last read before any button was pressed
    uint32_t ticks[RAM_SIZE];  // the frames in which the old console added 1
    bool has_baseline;         // `excused` is filled
    bool new_polled;           // in its last frame
    bool pressed;              // any button, so far
    bool agree;                // at the last comparison
    bool stuck;                // the new console stopped reading its pads
    int32_t skew_left;         // since power-on or the last reset
    size_t lag;                // frames of the old movie since its last read
    uint32_t *places;          // for each old frame, the new one
    size_t old_frames;
} Attempt;

// Sets differs[address] to 1 or 0.
static void find_differences(const Attempt *attempt, uint8_t *restrict differs) {
    const uint8_t *old = replay_ram(attempt->old);
    const uint8_t *new = replay_ram(attempt->new);
    for (size_t at = 0; at < RAM_SIZE; at++) {
        const int written = (old[at] != attempt->old_power_on[at]) | (new[at] != attempt->new_power_on[at]);
        differs[at] = (uint8_t)((old[at] != new[at]) & written);
    }
    memset(differs + ROW_STACK, 0, STACK_SIZE);
}

static void compare(Attempt *attempt, size_t frame) {
    uint8_t differs[RAM_SIZE];
    find_differences(attempt, differs);
    const uint8_t *first = memchr(differs, 1, RAM_SIZE);
    for (; first; first = memchr(first + 1, 1, (size_t)(differs + RAM_SIZE - first - 1))) {
        const bool is_clock = frame >= CLOCK_EVIDENCE && attempt->ticks[first - differs] >= frame - frame / 4;
        if (!is_clock && !attempt->excused[first - differs]) {
            break;
        }
    }
    if (first && attempt->agree) {
        attempt->result.departure = frame;
        attempt->result.address = (uint32_t)(first - differs);
    }
    attempt->agree = !first;
}

static bool step_old(Attempt *attempt, Input input) {
    uint8_t before[RAM_SIZE];
    const uint8_t *ram = replay_ram(attempt->old);
    memcpy(before, ram, RAM_SIZE);
    const bool polled = machine_step(attempt->old, &input, 1).polled;
    uint32_t *restrict ticks = attempt->ticks;
    for (size_t at = 0; at < RAM_SIZE; at++) {
        ticks[at] += (uint8_t)(ram[at] - before[at]) == 1;
    }
    return polled;
}

static bool emit(Attempt *attempt, Input input, bool *polled, Error *error) {
    attempt->new_polled = machine_step(attempt->new, &input, 1).polled;
    *polled = attempt->new_polled || !attempt->by_reads;
    return movie_append(&attempt->result.movie, &(Input){*polled ? input : input & COMMANDS}, 1, error);
}

static bool emit_until_read(Attempt *attempt, Input input, Error *error) {
    bool polled = false;
    for (size_t tries = 0; !polled && tries <= attempt->lag + PATIENCE; tries++, input &= ~COMMANDS) {
        if (!emit(attempt, input, &polled, error)) {
            return false;
        }
    }
    attempt->stuck |= !polled;
    attempt->lag = 0;
    return true;
}

// Lag that no read follows has nothing to be lined up with, and is copied.
static bool emit_lag(Attempt *attempt, Error *error) {
    for (bool polled; attempt->lag > 0; attempt->lag--) {
        if (!emit(attempt, 0, &polled, error)) {
            return false;
        }
    }
    return true;
}

static bool carry_frame(Attempt *attempt, Input input, size_t frame, Error *error) {
    const bool polled = step_old(attempt, input);
    const Input buttons = input & ~COMMANDS;
    if (input & COMMANDS) {
        bool unused;
        attempt->skew_left = attempt->skew;
        return emit_lag(attempt, error) && emit(attempt, input, &unused, error);
    }
    if (!polled && attempt->by_reads) {
        attempt->lag++;
        return true;
    }
    if (attempt->skew_left < 0 && !buttons) {
        attempt->skew_left++;
        return true;
    }
    for (; attempt->skew_left > 0; attempt->skew_left--) {
        if (!emit_until_read(attempt, 0, error)) {
            return false;
        }
    }
    attempt->skew_left = 0;
    const bool emitted = emit_until_read(attempt, input, error);
    attempt->pressed |= polled && buttons;
    if (polled && attempt->new_polled && !(attempt->pressed && attempt->has_baseline)) {
        find_differences(attempt, attempt->excused);
        attempt->has_baseline = true;
    }
    if (attempt->has_baseline) {
        compare(attempt, frame);
    }
    return emitted;
}

static bool is_hopeless(const Attempt *attempt, size_t frame) {
    return attempt->stuck || (!attempt->agree && frame - attempt->result.departure > PATIENCE);
}

// With `to_the_end` it goes on even when there is no hope, to make a whole movie.
static bool carry(Attempt *attempt, const Movie *movie, bool to_the_end, Error *error) {
    memcpy(attempt->old_power_on, replay_ram(attempt->old), RAM_SIZE);
    memcpy(attempt->new_power_on, replay_ram(attempt->new), RAM_SIZE);
    for (size_t frame = 0; frame < movie->frames; frame++) {
        if (!carry_frame(attempt, movie->inputs[frame], frame, error)) {
            return false;
        }
        attempt->places[frame] = (uint32_t)(MAX(attempt->result.movie.frames + attempt->lag, 1) - 1);
        if (attempt->stuck && attempt->agree) {
            attempt->result.departure = frame;
        }
        if (attempt->stuck || (!to_the_end && is_hopeless(attempt, frame))) {
            return true;
        }
    }
    if (!emit_lag(attempt, error)) {
        return false;
    }
    for (size_t extra = 0; extra < COASTING && !attempt->result.confirmed; extra++) {
        compare(attempt, movie->frames + extra);
        attempt->result.confirmed = attempt->agree;
        machine_step(attempt->old, &(Input){0}, 1);
        machine_step(attempt->new, &(Input){0}, 1);
    }
    return true;
}

static size_t new_frame_of(const void *context, size_t frame) {
    const Attempt *attempt = context;
    return frame < attempt->old_frames ? attempt->places[frame]
                                       : frame - attempt->old_frames + attempt->result.movie.frames;
}

typedef struct {
    Emulator target;
    RamFill fill;
    bool by_reads;
    int32_t skew;
} Plan;

static bool try_plan(const Rom *rom, const Movie *movie, Plan plan, bool to_the_end, Resync *result,
                     Error *error) {
    Attempt attempt = {.by_reads = plan.by_reads,
                       .skew = plan.skew,
                       .agree = true,
                       .skew_left = plan.skew,
                       .old_frames = movie->frames};
    Movie *new = &attempt.result.movie;
    bool done = movie_copy(new, movie, 0, error);
    if (done) {
        movie_set_emulator(new, plan.target);
        new->setup.ram_fill = plan.fill;
        attempt.places = memory_new(movie->frames, sizeof *attempt.places, error);
        attempt.old = machine_open(&(MachineSpec){.nes = movie_nes_setup(movie, rom)}, 1, error);
        attempt.new = machine_open(&(MachineSpec){.nes = movie_nes_setup(new, rom)}, 1, error);
        done = attempt.places && attempt.old &&
               attempt.new != NULL &&carry(&attempt, movie, to_the_end, error) &&
               movie_move_notes(new, new_frame_of, &attempt, error);
    }
    if (done) {
        for (size_t at = 0; at < RAM_SIZE; at++) {
            attempt.result.excused += attempt.excused[at];
        }
    }
    machine_close(attempt.old);
    machine_close(attempt.new);
    free(attempt.places);
    *result = attempt.result;
    return done;
}

// QuickNES always starts with RAM that is nearly all $FF. A console cannot be told either.
static size_t choose_fills(const MovieSetup *old, Emulator target, RamFill fills[2]) {
    const bool can_say =
        target == EMULATOR_NESHAWK || (target == EMULATOR_FCEUX && old->ram_fill != RAM_FILL_PATTERN);
    fills[0] = can_say ? old->ram_fill : RAM_FILL_USUAL;
    fills[1] = RAM_FILL_ONES;
    return can_say && old->emulator == EMULATOR_QUICKNES ? 2 : 1;
}

bool resync_movie(const Rom *rom, const Movie *movie, Emulator target, Resync *result, Error *error) {
    // Boot loops vary, so if the reads do not line up as they are, nearby offsets are tried.
    static const int32_t skews[] = {0, -1, 1, -2, 2, -3, 3};
    if (target == EMULATOR_QUICKNES && movie_nes_setup(movie, rom).region != REGION_NTSC) {
        *result = (Resync){0};
        return FAIL(error, "%s: it is a PAL movie, and QuickNES has only NTSC",
                    movie->path ? movie->path : rom->path);
    }
    RamFill fills[2];
    const size_t fill_count = choose_fills(&movie->setup, target, fills);
    Plan best = {0};
    size_t furthest = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(skews) * fill_count; i++) {
        const size_t round = i / fill_count;
        const Plan plan = {target, fills[i % fill_count], round < COUNT_OF(skews),
                           skews[round % COUNT_OF(skews)]};
        const bool tried = try_plan(rom, movie, plan, false, result, error);
        if (!tried || result->confirmed) {
            return tried;
        }
        if (i == 0 || result->departure > furthest) {
            best = plan;
            furthest = result->departure;
        }
        movie_free(&result->movie);
    }
    return try_plan(rom, movie, best, true, result, error);
}

void resync_explain(const Resync *result, const Movie *movie, Error *error) {
    error_set(
        error,
        "%s: it does not carry over from %s to %s timing: the best attempt departs at frame %zu, at $%04X",
        movie->path, emulator_names[movie->setup.emulator], emulator_names[result->movie.setup.emulator],
        result->departure, result->address);
}
