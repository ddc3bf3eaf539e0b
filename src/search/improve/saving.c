// The checkpoint of `improve`: where it stands, the best line's inputs and the deck's. It is written after
// every window. The search of the window in progress keeps a checkpoint of its own, in a folder beside it.
#include <stdlib.h>

#include "base/memory.h"
#include "search/checkpoint.h"
#include "search/cluster.h"
#include "search/improve/improver.h"

enum { VERSION = 1 };

typedef struct {
    Standing standing;
    uint32_t best_frames;
    uint32_t deck_frames;
} Header;

_Static_assert(sizeof(Header) == 56, "checkpoints hold it as it is, so it may have no padding");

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
    checkpoint_write(writer, &header, sizeof header);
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

static bool read_all(Improver *improver, CheckpointReader *reader, Error *error) {
    Deck *deck = &improver->deck;
    Header header;
    if (!checkpoint_read(reader, &header, sizeof header, error)) {
        return false;
    }
    const bool sound = header.best_frames <= improver->old.frames + improver->problem->coast &&
                       header.deck_frames <= header.best_frames &&
                       header.standing.track.frame <= header.best_frames;
    improver->standing = header.standing;
    return checkpoint_expect(reader, sound, error) && load_inputs(deck, reader, header.best_frames, error) &&
           checkpoint_expect(reader, line_end(&deck->line)->goal, error) &&
           improver_set_best(improver, &deck->line, error) &&
           load_inputs(deck, reader, header.deck_frames, error);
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
