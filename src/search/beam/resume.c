// Saves the search between two levels, in one file that does not depend on how many ranks wrote it. Rank 0
// writes it, as the others send it their shares. Every rank reads it, and keeps what it owns.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "search/beam/beam.h"

enum { VERSION = 1, PORTION_BYTES = 1 << 20 };

// After this come the best route's inputs, the history, the base and its set of rows, the states (each a node
// and its spread) and the seen keys.
typedef struct {
    Pass pass;
    SearchLog log;
    SearchLog result_log;
    double seconds;
    uint64_t states;
    uint64_t seen_keys;
    uint64_t route_carried;
    uint64_t result_widest;
    uint32_t state_size;
    uint32_t links;
    uint32_t trimmed_links;
    uint32_t has_route;
    uint32_t route_frames;
    uint32_t route_coast;
    uint32_t route_stage;
    int32_t route_score;
    uint32_t result_end;
    uint32_t result_depth;
    uint32_t result_shortest;
    uint32_t result_narrowed;
} Summary;

_Static_assert(sizeof(Summary) == 49864, "a change to what is stored needs a new version");

static const char kind[] = "frames";

static CheckpointName name_of(const Beam *beam) {
    return (CheckpointName){beam->options->checkpoint, kind, VERSION, beam->problem->fingerprint};
}

bool search_discard_checkpoint(const char *folder, Error *error) {
    return checkpoint_discard(&(CheckpointName){.folder = folder, .kind = kind}, error);
}

static void write_summary(Beam *beam, CheckpointWriter *writer) {
    const SearchResult *result = beam->result;
    const Route *route = &result->route;
    const Summary summary = {beam->pass,
                             beam->log,
                             result->log,
                             beam->now,
                             beam->frontier.total,
                             beam->seen_total,
                             route->carried,
                             result->widest,
                             beam->pool->state_size,
                             beam->history.old + beam->history.young,
                             beam->history.trimmed,
                             route->inputs != NULL,
                             route->frames,
                             route->coast,
                             route->stage,
                             route->score,
                             result->end,
                             result->depth,
                             result->shortest,
                             result->narrowed};
    checkpoint_write(writer, &summary, sizeof summary);
    checkpoint_write(writer, route->inputs, route->frames * sizeof *route->inputs);
    checkpoint_write(writer, beam->history.links, beam->history.old * sizeof(Link));
}

static void write_shape(Beam *beam, CheckpointWriter *writer) {
    const States *states = &beam->frontier.states;
    // The base goes as the records know it, so that they come back the same size.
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
    cursor[0] += PORTION_BYTES / sizeof(Link);
    const size_t end = MIN(cursor[0], history->own_end);
    if (first < end) {
        buffer_append(bytes, history_young_link(history, (uint32_t)first), (end - first) * sizeof(Link));
    }
}

static void portion_of_states(const Beam *beam, size_t cursor[2], Buffer *bytes) {
    const Frontier *frontier = &beam->frontier;
    for (; cursor[0] < frontier->count && !bytes->failed && bytes->size < PORTION_BYTES; cursor[0]++) {
        buffer_append(bytes, &frontier_nodes(frontier)[cursor[0]], sizeof(Node));
        uint8_t *spread = buffer_extend(bytes, frontier->states.stride);
        if (spread) {
            states_decode(&frontier->states, cursor[0], spread);
        }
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
        if (!writer) {
            return false;
        }
        write_summary(beam, writer);
    }
    const bool has_links = write_shares(beam, writer, portion_of_links, error);
    if (writer) {
        write_shape(beam, writer);
    }
    if (!has_links || !write_shares(beam, writer, portion_of_states, error) ||
        !write_shares(beam, writer, portion_of_keys, error)) {
        checkpoint_abandon(writer);
        return false;
    }
    if (writer && !checkpoint_commit(writer, error)) {
        return false;
    }
    const double began = beam->now;
    beam_read_clock(beam);
    checkpoint_schedule(&beam->checkpoint_clock, began, beam->now);
    return true;
}

static bool read_shared(Beam *beam, CheckpointReader *reader, const Summary *summary, Error *error) {
    SearchResult *result = beam->result;
    History *history = &beam->history;
    States *states = &beam->frontier.states;
    beam->pass = summary->pass;
    beam->log = summary->log;
    beam->seen_total = summary->seen_keys;
    beam->frontier.total = summary->states;
    // The time limit is this run's own.
    beam->pass.began -= summary->seconds;
    *result = (SearchResult){.end = (SearchEnd)summary->result_end,
                             .route = {.frames = summary->route_frames,
                                       .coast = summary->route_coast,
                                       .stage = summary->route_stage,
                                       .score = summary->route_score,
                                       .carried = summary->route_carried},
                             .shortest = summary->result_shortest,
                             .narrowed = summary->result_narrowed,
                             .depth = summary->result_depth,
                             .widest = summary->result_widest,
                             .log = summary->result_log};
    result->route.inputs =
        summary->has_route ? memory_new(summary->route_frames, sizeof(Input), error) : NULL;
    history_start(history, beam->problem->input_count);
    history->links = memory_new(summary->links, sizeof(Link), error);
    history->trimmed = summary->trimmed_links;
    return history->links && (result->route.inputs || !summary->has_route) &&
           checkpoint_read(reader, result->route.inputs, summary->route_frames * sizeof(Input), error) &&
           checkpoint_read(reader, history->links, summary->links * sizeof(Link), error) &&
           history_divide(history, beam->cluster, summary->links, error) &&
           checkpoint_read(reader, states->base, states->size, error) &&
           checkpoint_read(reader, beam->children.rows, states->size / 8, error);
}

// Every rank squeezes every state, to learn the frontier's bytes, and keeps those that it owns.
static bool read_states(Beam *beam, CheckpointReader *reader, Error *error) {
    Frontier *frontier = &beam->frontier;
    States *states = &frontier->states;
    uint8_t *spread = beam->next.plain; // free until the next level
    RecordCursor cursor = {0};
    states_shape(states, states->base, beam->children.rows);
    for (uint64_t i = 0; i < frontier->total && budget_used(beam) <= beam->budget; i++) {
        const size_t count = frontier->count;
        if (!arena_grow(&frontier->nodes, (count + 1) * sizeof(Node), error) ||
            !states_grow(states, count + 1, error) ||
            !checkpoint_read(reader, &frontier_nodes(frontier)[count], sizeof(Node), error) ||
            !checkpoint_read(reader, spread, states->stride, error)) {
            return false;
        }
        const size_t size =
            states_encode(states, spread, KERNEL_TILE, NULL, states_place(states, &cursor, count));
        frontier->bytes += size;
        if (cluster_owner(beam->cluster, frontier_nodes(frontier)[count].key) == beam->cluster->rank) {
            cursor_advance(&cursor, size);
            frontier->count++;
        }
    }
    return budget_used(beam) <= beam->budget ||
           FAIL(error, "%s: the checkpoint holds more states than fit; resume with a larger --memory",
                beam->options->checkpoint);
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
    Summary summary;
    if (!checkpoint_read(reader, &summary, sizeof summary, error) ||
        !checkpoint_expect(reader, summary.state_size == beam->pool->state_size, error) ||
        !read_shared(beam, reader, &summary, error)) {
        return false;
    }
    beam->result->resumed = true;
    return read_states(beam, reader, error) && read_keys(beam, reader, error) && beam_admit(beam, error);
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
