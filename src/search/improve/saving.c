// The checkpoint of `improve`: where it stands, the best line's inputs and the deck's. It is written after
// every window. The search of the window in progress keeps a checkpoint of its own, in a folder beside it.
#include <stdlib.h>

#include "base/memory.h"
#include "search/checkpoint.h"
#include "search/cluster.h"
#include "search/improve/improver.h"

// Version 1 differs only in its fingerprint.
enum { VERSION = 2 };

typedef struct {
    Standing standing;
    uint32_t best_frames;
    uint32_t deck_frames;
} Header;

static const CheckpointField header_fields[] = {
    CHECKPOINT_FIELD(Header, standing.steps, 8),        CHECKPOINT_FIELD(Header, standing.widest, 8),
    CHECKPOINT_FIELD(Header, standing.searches, 8),     CHECKPOINT_FIELD(Header, standing.passes, 4),
    CHECKPOINT_FIELD(Header, standing.stale, 4),        CHECKPOINT_FIELD(Header, standing.pass_began, 4),
    CHECKPOINT_FIELD(Header, standing.drafting, 4),     CHECKPOINT_FIELD(Header, standing.track.frame, 4),
    CHECKPOINT_FIELD(Header, standing.track.streak, 4), CHECKPOINT_FIELD(Header, best_frames, 4),
    CHECKPOINT_FIELD(Header, deck_frames, 4),           CHECKPOINT_END};

static CheckpointName name_of(const Improver *improver) {
    return (CheckpointName){improver->options->checkpoint, "improve", VERSION, improver->fingerprint};
}

bool improver_save(const Improver *improver, Error *error) {
    const CheckpointName name = name_of(improver);
    const Line *draft = &improver->deck.line;
    const Header header = {improver->standing, improver->best.frames, draft->frames};
    if (!name.folder) {
        return true;
    }
    // In this order, a kill between the two costs one window, and never leaves files that disagree.
    CheckpointWriter *writer =
        search_discard_checkpoint(improver->window_folder, error) ? checkpoint_begin(&name, error) : NULL;
    if (!writer) {
        return false;
    }
    checkpoint_write_fields(writer, header_fields, &header);
    checkpoint_write(writer, improver->best.inputs, header.best_frames * sizeof(Input));
    checkpoint_write(writer, draft->inputs, header.deck_frames * sizeof(Input));
    return checkpoint_commit(writer, error);
}

static bool load_inputs(Deck *deck, CheckpointReader *reader, uint32_t frames, Error *error) {
    Input *inputs = memory_new(frames, sizeof *inputs, error);
    const bool loaded = inputs && checkpoint_read(reader, inputs, frames * sizeof *inputs, error) &&
                        deck_load(deck, inputs, frames, error);
    free(inputs);
    return loaded;
}

// The frames of a line until it reaches the goal, or fails where the old movie does not.
static uint32_t frames_played(const Improver *improver, const Line *line) {
    uint32_t frames = 0;
    while (frames < line->frames && !line->points[frames].goal &&
           (!line->points[frames + 1].failed || improver->result->old_failure)) {
        frames++;
    }
    return frames;
}

// Whether a line reaches the goal no later than the old movie, and keeps the frames that must be kept.
static bool can_be_best(const Improver *improver, const Line *line) {
    const uint32_t kept = improver->request->from;
    return line_end(line)->goal && improver_cost(improver, line) <= improver_cost(improver, &improver->old) &&
           line->frames >= kept && memcmp(line->inputs, improver->old.inputs, kept * sizeof(Input)) == 0;
}

// For stored inputs that play differently now. The best line is the old movie, or what still replays.
static bool begin_again(Improver *improver, Error *error) {
    improver->standing.passes = improver->standing.stale = 0;
    return improver_begin_pass(improver, error) && search_discard_checkpoint(improver->window_folder, error);
}

static bool read_all(Improver *improver, CheckpointReader *reader, Error *error) {
    Deck *deck = &improver->deck;
    Header header = {0};
    if (!checkpoint_read_fields(reader, header_fields, &header, error) ||
        !checkpoint_expect(reader, MAX(header.deck_frames, header.standing.track.frame) <= header.best_frames,
                           error) ||
        !load_inputs(deck, reader, header.best_frames, error)) {
        return false;
    }
    improver->standing = header.standing;
    deck_rewind(deck, frames_played(improver, &deck->line));
    const bool believed = can_be_best(improver, &deck->line);
    if (believed && !improver_set_best(improver, &deck->line, error)) {
        return false;
    }
    if (!believed || deck->line.frames < header.best_frames) {
        const bool same = !checkpoint_is_version_1(reader) || deck->machine->traits.retimed;
        return checkpoint_expect_problem(reader, same, error) && begin_again(improver, error);
    }
    return load_inputs(deck, reader, header.deck_frames, error) &&
           (frames_played(improver, &deck->line) == header.deck_frames || begin_again(improver, error));
}

bool improver_resume(Improver *improver, Error *error) {
    const CheckpointName name = name_of(improver);
    bool present = false;
    if (!name.folder) {
        return true;
    }
    if (improver->options->cluster && improver->options->cluster->ranks > 1) {
        return FAIL(error, "improve keeps no checkpoints on several ranks; leave out --checkpoint");
    }
    improver->window_folder = memory_format(error, "%s/improve-window", name.folder);
    if (!improver->window_folder || !checkpoint_prepare(&name, improver->options->resume, &present, error)) {
        return false;
    }
    improver->result->search.resumed = present;
    if (!present) {
        return improver_save(improver, error);
    }
    CheckpointReader *reader = checkpoint_open(&name, error);
    const bool read = reader && read_all(improver, reader, error);
    checkpoint_close(reader);
    return read;
}
