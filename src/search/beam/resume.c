// Saves the search between two levels, in one file that does not depend on how many ranks wrote it. Rank 0
// writes it, as the others send it their shares. Every rank reads it, and keeps what it owns.
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"
#include "search/beam/restore.h"

// The file holds the pass, two logs, the summary, the best route's inputs, the history, a base and a set of
// rows, the nodes and the seen keys. In version 1 each node is followed by its state's bytes in those rows.
enum { VERSION = 2, PORTION_BYTES = 1 << 20, LOG_SAMPLES = 512 };

static const CheckpointField pass_fields[] = {CHECKPOINT_FIELD(BeamPass, number, 4),
                                              CHECKPOINT_FIELD(BeamPass, depth, 4),
                                              CHECKPOINT_FIELD(BeamPass, width, 4),
                                              CHECKPOINT_FIELD(BeamPass, frame_limit, 4),
                                              CHECKPOINT_FIELD(BeamPass, horizon, 4),
                                              CHECKPOINT_FIELD(BeamPass, least_width, 4),
                                              CHECKPOINT_FIELD(BeamPass, follow_until, 4),
                                              CHECKPOINT_FIELD(BeamPass, coast_from, 4),
                                              CHECKPOINT_FIELD(BeamPass, improved_at, 4),
                                              CHECKPOINT_FIELD(BeamPass, widest, 4),
                                              CHECKPOINT_FIELD(BeamPass, coasts, 1),
                                              CHECKPOINT_FIELD(BeamPass, dropped, 1),
                                              CHECKPOINT_FIELD(BeamPass, narrowed, 1),
                                              CHECKPOINT_FIELD(BeamPass, odd_frame, 1),
                                              CHECKPOINT_FIELD(BeamPass, matter, 4),
                                              CHECKPOINT_FIELD(BeamPass, best_merit, 8),
                                              CHECKPOINT_FIELD(BeamPass, began, 8),
                                              CHECKPOINT_FIELD(BeamPass, recent_seconds, 8),
                                              CHECKPOINT_FIELD(BeamPass, recent_states, 8),
                                              CHECKPOINT_FIELD(BeamPass, speeds, 528),
                                              CHECKPOINT_END};

static const CheckpointField sample_fields[] = {CHECKPOINT_FIELD(SearchProgress, depth, 4),
                                                CHECKPOINT_FIELD(SearchProgress, stage, 4),
                                                CHECKPOINT_FIELD(SearchProgress, score, 4),
                                                CHECKPOINT_GAP(4),
                                                CHECKPOINT_FIELD(SearchProgress, states, 8),
                                                CHECKPOINT_FIELD(SearchProgress, steps, 8),
                                                CHECKPOINT_FIELD(SearchProgress, memory, 8),
                                                CHECKPOINT_FIELD(SearchProgress, seconds, 8),
                                                CHECKPOINT_END};

// These follow a log's samples.
static const CheckpointField log_fields[] = {CHECKPOINT_FIELD(SearchLog, count, 4),
                                             CHECKPOINT_FIELD(SearchLog, spacing, 4), CHECKPOINT_END};

typedef struct {
    double seconds;
    uint64_t states;
    uint64_t seen_keys;
    uint64_t route_carried;
    uint64_t widest;
    uint32_t state_size;
    uint32_t links;
    uint32_t trimmed_links;
    uint32_t has_route;
    uint32_t route_frames;
    uint32_t route_coast;
    uint32_t route_stage;
    int32_t route_score;
    uint32_t unfinished;
    uint32_t unused;
    uint32_t release; // a hash of its version; something else in version 1
    uint32_t narrowed;
} StoredSummary;

// The key and the evaluation only serve to tell whether the state has come out the same.
typedef struct {
    uint64_t key;
    uint64_t tie;
    uint64_t trail;
    uint64_t carried;
    int32_t score;
    uint32_t anchor;
    int32_t x;
    int32_t y;
    uint32_t unused_1;
    uint32_t priority;
    uint16_t spot;
    uint16_t unused_2;
    uint16_t stage;
    uint16_t marks;
} StoredNode;

enum { MARK_ON_LINE = 0x8000 }; // the lowest 14 bits are the wait

_Static_assert(sizeof(StoredSummary) == 88 && sizeof(StoredNode) == 64 && sizeof(HistoryLink) == 16 &&
                   sizeof(Input) == 8 && (int)SEARCH_LOG_SIZE == (int)LOG_SAMPLES,
               "a change to what is stored needs a new version");

static const char kind[] = "frames";

static CheckpointName name_of(const Beam *beam) {
    return (CheckpointName){beam->options->checkpoint, kind, VERSION, beam->problem->fingerprint};
}

