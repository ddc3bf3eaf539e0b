#include "movie/polls.h"

#include <stdlib.h>

#include "base/memory.h"
#include "machine/nes_machine.h"

// A minute without a poll: the game is not going to ask again.
enum { LONGEST_LAG = 3600 };
// Records for each frame would not change this often just where a frame with several latches begins.
enum { LATCH_EVIDENCE = 32 };

const char *const poll_dialect_names[] = {"auto", "frame", "latch"};

// The inputs that are being converted.
typedef struct {
    const Input *inputs;
    size_t count;
    size_t used;
    size_t repeats;  // frames that took several records
    size_t evidence; // those of them that changed the input
} Source;

typedef bool Conversion(Machine *machine, PollDialect dialect, Source *source, Movie *movie, Error *error);

// Empties the movie, and fills it from the source.
static bool convert(const MachineSpec *spec, PollDialect dialect, Conversion *conversion, Source *source,
                    Movie *movie, Error *error) {
    if (spec->libretro) {
        return FAIL(error, "a libretro core does not tell when a game reads its pads, which an .r08 needs");
    }
    *source = (Source){.inputs = source->inputs, .count = source->count};
    movie->frames = 0;
    Machine *machine = machine_open(spec, 1, error);
    const bool converted = machine && conversion(machine, dialect, source, movie, error);
    machine_close(machine);
    return converted;
}

static Input *take_inputs(Movie *movie, Source *source) {
    Input *inputs = movie->inputs;
    *source = (Source){.inputs = inputs, .count = movie->frames};
    movie->inputs = NULL;
    movie->frames = movie->capacity = 0;
    return inputs;
}

static bool record_polls(Machine *machine, PollDialect dialect, Source *frames, Movie *movie, Error *error) {
    for (size_t frame = 0; frame < frames->count; frame++) {
        const bool polled = machine_step(machine, &frames->inputs[frame], 1).polled;
        // Switching on is how every replay begins.
        const Input record = frames->inputs[frame] & ~(frame == 0 ? INPUT_POWER : 0);
        if (record & (INPUT_RESET | INPUT_POWER)) {
            return FAIL(error, "frame %zu resets the console, which an .r08 cannot hold", frame);
        }
        for (uint32_t left = dialect == POLL_BY_LATCH ? nes_machine_latches(machine, 0) : polled; left > 0;
             left--) {
            if (!movie_append(movie, &record, 1, error)) {
                return false;
            }
        }
    }
    return true;
}

static Input next_record(void *context) {
    Source *records = context;
    const size_t index = MIN(records->used, records->count - 1);
    records->used = index + 1;
    return records->inputs[index];
}

static bool place_polls(Machine *machine, PollDialect dialect, Source *records, Movie *movie, Error *error) {
    if (dialect == POLL_BY_LATCH) {
        nes_machine_feed_latches(machine, next_record, records);
    }
    for (size_t lag = 0; records->used < records->count;) {
        const size_t first = records->used;
        const bool polled = machine_step(machine, &records->inputs[first], 1).polled;
        records->used += dialect == POLL_BY_FRAME && polled;
        for (size_t i = first; i < records->used; i++) {
            if (records->inputs[i] != records->inputs[first]) {
                return FAIL(error,
                            "records %zu and %zu differ, but both fall in frame %zu, which holds one input; "
                            "try --records frame",
                            first, i, movie->frames);
            }
        }
        records->repeats += records->used > first + 1;
        records->evidence +=
            records->used > first + 1 && first > 0 && records->inputs[first] != records->inputs[first - 1];
        lag = records->used == first ? lag + 1 : 0;
        if (lag > LONGEST_LAG) {
            return FAIL(error,
                        "the game stops reading its pads for more than %d frames, after record %zu of %zu",
                        LONGEST_LAG, first, records->count);
        }
        if (!movie_append(movie, &(Input){lag > 0 ? 0 : records->inputs[first]}, 1, error)) {
            return false;
        }
    }
    return true;
}

bool polls_to_frames(const MachineSpec *spec, PollDialect *dialect, Movie *movie, Error *error) {
    Source records;
    Input *inputs = take_inputs(movie, &records);
    const bool unstated = *dialect == POLL_EITHER;
    *dialect = unstated ? POLL_BY_LATCH : *dialect;
    bool placed = convert(spec, *dialect, place_polls, &records, movie, error);
    // The console's frames end a line sooner than NesHawk's, which can cut a burst of latches in two.
    if (!placed && *dialect == POLL_BY_LATCH && spec->nes.emulator == EMULATOR_CONSOLE) {
        MachineSpec other = *spec;
        other.nes.emulator = EMULATOR_NESHAWK;
        placed = convert(&other, *dialect, place_polls, &records, movie, error);
        movie_set_emulator(movie, placed ? EMULATOR_NESHAWK : EMULATOR_CONSOLE);
    }
    if (unstated && !placed && records.evidence < LATCH_EVIDENCE) {
        *dialect = POLL_BY_FRAME;
        placed = convert(spec, *dialect, place_polls, &records, movie, error);
    } else if (unstated && records.repeats == 0) {
        *dialect = POLL_BY_FRAME;
    }
    free(inputs);
    return placed;
}

static bool reads_back_by_frame(const MachineSpec *spec, const Movie *records) {
    Movie read = {0};
    PollDialect dialect = POLL_EITHER;
    Error unused;
    const bool by_frame = movie_append(&read, records->inputs, records->frames, &unused) &&
                          polls_to_frames(spec, &dialect, &read, &unused) && dialect == POLL_BY_FRAME;
    movie_free(&read);
    return by_frame;
}

bool polls_from_frames(const MachineSpec *spec, PollDialect *dialect, Movie *movie, Error *error) {
    Source frames;
    Input *inputs = take_inputs(movie, &frames);
    const bool unstated = *dialect == POLL_EITHER;
    *dialect = unstated ? POLL_BY_FRAME : *dialect;
    bool recorded = convert(spec, *dialect, record_polls, &frames, movie, error);
    if (recorded && unstated && !reads_back_by_frame(spec, movie)) {
        *dialect = POLL_BY_LATCH;
        recorded = convert(spec, *dialect, record_polls, &frames, movie, error);
    }
    free(inputs);
    return recorded;
}
