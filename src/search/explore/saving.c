#include "search/explore/saving.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "search/explore/rollout.h"
#include "search/rebuild.h"

// The file holds a header, the cells and then the finish, if there is one. Each cell's holds follow it. In
// version 1 so does its state, which its size includes.
enum { VERSION = 2, STORED_CELL_BYTES = 48 };

typedef struct {
    ExploreRecord record;
    uint64_t cells;
    uint64_t finishes;
} Header;

static const CheckpointField header_fields[] = {
    CHECKPOINT_FIELD(Header, record.round, 8),    CHECKPOINT_FIELD(Header, record.grew_at, 8),
    CHECKPOINT_FIELD(Header, cells, 8),           CHECKPOINT_FIELD(Header, finishes, 8),
    CHECKPOINT_FIELD(Header, record.speeds, 528), CHECKPOINT_END};

// These follow the header, from version 2.
static const CheckpointField later_fields[] = {CHECKPOINT_FIELD(ExploreRecord, places, 8), CHECKPOINT_END};

static const CheckpointField cell_fields[] = {CHECKPOINT_FIELD(Cell, name, 8),
                                              CHECKPOINT_FIELD(Cell, doomed, 1),
                                              CHECKPOINT_GAP(7),
                                              CHECKPOINT_FIELD(Cell, size, 4),
                                              CHECKPOINT_FIELD(Cell, frames, 4),
                                              CHECKPOINT_FIELD(Cell, score, 4),
                                              CHECKPOINT_FIELD(Cell, x, 4),
                                              CHECKPOINT_FIELD(Cell, y, 4),
                                              CHECKPOINT_FIELD(Cell, visits, 4),
                                              CHECKPOINT_FIELD(Cell, stage, 4),
                                              CHECKPOINT_FIELD(Cell, hold_count, 4),
                                              CHECKPOINT_END};

_Static_assert(sizeof(HeldInput) == 4, "a change to what is stored needs a new version");

CheckpointName explore_checkpoint(const SearchProblem *problem, const SearchOptions *options) {
    return (CheckpointName){options->checkpoint, "cells", VERSION, problem->fingerprint};
}

bool explore_save(const CheckpointName *name, const ExploreRecord *record, const CellArchive *archive,
                  const Cell *finish, Error *error) {
    CheckpointWriter *writer = checkpoint_begin(name, error);
    if (!writer) {
        return false;
    }
    checkpoint_write_fields(writer, header_fields, &(Header){*record, archive->count, finish != NULL});
    checkpoint_write_fields(writer, later_fields, record);
    for (size_t i = 0; i < archive->count + (finish != NULL); i++) {
        const Cell *cell = i < archive->count ? archive->cells[i] : finish;
        Cell head = *cell;
        head.size = (uint32_t)(STORED_CELL_BYTES + cell->hold_count * sizeof(HeldInput));
        checkpoint_write_fields(writer, cell_fields, &head);
        checkpoint_write(writer, cell_holds(cell), cell->hold_count * sizeof(HeldInput));
    }
    return checkpoint_commit(writer, error);
}

typedef struct {
    Cell *cell;   // without a state until it has arrived
    size_t place; // in the file
    bool arrived;
    bool at_goal;
} StoredCell;

typedef struct {
    StoredCell *cells;
    Rebuild rebuild;
    uint32_t shifts[2];
    Buffer last_state; // of the last cell, in version 1
} Loader;