static uint32_t this_release(void) {
    return XXH32(FRAMESHAVE_VERSION, strlen(FRAMESHAVE_VERSION), 0);
}

bool search_discard_checkpoint(const char *folder, Error *error) {
    return checkpoint_discard(&(CheckpointName){.folder = folder, .kind = kind}, error);
}

bool search_has_beam_checkpoint(const char *folder) {
    return checkpoint_exists(&(CheckpointName){.folder = folder, .kind = kind});
}

static void write_log(CheckpointWriter *writer, const SearchLog *log) {
    for (size_t i = 0; i < LOG_SAMPLES; i++) {
        checkpoint_write_fields(writer, sample_fields, &log->samples[i]);
    }
    checkpoint_write_fields(writer, log_fields, log);
}

static void write_summary(Beam *beam, CheckpointWriter *writer) {
    const SearchResult *result = beam->result;
    const Route *route = &result->route;
    const StoredSummary summary = {.seconds = beam->now,
                                   .states = beam->frontier.total,
                                   .seen_keys = beam->seen_total,
                                   .route_carried = route->carried,
                                   .widest = result->widest,
                                   .state_size = beam->pool->state_size,
                                   .links = beam->history.old + beam->history.young,
                                   .trimmed_links = beam->history.trimmed,
                                   .has_route = route->inputs != NULL,
                                   .route_frames = route->frames,
                                   .route_coast = route->coast,
                                   .route_stage = route->stage,
                                   .route_score = route->score,
                                   .release = this_release(),
                                   .unfinished = result->end != SEARCH_FOUND,
                                   .narrowed = result->narrowed};
    checkpoint_write_fields(writer, pass_fields, &beam->pass);
    write_log(writer, &beam->log);
    write_log(writer, &result->log);
    checkpoint_write(writer, &summary, sizeof summary);
    checkpoint_write(writer, route->inputs, route->frames * sizeof *route->inputs);
    checkpoint_write(writer, beam->history.links, beam->history.old * sizeof(HistoryLink));
}

// States are packed as differences from a base, and their size decides how many fit in memory. So the same
// route needs the same base. It is never played, and a release that it does not suit picks another.
static void write_shape(Beam *beam, CheckpointWriter *writer) {
    const States *states = &beam->frontier.states;
    uint8_t *base = memcpy(beam->next.base, states->base, states->size); // free between levels
    uint64_t *rows = memset(beam->children.rows, 0, states->size / 8);
    for (uint32_t c = 0; c < states->stride; c++) {
        rows[states->columns[c] / 64] |= (uint64_t)1 << states->columns[c] % 64;
        base[states->columns[c]] = states->plain[c];
    }
    checkpoint_write(writer, base, states->size);
    checkpoint_write(writer, rows, states->size / 8);
}

// Appends about PORTION_BYTES of a rank's share, and moves the cursor on. Nothing means the end.
typedef void Portion(const Beam *beam, size_t cursor[2], Buffer *bytes);

// The ranks go through the same stretch of them at a time, which keeps them in order.
static void portion_of_links(const Beam *beam, size_t cursor[2], Buffer *bytes) {
    const History *history = &beam->history;
    const size_t first = MAX(cursor[0], history->own_first);
    cursor[0] += PORTION_BYTES / sizeof(HistoryLink);
    const size_t end = MIN(cursor[0], history->own_end);
    if (first < end) {
        buffer_append(bytes, history_young_link(history, (uint32_t)first),
                      (end - first) * sizeof(HistoryLink));
    }
}

static void portion_of_nodes(const Beam *beam, size_t cursor[2], Buffer *bytes) {
    const Frontier *frontier = &beam->frontier;
    for (; cursor[0] < frontier->count && !bytes->failed && bytes->size < PORTION_BYTES; cursor[0]++) {
        const BeamNode *node = &frontier_nodes(frontier)[cursor[0]];
        const StoredNode stored = {.key = node->key,
                                   .tie = node->tie,
                                   .trail = node->trail,
                                   .carried = node->carried,
                                   .score = node->score,
                                   .anchor = node->anchor,
                                   .x = node->x,
                                   .y = node->y,
                                   .priority = node->priority,
                                   .spot = node->spot,
                                   .stage = node->stage,
                                   .marks = (uint16_t)(node->wait | (node->on_reference ? MARK_ON_LINE : 0))};
        buffer_append(bytes, &stored, sizeof stored);
    }
}

