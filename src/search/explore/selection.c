#include "search/explore/selection.h"

#include <stdlib.h>

#include "base/memory.h"

typedef enum {
    BY_PLACE,    // the least tried places, whatever has been done on the way
    BY_PROGRESS, // the least tried kinds of progress
    BY_SCORE,    // the highest
    BY_HINT,     // likewise
    CLASSINGS,
} Classing;

enum { FULL_WEIGHT = 1 << 30, SCORE_BITS = 32 };

typedef struct {
    uint64_t key;
    uint64_t visits;
    uint64_t weight; // of its cells together
    uint32_t cells;
    double factor; // from a cell's weight to its odds
} CellClass;

typedef struct {
    const CellArchive *archive;
    const ExploreRound *round;
    CellClass *classes;
    size_t class_count;
    uint32_t *index; // by key: 1 + the class
    size_t index_size;
    uint32_t *class_of; // by cell
    uint64_t *odds;     // for each cell, the sum up to it
} Selector;

static uint64_t weight_of(const Selector *selector, const Cell *cell) {
    const uint64_t tries = (uint64_t)MIN(cell->visits * (cell->doomed ? 4 : 1), 1 << 14) + 1;
    return cell->frames < selector->round->frame_limit ? FULL_WEIGHT / (tries * tries) : 0;
}

static uint64_t key_of(const Selector *selector, const Cell *cell, Classing classing) {
    const CellNotes notes = {.word = cell->carried};
    const uint64_t stage = (uint64_t)cell->stage << SCORE_BITS;
    switch (classing) {
    case BY_PLACE:
        return cell_place(selector->round, cell);
    case BY_PROGRESS:
        return stage | notes.progress;
    default:
        return stage | ((uint32_t)(classing == BY_SCORE ? cell->score : notes.hint) ^ 0x80000000U);
    }
}

static void sort_into_classes(Selector *selector, Classing classing) {
    memset(selector->index, 0, selector->index_size * sizeof *selector->index);
    selector->class_count = 0;
    for (size_t i = 0; i < selector->archive->count; i++) {
        const Cell *cell = selector->archive->cells[i];
        const uint64_t key = key_of(selector, cell, classing);
        size_t at = (random_mix(key) >> 32) * selector->index_size >> 32;
        while (selector->index[at] != 0 && selector->classes[selector->index[at] - 1].key != key) {
            at = at + 1 < selector->index_size ? at + 1 : 0;
        }
        if (selector->index[at] == 0) {
            selector->classes[selector->class_count++] = (CellClass){.key = key};
            selector->index[at] = (uint32_t)selector->class_count;
        }
        selector->class_of[i] = selector->index[at] - 1;
        CellClass *class = &selector->classes[selector->class_of[i]];
        class->visits += cell->visits;
        class->weight += selector->odds[i] = weight_of(selector, cell);
        class->cells++;
    }
}

static int compare_keys(const void *one, const void *other) {
    const uint64_t a = (*(const CellClass *const *)one)->key;
    const uint64_t b = (*(const CellClass *const *)other)->key;
    return (a < b) - (a > b);
}

// A high class that has been tried through and through gives way to those below it.
static bool favour_highest(const Selector *selector, Error *error) {
    CellClass **ranked = memory_new(selector->class_count, sizeof(CellClass *), error);
    if (!ranked) {
        return false;
    }
    for (size_t i = 0; i < selector->class_count; i++) {
        ranked[i] = &selector->classes[i];
    }
    qsort(ranked, selector->class_count, sizeof(CellClass *), compare_keys);
    for (size_t i = 0; i < selector->class_count; i++) {
        const double rank = (double)(i + 1);
        ranked[i]->factor = 1024 / (rank * rank * rank) / ranked[i]->cells;
    }
    free(ranked);
    return true;
}

static void favour_least_tried(const Selector *selector) {
    for (CellClass *class = selector->classes; class < selector->classes + selector->class_count; class ++) {
        const double tries = (double)(class->visits + 1);
        class->factor = 0x1p40 / (tries * tries) / (double)MAX(class->weight, 1);
    }
}

static const Cell *draw(const Selector *selector, Random *random) {
    const uint64_t drawn = random_next(random) % MAX(selector->odds[selector->archive->count - 1], 1);
    size_t low = 0;
    for (size_t high = selector->archive->count - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (selector->odds[middle] <= drawn) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return selector->archive->cells[low];
}

static bool weigh(Selector *selector, Classing classing, Error *error) {
    if (classing < BY_SCORE) {
        favour_least_tried(selector);
    } else if (!favour_highest(selector, error)) {
        return false;
    }
    for (size_t i = 0; i < selector->archive->count; i++) {
        const double odds = (double)selector->odds[i] * selector->classes[selector->class_of[i]].factor;
        selector->odds[i] = (i > 0 ? selector->odds[i - 1] : 0) + (uint64_t)odds + (selector->odds[i] > 0);
    }
    return true;
}

bool cells_select(const CellArchive *archive, const ExploreRound *round, Random *random, uint64_t *places,
                  const Cell **chosen, uint32_t count, Error *error) {
    Selector selector = {.archive = archive,
                         .round = round,
                         .classes = memory_new(archive->count, sizeof(CellClass), error),
                         .index = memory_new(2 * archive->count, sizeof(uint32_t), error),
                         .index_size = 2 * archive->count,
                         .class_of = memory_new(archive->count, sizeof(uint32_t), error),
                         .odds = memory_new(archive->count, sizeof(uint64_t), error)};
    bool selected = selector.classes && selector.index && selector.class_of && selector.odds;
    if (selected) {
        // A way that puts all cells in one class says nothing.
        sort_into_classes(&selector, BY_PLACE);
        const bool spreads = selector.class_count > *places;
        *places = selector.class_count;
        Classing classing =
            spreads && random_below(random, 4) > 0 ? BY_PLACE : (Classing)random_below(random, CLASSINGS);
        for (; classing != BY_PLACE; classing--) {
            sort_into_classes(&selector, classing);
            if (selector.class_count > 1) {
                break;
            }
        }
        if (classing == BY_PLACE && selector.class_count != *places) {
            sort_into_classes(&selector, BY_PLACE);
        }
        selected = weigh(&selector, classing, error);
    }
    for (uint32_t i = 0; selected && i < count; i++) {
        chosen[i] = draw(&selector, random);
    }
    free(selector.classes);
    free(selector.index);
    free(selector.class_of);
    free(selector.odds);
    return selected;
}