static bool read_cell(Loader *loader, CheckpointReader *reader, size_t place, Error *error) {
    Cell head = {0};
    if (!checkpoint_read_fields(reader, cell_fields, &head, error) ||
        !checkpoint_expect(reader, head.size >= STORED_CELL_BYTES + head.hold_count * sizeof(HeldInput),
                           error)) {
        return false;
    }
    const size_t holds_size = head.hold_count * sizeof(HeldInput);
    Cell *cell = memory_new(1, sizeof head + holds_size, error);
    loader->cells[place] = (StoredCell){.cell = cell, .place = place};
    buffer_truncate(&loader->last_state, 0);
    buffer_extend(&loader->last_state, head.size - STORED_CELL_BYTES - holds_size);
    if (!cell || !buffer_ok(&loader->last_state, error) ||
        !checkpoint_read(reader, cell_holds(cell), holds_size, error)) {
        return false;
    }
    *cell = head;
    cell->doomed = head.doomed && !checkpoint_is_version_1(reader); // which has another field there
    uint64_t frames = 0;
    for (uint32_t i = 0; i < head.hold_count; i++) {
        frames += cell_holds(cell)[i].frames;
    }
    loader->rebuild.longest = MAX(loader->rebuild.longest, head.frames);
    return checkpoint_expect(reader, frames == head.frames && (place > 0 || frames == 0), error) &&
           checkpoint_read(reader, loader->last_state.data, loader->last_state.size, error);
}

static uint32_t find_codes(void *context, size_t index, uint16_t *codes) {
    const Cell *cell = ((const Loader *)context)->cells[index].cell;
    for (const HeldInput *hold = cell_holds(cell); hold < cell_holds(cell) + cell->hold_count; hold++) {
        for (uint32_t frame = 0; frame < hold->frames; frame++) {
            *codes++ = hold->code;
        }
    }
    return cell->frames;
}

// Version 1 holds a state as three counts, the rows in which it differs from the start, and their bytes.
static bool recognise(const Loader *loader, Worker *worker, const CheckpointReader *reader, Error *error) {
    const Cell *cell = loader->cells[loader->rebuild.count - 1].cell;
    const Machine *machine = worker->machine;
    const MemoryArea ram = machine->area_count > 0 ? machine->areas[0] : (MemoryArea){0};
    const uint32_t *words = (const uint32_t *)loader->last_state.data;
    const size_t size = loader->last_state.size;
    uint8_t *bytes = memory_new(ram.size, 1, error);
    Route route = {0};
    bool same = bytes && checkpoint_expect(reader, size >= 12 && (size - 12) / 5 >= words[2], error) &&
                rebuild_route(&loader->rebuild, loader->rebuild.count - 1, &route, error);
    if (same && words) {
        const uint8_t *start = loader->rebuild.problem->start + ram.row;
        memcpy(bytes, start, ram.size);
        for (uint32_t i = 0; i < words[2] && words[3 + i] < ram.size; i++) {
            bytes[words[3 + i]] = ((const uint8_t *)(words + 3 + words[2]))[i];
        }
        Evaluation evaluation;
        rebuild_one(loader->rebuild.problem, worker, &route, &evaluation);
        const StoredState stored = {bytes, start, ram.size, cell->stage, cell->score, cell->x, cell->y};
        same = checkpoint_expect_problem(reader, rebuild_recognises(worker, &evaluation, &stored), error);
    }
    free(route.inputs);
    free(bytes);
    return same;
}

static void shorten(Cell *cell, uint32_t frames) {
    while (cell->frames > frames) {
        HeldInput *last = &cell_holds(cell)[cell->hold_count - 1];
        cell->frames--;
        cell->hold_count -= --last->frames == 0;
    }
}

static bool arrive(void *context, Worker *worker, size_t first, const Evaluation *evaluation) {
    const Loader *loader = context;
    uint64_t keys[LANES_LIMIT];
    worker_hash(worker, evaluation, keys);
    FOR_EACH_LANE(lane, evaluation->active) {
        StoredCell *stored = &loader->cells[first + lane];
        Cell *way = stored->cell;
        shorten(way, evaluation->depth);
        Cell *cell = rollout_cell(worker, evaluation, lane, way, &worker->error);
        if (!cell) {
            return false;
        }
        // The size of a place changes during a search, so a cell that has not moved keeps its name.
        const bool moved = cell->x != way->x || cell->y != way->y || cell->stage != way->stage;
        if (cell->frames > 0 && !loader->rebuild.problem->evaluator.has_position) {
            cell->name = keys[lane];
        } else if (cell->frames > 0 && moved) {
            cell->name = place_hash(loader->shifts, cell->x, cell->y, (uint32_t)evaluation->zone[lane],
                                    evaluation->stage[lane]);
        }
        cell->visits = way->visits;
        cell->doomed = way->doomed;
        *stored = (StoredCell){cell, stored->place, true, evaluation->goal >> lane & 1};
        free(way);
    }
    return true;
}