static void portion_of_keys(const Beam *beam, size_t cursor[2], Buffer *bytes) {
    uint64_t *keys = (uint64_t *)buffer_extend(bytes, PORTION_BYTES);
    size_t count = 0;
    while (keys && cursor[0] < SEEN_PARTS && count < PORTION_BYTES / sizeof *keys) {
        const SeenPart *part = &beam->seen.parts[cursor[0]];
        if (cursor[1] == part->capacity) {
            cursor[0]++;
            cursor[1] = 0;
        } else {
            keys[count] = part->slots[cursor[1]++];
            count += keys[count] != 0;
        }
    }
    buffer_truncate(bytes, count * sizeof *keys);
}

// `writer` is NULL on all ranks but the first.
static bool write_shares(Beam *beam, CheckpointWriter *writer, Portion *portion, Error *error) {
    Mail *mail = &beam->mail;
    const uint32_t ranks = beam->cluster->ranks;
    for (size_t cursor[2] = {0};;) {
        buffer_truncate(mail->out, 0);
        portion(beam, cursor, mail->out);
        if (!buffer_ok(mail->out, error)) {
            return false;
        }
        if (cluster_sum(beam->cluster, mail->out->size) == 0) {
            return true;
        }
        if (ranks > 1 && !mail_exchange(mail, error)) {
            return false;
        }
        const Buffer *portions = ranks > 1 ? mail->in : mail->out;
        for (uint32_t rank = 0; writer && rank < ranks; rank++) {
            checkpoint_write(writer, portions[rank].data, portions[rank].size);
        }
    }
}

bool beam_save(Beam *beam, Error *error) {
    const CheckpointName name = name_of(beam);
    CheckpointWriter *writer = NULL;
    if (beam->cluster->rank == 0) {
        writer = checkpoint_begin(&name, error);
        if (writer) {
            write_summary(beam, writer);
        } else {
            search_note_unsaved(beam->result, error);
        }
    }
    const bool has_links = write_shares(beam, writer, portion_of_links, error);
    if (writer) {
        write_shape(beam, writer);
    }
    if (!has_links || !write_shares(beam, writer, portion_of_nodes, error) ||
        !write_shares(beam, writer, portion_of_keys, error)) {
        checkpoint_abandon(writer);
        return false;
    }
    if (writer && !checkpoint_commit(writer, error)) {
        search_note_unsaved(beam->result, error);
    }
    const double began = beam->now;
    beam_read_clock(beam);
    checkpoint_schedule(&beam->checkpoint_clock, began, beam->now);
    return true;
}

static bool read_log(CheckpointReader *reader, SearchLog *log, Error *error) {
    for (size_t i = 0; i < LOG_SAMPLES; i++) {
        if (!checkpoint_read_fields(reader, sample_fields, &log->samples[i], error)) {
            return false;
        }
    }
    return checkpoint_read_fields(reader, log_fields, log, error);
}

static bool read_summary(Beam *beam, CheckpointReader *reader, StoredSummary *summary, Error *error) {
    SearchResult *result = beam->result;
    if (!checkpoint_read_fields(reader, pass_fields, &beam->pass, error) ||
        !read_log(reader, &beam->log, error) || !read_log(reader, &result->log, error) ||
        !checkpoint_read(reader, summary, sizeof *summary, error) ||
        !checkpoint_expect(reader, summary->states > 0 && (summary->has_route || summary->route_frames == 0),
                           error)) {
        return false;
    }
    beam->seen_total = summary->seen_keys;
    beam->frontier.total = summary->states;
    beam->pass.began -= summary->seconds; // the time limit is this run's own
    // Even if all its states come out the same, another release may have dropped one that this would keep.
    beam->pass.dropped |= checkpoint_is_version_1(reader) || summary->release != this_release();
    result->resumed = true;
    result->end = summary->unfinished ? SEARCH_OUT_OF_FRAMES : SEARCH_FOUND;
    result->narrowed = summary->narrowed;
    result->widest = summary->widest;
    result->route =
        (Route){.inputs = summary->has_route ? memory_new(summary->route_frames, sizeof(Input), error) : NULL,
                .frames = summary->route_frames,
                .coast = summary->route_coast,
                .stage = summary->route_stage,
                .score = summary->route_score,
                .carried = summary->route_carried};
    return (result->route.inputs || !summary->has_route) &&
           checkpoint_read(reader, result->route.inputs, summary->route_frames * sizeof(Input), error);
}

// Every rank holds all the links until the states are rebuilt.
static bool read_history(Beam *beam, CheckpointReader *reader, const StoredSummary *summary, Error *error) {
    History *history = &beam->history;
    history_start(history, beam->problem->input_count);
    history->links = memory_new(summary->links, sizeof(HistoryLink), error);
    history->old = summary->links;
    history->trimmed = summary->trimmed_links;
    bool read = history->links &&
                checkpoint_read(reader, history->links, summary->links * sizeof(HistoryLink), error);
    for (uint32_t i = 0; read && i < summary->links; i++) {
        read = checkpoint_expect(reader, history->links[i].anchor <= i, error);
    }
    return read;
}

