// The checkpoint of a whole movie: where the round stands, the best movie, the draft and the lost gains. It
// is written twice for each part. The search of the part in progress has its own, in a folder beside it.
#include <stdlib.h>

#include "base/memory.h"
#include "search/checkpoint.h"
#include "search/improve/improver.h"

enum { VERSION = 2 };

typedef struct {
    RoundState state;
    uint64_t steps;
    uint32_t part_count;
    uint32_t best_frames;
    uint32_t draft_frames;
} Header;

static const CheckpointField header_fields[] = {
    CHECKPOINT_FIELD(Header, state.round, 4),  CHECKPOINT_FIELD(Header, state.part, 4),
    CHECKPOINT_FIELD(Header, state.joined, 4), CHECKPOINT_FIELD(Header, steps, 8),
    CHECKPOINT_FIELD(Header, part_count, 4),   CHECKPOINT_FIELD(Header, best_frames, 4),
    CHECKPOINT_FIELD(Header, draft_frames, 4), CHECKPOINT_END};

static const CheckpointField part_fields[] = {CHECKPOINT_FIELD(MoviePart, gained, 4),
                                              CHECKPOINT_FIELD(MoviePart, lost.frames, 4),
                                              CHECKPOINT_FIELD(MoviePart, lost.missed, 4), CHECKPOINT_END};

static CheckpointName name_of(const Improver *improver) {
    return (CheckpointName){improver->effort.options.checkpoint, "improve-movie", VERSION,
                            improver->fingerprint};
}

static bool discard_part(const void *improver, Error *error) {
    return part_discard_checkpoint(((const Improver *)improver)->part_folder, error);
}

static bool write_all(const void *context, Error *error) {
    const Improver *improver = context;
    const CheckpointName name = name_of(improver);
    const Header header = {improver->state, improver->effort.sum->steps, improver->part_count,
                           improver->best.frames, improver->draft_frames};
    // In this order, a kill between the two never leaves files that disagree.
    CheckpointWriter *writer = discard_part(improver, error) ? checkpoint_begin(&name, error) : NULL;
    if (!writer) {
        return false;
    }
    checkpoint_write_fields(writer, header_fields, &header);
    checkpoint_write(writer, improver->best.inputs, header.best_frames * sizeof(Input));
    checkpoint_write(writer, improver->draft, header.draft_frames * sizeof(Input));
    for (const MoviePart *part = improver->parts; part < improver->parts + improver->part_count; part++) {
        checkpoint_write_fields(writer, part_fields, part);
        checkpoint_write(writer, part->lost.inputs, part->lost.frames * sizeof(Input));
    }
    return checkpoint_commit(writer, error);
}

void round_save(Improver *improver) {
    Error error;
    if (improver->part_folder && !effort_write_checkpoint(&improver->effort, write_all, improver, &error)) {
        search_note_unsaved(improver->effort.sum, &error);
    }
}

// Reads the draft. `*plays` says whether it gets through the first so many parts.
static bool read_draft(Improver *improver, CheckpointReader *reader, uint32_t frames, uint32_t parts,
                       bool *plays, Error *error) {
    if (!checkpoint_expect(reader, frames <= MOVIE_FRAME_LIMIT + improver->padding, error) ||
        !draft_splice(improver, 0, improver->draft_frames, NULL, frames, error) ||
        !checkpoint_read(reader, improver->draft, frames * sizeof(Input), error) ||
        !greenzone_load(improver->greenzone, improver->draft, frames, error)) {
        return false;
    }
    *plays = true;
    for (uint32_t part = 0; *plays && part < parts; part++) {
        *plays = draft_passes(improver, part, frames);
    }
    return true;
}

static bool read_lost_gains(Improver *improver, CheckpointReader *reader, Error *error) {
    for (uint32_t number = 0; number < improver->part_count; number++) {
        MoviePart *part = &improver->parts[number];
        LostGain *lost = &part->lost;
        *lost = (LostGain){.old_first = old_begin(improver, number), .old_end = part->old_end};
        if (!checkpoint_read_fields(reader, part_fields, part, error) ||
            !checkpoint_expect(reader,
                               lost->frames <= MOVIE_FRAME_LIMIT &&
                                   lost->missed <= improver->result->milestones.count,
                               error)) {
            return false;
        }
        if (lost->frames > 0 &&
            !((lost->inputs = memory_new(lost->frames, sizeof(Input), error)) &&
              checkpoint_read(reader, lost->inputs, lost->frames * sizeof(Input), error))) {
            return false;
        }
    }
    return true;
}

// Stored inputs are believed only if they still pass the milestones. If the parts are others now, the round
// begins again with the stored best movie.
static bool read_all(Improver *improver, CheckpointReader *reader, Error *error) {
    Header header = {0};
    bool plays = false;
    if (!checkpoint_read_fields(reader, header_fields, &header, error) ||
        !checkpoint_expect(reader, header.state.part < header.part_count && header.state.joined <= 1,
                           error) ||
        !read_draft(improver, reader, header.best_frames, improver->part_count, &plays, error) ||
        !checkpoint_expect_problem(reader, plays, error) || !draft_accept(improver, error)) {
        return false;
    }
    improver->effort.sum->steps += header.steps;
    plays = header.part_count == improver->part_count;
    if (plays && (!read_draft(improver, reader, header.draft_frames, header.state.part + header.state.joined,
                              &plays, error) ||
                  !read_lost_gains(improver, reader, error))) {
        return false;
    }
    improver->state = plays ? header.state : (RoundState){0};
    return plays || (draft_reset(improver, error) &&
                     effort_write_checkpoint(&improver->effort, discard_part, improver, error));
}

bool round_resume(Improver *improver, Error *error) {
    const CheckpointName name = name_of(improver);
    bool present = false;
    if (!name.folder) {
        return true;
    }
    improver->part_folder = memory_format(error, "%s/improve-part", name.folder);
    if (!improver->part_folder || !effort_find_checkpoint(&improver->effort, &name, &present, error)) {
        return false;
    }
    improver->effort.options.resume = true;
    improver->effort.sum->resumed = present;
    if (!present) {
        return effort_write_checkpoint(&improver->effort, write_all, improver, error);
    }
    CheckpointReader *reader = checkpoint_open(&name, error);
    const bool read = reader && read_all(improver, reader, error);
    checkpoint_close(reader);
    return read;
}