static int compare_ways(const void *first, const void *second) {
    const Cell *a = ((const StoredCell *)first)->cell;
    const Cell *b = ((const StoredCell *)second)->cell;
    const int order =
        memcmp(cell_holds(a), cell_holds(b), MIN(a->hold_count, b->hold_count) * sizeof(HeldInput));
    return order != 0 ? order : (a->hold_count > b->hold_count) - (a->hold_count < b->hold_count);
}

static int compare_places(const void *first, const void *second) {
    const size_t a = ((const StoredCell *)first)->place;
    const size_t b = ((const StoredCell *)second)->place;
    return (a > b) - (a < b);
}

static bool rebuild_cells(Loader *loader, const CheckpointReader *reader, WorkerPool *pool,
                          CellArchive *archive, Cell **finish, Error *error) {
    const size_t count = loader->rebuild.count;
    qsort(loader->cells, count, sizeof *loader->cells, compare_ways);
    bool rebuilt = rebuild_states(pool, &loader->rebuild, error);
    qsort(loader->cells, count, sizeof *loader->cells, compare_places);
    for (StoredCell *stored = loader->cells; rebuilt && stored < loader->cells + count; stored++) {
        Cell *cell = stored->cell;
        if (stored->at_goal && (!*finish || cell->frames < (*finish)->frames)) {
            stored->cell = *finish;
            *finish = cell;
        } else if (stored->arrived && !stored->at_goal) {
            stored->cell = NULL;
            rebuilt = cells_offer(archive, cell, error);
        }
        const bool as_stored = stored->arrived && (!stored->at_goal || stored->place + 1 == count);
        rebuilt = rebuilt && (as_stored || rebuild_excuses(reader, pool->workers->machine, error));
    }
    return rebuilt;
}

bool explore_load(const CheckpointName *name, const SearchProblem *problem, WorkerPool *pool,
                  ExploreRecord *record, CellArchive *archive, Cell **finish, Error *error) {
    Header header = {0};
    CheckpointReader *reader = checkpoint_open(name, error);
    bool read = reader && checkpoint_read_fields(reader, header_fields, &header, error) &&
                (checkpoint_is_version_1(reader) ||
                 checkpoint_read_fields(reader, later_fields, &header.record, error)) &&
                checkpoint_expect(reader, header.cells > 0 && header.finishes <= 1, error);
    const size_t count = header.cells + header.finishes;
    Loader loader = {.cells = read ? memory_new(count, sizeof(StoredCell), error) : NULL,
                     .rebuild = {.problem = problem,
                                 .count = count,
                                 .base = problem->start,
                                 .context = &loader,
                                 .codes = find_codes,
                                 .arrive = arrive},
                     .shifts = {cell_shift(&header.record.speeds, 0), cell_shift(&header.record.speeds, 1)}};
    *record = header.record;
    read = loader.cells != NULL;
    for (size_t i = 0; read && i < count; i++) {
        read = read_cell(&loader, reader, i, error);
    }
    read = read && (!checkpoint_is_version_1(reader) || recognise(&loader, pool->workers, reader, error)) &&
           rebuild_cells(&loader, reader, pool, archive, finish, error);
    for (size_t i = 0; loader.cells && i < count; i++) {
        free(loader.cells[i].cell);
    }
    free(loader.cells);
    buffer_free(&loader.last_state);
    checkpoint_close(reader);
    return read;
}
