// The checkpoint of a part's search: where it stands, the best trajectory's inputs and the recorder's. It is
// written after every window. The search of the window in progress keeps a checkpoint of its own, in a folder
// beside it.
#include <stdlib.h>

#include "base/memory.h"
#include "search/checkpoint.h"
#include "search/improve/part_search.h"

// Version 1 differs only in its fingerprint.
enum { VERSION = 2 };

typedef struct {
    PassState state;
    uint32_t best_frames;
    uint32_t recorder_frames;
} Header;

static const CheckpointField header_fields[] = {
    CHECKPOINT_FIELD(Header, state.steps, 8),         CHECKPOINT_FIELD(Header, state.widest, 8),
    CHECKPOINT_FIELD(Header, state.searches, 8),      CHECKPOINT_FIELD(Header, state.passes, 4),
    CHECKPOINT_FIELD(Header, state.stale, 4),         CHECKPOINT_FIELD(Header, state.pass_began, 4),
    CHECKPOINT_FIELD(Header, state.has_lead, 4),      CHECKPOINT_FIELD(Header, state.cursor.frame, 4),
    CHECKPOINT_FIELD(Header, state.cursor.streak, 4), CHECKPOINT_FIELD(Header, best_frames, 4),
    CHECKPOINT_FIELD(Header, recorder_frames, 4),     CHECKPOINT_END};

static CheckpointName name_of(const PartSearch *part) {
    return (CheckpointName){part->checkpoint, "improve", VERSION, part->fingerprint};
}

static bool write_all(const void *context, Error *error) {
    const PartSearch *part = context;
    const CheckpointName name = name_of(part);
    const Trajectory *recorded = &part->recorder.trajectory;
    const Header header = {part->state, part->best.frames, recorded->frames};
    // In this order, a kill between the two costs one window, and never leaves files that disagree.
    CheckpointWriter *writer =
        search_discard_checkpoint(part->window_folder, error) ? checkpoint_begin(&name, error) : NULL;
    if (!writer) {
        return false;
    }
    checkpoint_write_fields(writer, header_fields, &header);
    checkpoint_write(writer, part->best.inputs, header.best_frames * sizeof(Input));
    checkpoint_write(writer, recorded->inputs, header.recorder_frames * sizeof(Input));
    return checkpoint_commit(writer, error);
}

void part_save(const PartSearch *part) {
    Error error;
    if (part->checkpoint && !effort_write_checkpoint(part->effort, write_all, part, &error)) {
        search_note_unsaved(part->effort->sum, &error);
    }
}

static char *window_folder(const char *folder, Error *error) {
    return memory_format(error, "%s/improve-window", folder);
}

bool part_discard_checkpoint(const char *folder, Error *error) {
    char *window = window_folder(folder, error);
    const bool discarded = window && search_discard_checkpoint(window, error) &&
                           checkpoint_discard(&(CheckpointName){.folder = folder, .kind = "improve"}, error);
    free(window);
    return discarded;
}

static bool load_inputs(Recorder *recorder, CheckpointReader *reader, uint32_t frames, Error *error) {
    Input *inputs = memory_new(frames, sizeof *inputs, error);
    const bool loaded = inputs && checkpoint_read(reader, inputs, frames * sizeof *inputs, error) &&
                        recorder_load(recorder, inputs, frames, error);
    free(inputs);
    return loaded;
}

// The frames of a trajectory until it reaches the goal, or fails where the old movie does not.
static uint32_t frames_played(const PartSearch *part, const Trajectory *trajectory) {
    uint32_t frames = 0;
    while (frames < trajectory->frames && !trajectory->points[frames].goal &&
           (!trajectory->points[frames + 1].failed || part->old_fails)) {
        frames++;
    }
    return frames;
}

// Whether a trajectory reaches the goal no later than the old movie, and keeps the frames that must be kept.
static bool can_be_best(const PartSearch *part, const Trajectory *trajectory) {
    const uint32_t kept = part->settings.from;
    return trajectory_end(trajectory)->goal && part_cost(part, trajectory) <= part_cost(part, &part->old) &&
           trajectory->frames >= kept &&
           memcmp(trajectory->inputs, part->old.inputs, kept * sizeof(Input)) == 0;
}

static bool discard_window(const void *part, Error *error) {
    return search_discard_checkpoint(((const PartSearch *)part)->window_folder, error);
}

// For stored inputs that play differently now. The best trajectory is the old movie, or what still replays.
static bool begin_again(PartSearch *part, Error *error) {
    part->state.passes = part->state.stale = 0;
    return part_begin_pass(part, error) && effort_write_checkpoint(part->effort, discard_window, part, error);
}

static bool read_all(PartSearch *part, CheckpointReader *reader, Error *error) {
    Recorder *recorder = &part->recorder;
    Header header = {0};
    if (!checkpoint_read_fields(reader, header_fields, &header, error) ||
        !checkpoint_expect(
            reader, MAX(header.recorder_frames, header.state.cursor.frame) <= header.best_frames, error) ||
        !load_inputs(recorder, reader, header.best_frames, error)) {
        return false;
    }
    part->state = header.state;
    recorder_rewind(recorder, frames_played(part, &recorder->trajectory));
    const bool believed = can_be_best(part, &recorder->trajectory);
    if (believed && !part_set_best(part, &recorder->trajectory, error)) {
        return false;
    }
    if (!believed || recorder->trajectory.frames < header.best_frames) {
        const bool same =
            !checkpoint_is_version_1(reader) || recorder->greenzone->worker.machine->traits.retimed;
        return checkpoint_expect_problem(reader, same, error) && begin_again(part, error);
    }
    return load_inputs(recorder, reader, header.recorder_frames, error) &&
           (frames_played(part, &recorder->trajectory) == header.recorder_frames || begin_again(part, error));
}

bool part_resume(PartSearch *part, Error *error) {
    const CheckpointName name = name_of(part);
    bool present = false;
    if (!name.folder) {
        return true;
    }
    part->window_folder = window_folder(name.folder, error);
    if (!part->window_folder || !effort_find_checkpoint(part->effort, &name, &present, error)) {
        return false;
    }
    part->effort->sum->resumed |= present;
    if (!present) {
        return effort_write_checkpoint(part->effort, write_all, part, error);
    }
    CheckpointReader *reader = checkpoint_open(&name, error);
    const bool read = reader && read_all(part, reader, error);
    checkpoint_close(reader);
    return read;
}