static bool read_node(const Beam *beam, CheckpointReader *reader, BeamNode *node, Error *error) {
    StoredNode stored = {0};
    const bool read = checkpoint_read(reader, &stored, sizeof stored, error) &&
                      checkpoint_expect(reader, stored.anchor <= beam->history.old, error);
    *node = (BeamNode){.key = stored.key,
                       .tie = stored.tie,
                       .trail = stored.trail,
                       .carried = stored.carried,
                       .score = stored.score,
                       .anchor = stored.anchor,
                       .x = stored.x,
                       .y = stored.y,
                       .priority = stored.priority,
                       .spot = stored.spot,
                       .stage = stored.stage,
                       .wait = stored.marks % (1U << WAIT_BITS),
                       .on_reference = (stored.marks & MARK_ON_LINE) != 0};
    return read;
}

// Keeps the nodes that this rank owns.
static bool read_nodes(Beam *beam, CheckpointReader *reader, StoredFrontier *stored, Error *error) {
    Frontier *frontier = &beam->frontier;
    size_t skipped = 0;
    for (uint64_t i = 0; i < frontier->total; i++) {
        BeamNode node;
        if (!read_node(beam, reader, &node, error) || !checkpoint_skip(reader, skipped, error) ||
            !arena_grow(&frontier->nodes, (frontier->count + (size_t)1) * sizeof node, error)) {
            return false;
        }
        frontier_nodes(frontier)[frontier->count] = node;
        frontier->count += cluster_owner(beam->cluster, twins_hash(beam, &node)) == beam->cluster->rank;
        stored->first = i == 0 ? node : stored->first;
        for (uint32_t row = 0; i == 0 && stored->first_bytes && row < stored->size; row++) {
            const size_t size = stored->rows[row / 64] >> row % 64 & 1;
            stored->first_bytes[row] = stored->base[row];
            skipped += size;
            if (!checkpoint_read(reader, &stored->first_bytes[row], size, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_frontier(Beam *beam, CheckpointReader *reader, uint32_t size, Error *error) {
    const bool has_bytes = checkpoint_is_version_1(reader);
    StoredFrontier stored = {.size = size,
                             .base = memory_new(size, 2, error),
                             .rows = memory_new(size / 64 + 1, sizeof(uint64_t), error)};
    stored.first_bytes = has_bytes && stored.base ? stored.base + size : NULL;
    const bool read = stored.base && stored.rows && checkpoint_read(reader, stored.base, size, error) &&
                      checkpoint_read(reader, stored.rows, size / 8, error) && beam_check_room(beam, error) &&
                      read_nodes(beam, reader, &stored, error) && beam_restore(beam, reader, &stored, error);
    free(stored.base);
    free(stored.rows);
    return read;
}

static bool read_keys(Beam *beam, CheckpointReader *reader, Error *error) {
    uint64_t keys[512];
    for (uint64_t done = 0; done < beam->seen_total; done += COUNT_OF(keys)) {
        const size_t count = MIN(beam->seen_total - done, COUNT_OF(keys));
        if (!checkpoint_read(reader, keys, count * sizeof *keys, error)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            if (cluster_owner(beam->cluster, keys[i]) == beam->cluster->rank &&
                !seen_add(&beam->seen, keys[i], error)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_all(Beam *beam, CheckpointReader *reader, Error *error) {
    StoredSummary summary;
    return read_summary(beam, reader, &summary, error) && read_history(beam, reader, &summary, error) &&
           read_frontier(beam, reader, summary.state_size, error) && read_keys(beam, reader, error) &&
           (beam->frontier.total > 0 ? beam_admit(beam, error) : pass_begin(beam, error));
}

bool beam_resume(Beam *beam, bool *resumed, Error *error) {
    const CheckpointName name = name_of(beam);
    checkpoint_schedule(&beam->checkpoint_clock, 0, 0);
    if (!checkpoint_prepare(&name, beam->options->resume, resumed, error)) {
        return false;
    }
    if (cluster_sum(beam->cluster, *resumed) != (*resumed ? beam->cluster->ranks : 0)) {
        return FAIL(error, "%s: only some ranks can see the checkpoint; put it on a disk that they share",
                    name.folder);
    }
    CheckpointReader *reader = *resumed ? checkpoint_open(&name, error) : NULL;
    const bool read = !*resumed || (reader && read_all(beam, reader, error));
    checkpoint_close(reader);
    return read;
}
