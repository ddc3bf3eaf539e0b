#include "search/learn/endings.h"

#include <stdlib.h>

#include "base/memory.h"
#include "movie/replay.h"

enum { MOST_VALUES = 8, LAST_FRAMES = 60, ENDING_LIMIT = 4 };

typedef struct {
    uint8_t values[MOST_VALUES]; // in the order met
    uint32_t count;              // more than MOST_VALUES once it has had too many
    size_t frame;                // of the newest
} Story;

static bool note_frame(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)result, (void)error;
    Story *stories = context;
    const uint8_t *ram = replay_ram(machine);
    for (uint32_t i = 0; i < machine->areas[0].size; i++) {
        Story *story = &stories[i];
        if (story->count > MOST_VALUES || (story->count > 0 && story->values[story->count - 1] == ram[i]) ||
            memchr(story->values, ram[i], story->count)) {
            continue;
        }
        story->values[story->count++ % MOST_VALUES] = ram[i];
        story->frame = frame;
    }
    return true;
}

// A mode or a level is likelier than a timer that was set at the same moment, and has a smaller value.
static bool is_likelier(const Landmark *a, const Landmark *b) {
    return a->frame != b->frame ? a->frame > b->frame : a->value < b->value;
}

static void offer(Findings *findings, Landmark landmark) {
    uint32_t at = findings->ending_count;
    for (; at > 0 && is_likelier(&landmark, &findings->endings[at - 1]); at--) {
        findings->endings[at] = findings->endings[at - 1];
    }
    findings->endings[at] = landmark;
    findings->ending_count = MIN(findings->ending_count + 1, ENDING_LIMIT);
}

bool endings_find(const Game *game, Findings *findings, Error *error) {
    const MemoryArea *area = findings->machine->areas;
    const size_t frames = game->movie.frames;
    Story *stories = memory_new(area->size, sizeof *stories, error);
    Machine *machine = stories ? replay_open(&game->spec, error) : NULL;
    const bool played = machine && replay_run(machine, &game->movie, frames, note_frame, stories, error);
    for (uint32_t i = 0; played && i < area->size; i++) {
        const Story *story = &stories[i];
        const bool on_stack = machine->stack_pointer_row != NO_ROW && i / STACK_SIZE == 1;
        if (story->count > 1 && story->count <= MOST_VALUES && story->frame + LAST_FRAMES >= frames &&
            story->values[story->count - 1] == replay_ram(machine)[i] && !on_stack &&
            findings->uses[area->row + i] == BYTE_UNKNOWN) {
            offer(findings, (Landmark){area->address + i, story->values[story->count - 1], story->frame});
        }
    }
    machine_close(machine);
    free(stories);
    return played;
}
