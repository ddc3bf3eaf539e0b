#include "workbench/code/lag.h"

#include "base/memory.h"
#include "machine/nes_machine.h"
#include "machine/nes_waiting.h"
#include "movie/replay.h"

typedef struct {
    LagList *list;
    size_t first_frame;
    size_t all_late; // from frame 0
} Lister;

// Joins the stretch to the last one if it can. There must be room for it.
static void add_stretch(LagList *list, LagStretch stretch) {
    LagStretch *last = &list->stretches[list->count - (list->count > 0)];
    if (list->count > 0 && last->last + 1 == stretch.first && last->lag == stretch.lag &&
        last->late == stretch.late) {
        last->last = stretch.last;
    } else if (stretch.lag || stretch.late) {
        list->stretches[list->count++] = stretch;
    }
}

static bool note_frame(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    Lister *lister = context;
    LagList *list = lister->list;
    const uint16_t pc = nes_machine_pc(machine, 0);
    const LagStretch stretch = {frame,
                                frame,
                                !result.polled,
                                !nes_machine_is_waiting(machine, 0),
                                {nes_machine_rom_offset(machine, 0, pc), pc}};
    lister->all_late += stretch.late;
    if (frame < lister->first_frame) {
        return true;
    }
    if (!memory_reserve(&list->stretches, &list->capacity, list->count + 1, sizeof stretch, error)) {
        return false;
    }
    list->lag_frames += stretch.lag;
    list->late_frames += stretch.late;
    add_stretch(list, stretch);
    return true;
}

bool lag_list(LagList *list, const Game *game, size_t first_frame, size_t end_frame, Error *error) {
    *list = (LagList){0};
    Lister lister = {list, first_frame, 0};
    Machine *machine = replay_open(&game->spec, error);
    const bool played = machine && replay_run(machine, &game->movie, end_frame, note_frame, &lister, error);
    machine_close(machine);
    list->tells_late = lister.all_late <= end_frame / 2;
    if (!list->tells_late) {
        const size_t count = list->count;
        list->count = list->late_frames = 0;
        for (size_t i = 0; i < count; i++) {
            list->stretches[i].late = false;
            add_stretch(list, list->stretches[i]);
        }
    }
    return played;
}
