#include "search/explore/cells.h"

#include <stdlib.h>

#include "base/memory.h"

enum { BYTES_BESIDE_A_CELL = 64 }; // its pointer, its share of the index, and the allocator's own

uint32_t cell_shift(const Speeds *speeds, uint32_t axis) {
    enum { CELL_SCALE = 2 }; // a cell is 2^this places of a beam across
    return MIN(speeds_place_shift(speeds, axis) + CELL_SCALE, 31);
}

bool cell_beats(const Cell *a, const Cell *b) {
    if (a->stage != b->stage) {
        return a->stage > b->stage;
    }
    return a->score != b->score ? a->score > b->score : a->frames < b->frames;
}

bool cell_route(const Cell *cell, const SearchProblem *problem, Route *route, Error *error) {
    *route = (Route){.inputs = memory_new(cell->frames, sizeof(Input), error),
                     .stage = cell->stage,
                     .score = cell->score,
                     .carried = cell->carried};
    for (uint32_t i = 0; route->inputs && i < cell->hold_count; i++) {
        for (uint32_t frame = 0; frame < cell_holds(cell)[i].frames; frame++) {
            route->inputs[route->frames++] = problem->inputs[cell_holds(cell)[i].code];
        }
    }
    return route->inputs != NULL;
}

void cells_free(CellArchive *archive) {
    for (size_t i = 0; i < archive->count; i++) {
        free(archive->cells[i]);
    }
    free(archive->cells);
    free(archive->index);
    *archive = (CellArchive){0};
}

static uint32_t *slot_of(const CellArchive *archive, uint64_t name) {
    size_t at = name % archive->index_size;
    while (archive->index[at] != 0 && archive->cells[archive->index[at] - 1]->name != name) {
        at = (at + 1) % archive->index_size;
    }
    return &archive->index[at];
}

Cell *cells_find(const CellArchive *archive, uint64_t name) {
    const uint32_t number = archive->index ? *slot_of(archive, name) : 0;
    return number > 0 ? archive->cells[number - 1] : NULL;
}

static bool make_room(CellArchive *archive, Error *error) {
    if (!memory_reserve(&archive->cells, &archive->capacity, archive->count + 1, sizeof(Cell *), error)) {
        return false;
    }
    if (archive->index_size < 2 * archive->capacity) {
        free(archive->index);
        archive->index_size = 2 * archive->capacity;
        archive->index = memory_new(archive->index_size, sizeof *archive->index, error);
        for (size_t i = 0; archive->index && i < archive->count; i++) {
            *slot_of(archive, archive->cells[i]->name) = (uint32_t)i + 1;
        }
    }
    return archive->index != NULL;
}

bool cells_offer(CellArchive *archive, Cell *cell, Error *error) {
    if (!make_room(archive, error)) {
        free(cell);
        return false;
    }
    uint32_t *slot = slot_of(archive, cell->name);
    if (*slot == 0) {
        archive->cells[archive->count++] = cell;
        archive->bytes += cell->size + BYTES_BESIDE_A_CELL;
        *slot = (uint32_t)archive->count;
        return true;
    }
    Cell *held = archive->cells[*slot - 1];
    if (!cell_replaces(cell, held)) {
        free(cell);
        return true;
    }
    // A shorter way here opens no new ways on, so the cell keeps half of its visits. A higher score may.
    cell->visits = cell->score > held->score ? 0 : held->doomed ? held->visits : held->visits / 2;
    archive->bytes = archive->bytes - held->size + cell->size;
    archive->cells[*slot - 1] = cell;
    free(held);
    return true;
}
