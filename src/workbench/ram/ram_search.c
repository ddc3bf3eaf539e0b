// Filters are given in the order that the user thought of them, which need not be that of their frames. So
// each candidate records the first filter that it failed, and each filter runs as soon as the replay has
// passed the frames that it needs. Candidates are tested as the lanes of an expression.
#include "workbench/ram/ram_search.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "movie/replay.h"
#include "workbench/ram/image.h"

enum { IMAGE_MEMORY_LIMIT = 1 << 30, STRETCH = 32, UNSETTLED = -1 };

typedef struct {
    uint32_t place;
    uint32_t address;
    uint16_t area;
    uint16_t failed; // filter_count if it has failed none
} Candidate;

// A candidate that a filter has yet to reject.
typedef struct {
    Candidate *candidate;
    uint32_t place;
    int32_t settled; // its count of changes when it passed while standing still, as most of RAM does
} OpenCandidate;

// RAM after a frame.
typedef struct {
    uint8_t *image;
    int32_t *changes; // by place; NULL unless it is asked for
} Snapshot;

typedef struct {
    const RamQuery *query;
    const Machine *machine;
    size_t size;
    Candidate *candidates;
    size_t count;
    Snapshot *snapshots; // the last frame of each filter
    uint8_t *power_on;
    uint8_t *before; // the frame before `now`
    Snapshot now;    // kept up, with its changes, only if some filter needs every frame

    // The open candidates of one filter, so that a long stretch gets cheaper as it goes.
    OpenCandidate *open;
    size_t open_count;
    size_t open_filter;
    bool open_settles;
} Search;

static void note_read(void *reads, uint32_t address) {
    (void)address;
    *(bool *)reads = true;
}

// Whether a stretch's verdict on a value that stands still is the same on every frame.
static bool can_settle(const RamFilter *filter) {
    bool reads = false;
    return filter->stretch && !expr_uses_slot(filter->test, SLOT_FRAME) &&
           expr_visit_reads(filter->test, note_read, &reads) && !reads;
}

static void open_filter(Search *search, size_t filter) {
    if (search->open_filter != filter) {
        search->open_filter = filter;
        search->open_settles = can_settle(&search->query->filters[filter]);
        search->open_count = 0;
        for (Candidate *each = search->candidates; each < search->candidates + search->count; each++) {
            search->open[search->open_count] = (OpenCandidate){each, each->place, UNSETTLED};
            search->open_count += each->failed > filter;
        }
    }
}

// Tests up to LANES_LIMIT candidates against the open filter. False if any has failed.
static bool test_lanes(const Search *search, OpenCandidate *const *due, uint32_t count, size_t frame,
                       Snapshot now, const uint8_t *old) {
    const ExprType type = search->query->type;
    int32_t lanes[SLOT_FRAME][LANES_LIMIT];
    ExprValue values[FILTER_SLOTS] = {[SLOT_FRAME] = {.all = (int32_t)frame}};
    for (size_t slot = 0; slot < SLOT_FRAME; slot++) {
        values[slot].lanes = lanes[slot];
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        const uint32_t place = due[lane]->place;
        lanes[SLOT_NEW][lane] = expr_type_read(type, now.image + place);
        lanes[SLOT_OLD][lane] = expr_type_read(type, old + place);
        lanes[SLOT_DELTA][lane] = ram_filter_delta(type, lanes[SLOT_NEW][lane], lanes[SLOT_OLD][lane]);
        lanes[SLOT_ADDRESS][lane] = (int32_t)due[lane]->candidate->address;
        lanes[SLOT_CHANGES][lane] = now.changes ? now.changes[place] : 0;
        due[lane]->settled = lanes[SLOT_DELTA][lane] == 0 ? lanes[SLOT_CHANGES][lane] : UNSETTLED;
    }
    RamImageReader reader = {search->machine, now.image};
    ExprContext context = ram_image_context(&reader);
    context.lanes = count;
    context.values = values;
    const LaneSet passed = expr_test(search->query->filters[search->open_filter].test, &context);
    bool all = true;
    for (uint32_t lane = 0; lane < count; lane++) {
        if (!(passed >> lane & 1)) {
            due[lane]->candidate->failed = (uint16_t)MIN(due[lane]->candidate->failed, search->open_filter);
            all = false;
        }
    }
    return all;
}

static void close_failed(Search *search) {
    size_t kept = 0;
    for (size_t i = 0; i < search->open_count; i++) {
        search->open[kept] = search->open[i];
        kept += search->open[i].candidate->failed > search->open_filter;
    }
    search->open_count = kept;
}

static void apply_filter(Search *search, size_t filter, size_t frame, Snapshot now, const uint8_t *old) {
    open_filter(search, filter);
    const int32_t *changes = search->open_settles ? now.changes : NULL;
    const OpenCandidate *end = search->open + search->open_count;
    bool all_passed = true;
    for (OpenCandidate *next = search->open; next < end;) {
        OpenCandidate *due[LANES_LIMIT];
        uint32_t count = 0;
        for (; next < end && count < LANES_LIMIT; next++) {
            if (!changes || changes[next->place] != next->settled) {
                due[count++] = next;
            }
        }
        all_passed &= count == 0 || test_lanes(search, due, count, frame, now, old);
    }
    if (!all_passed) {
        close_failed(search);
    }
}

static void count_changes(const Search *search) {
    const size_t width = search->query->type.size;
    const uint8_t *now = search->now.image;
    const uint8_t *before = search->before;
    size_t counted = 0; // places below this have had their turn
    for (size_t first = 0; first < search->size; first += STRETCH) {
        const size_t end = MIN(first + STRETCH, search->size);
        const bool same = end - first == STRETCH && memcmp(now + first, before + first, STRETCH) == 0;
        for (size_t at = same ? end : first; at < end; at++) {
            if (now[at] != before[at]) {
                for (counted = MAX(counted + width, at + 1) - width; counted <= at; counted++) {
                    search->now.changes[counted]++;
                }
            }
        }
    }
}

static bool on_frame(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)result;
    (void)error;
    Search *search = context;
    const RamFilter *filters = search->query->filters;
    if (search->now.changes) {
        uint8_t *spare = search->before;
        search->before = search->now.image;
        search->now.image = spare;
        ram_image_take(machine, spare);
        count_changes(search);
    }
    for (size_t i = 0; i < search->query->filter_count; i++) {
        const Snapshot snapshot = search->snapshots[i];
        if (frame == filters[i].last) {
            ram_image_take(machine, snapshot.image);
        }
        if (frame == filters[i].last && snapshot.changes && search->now.changes) {
            memcpy(snapshot.changes, search->now.changes, search->size * sizeof *snapshot.changes);
        }
        const size_t previous = i > 0 ? i - 1 : 0;
        if (filters[i].stretch && frame >= filters[i].first && frame <= filters[i].last) {
            apply_filter(search, i, frame, search->now, search->before);
        } else if (!filters[i].stretch && frame == MAX(filters[i].last, filters[previous].last)) {
            apply_filter(search, i, filters[i].last, snapshot, search->snapshots[previous].image);
        }
    }
    return true;
}

bool ram_query_covers(const RamQuery *query, const Machine *machine, size_t area, uint32_t address) {
    bool inside = query->within.count == 0 && area < machine->area_count;
    for (size_t i = 0; i < query->within.count; i++) {
        inside |= address >= query->within.items[i].first && address <= query->within.items[i].last;
    }
    return inside && (!query->aligned || address % query->type.size == 0) &&
           address - machine->areas[area].address + query->type.size <= machine->areas[area].size;
}

static int compare_addresses(const void *left, const void *right) {
    const uint32_t a = ((const Candidate *)left)->address;
    const uint32_t b = ((const Candidate *)right)->address;
    return (a > b) - (a < b);
}

static void list_candidates(Search *search) {
    uint32_t place = 0;
    for (size_t i = 0; i < ram_area_count(search->machine); i++) {
        const MemoryArea *area = &search->machine->areas[i];
        for (uint32_t at = 0; at < area->size; at++) {
            if (ram_query_covers(search->query, search->machine, i, area->address + at)) {
                search->candidates[search->count++] = (Candidate){place + at, area->address + at, (uint16_t)i,
                                                                  (uint16_t)search->query->filter_count};
            }
        }
        place += area->size;
    }
    qsort(search->candidates, search->count, sizeof *search->candidates, compare_addresses);
}

static bool make_snapshot(Snapshot *snapshot, size_t size, bool with_changes, Error *error) {
    snapshot->image = memory_new(size, 1, error);
    snapshot->changes = with_changes ? memory_new(size, sizeof *snapshot->changes, error) : NULL;
    return snapshot->image && (snapshot->changes || !with_changes);
}

static bool begin_search(Search *search, Error *error) {
    const RamQuery *query = search->query;
    const size_t size = search->size;
    if (size * query->filter_count > IMAGE_MEMORY_LIMIT) {
        return FAIL(error, "this machine has %zu KiB of RAM, which allows at most %zu filters", size >> 10,
                    IMAGE_MEMORY_LIMIT / size);
    }
    search->candidates = memory_new(size, sizeof *search->candidates, error);
    search->open = memory_new(size, sizeof *search->open, error);
    search->snapshots = memory_new(query->filter_count, sizeof *search->snapshots, error);
    search->power_on = memory_new(size, 1, error);
    search->before = memory_new(size, 1, error);
    bool ok = search->candidates && search->open && search->snapshots && search->power_on && search->before;
    bool counting = false;
    for (size_t i = 0; ok && i < query->filter_count; i++) {
        const bool counts = expr_uses_slot(query->filters[i].test, SLOT_CHANGES);
        counting |= counts || query->filters[i].stretch;
        ok = make_snapshot(&search->snapshots[i], size, counts, error);
    }
    if (!ok || !make_snapshot(&search->now, size, counting, error)) {
        return false;
    }
    ram_image_take(search->machine, search->power_on);
    ram_image_take(search->machine, search->now.image);
    list_candidates(search);
    return search->count > 0 || FAIL(error, "there is no RAM to search there");
}

static void end_search(const Search *search) {
    for (size_t i = 0; search->snapshots && i < search->query->filter_count; i++) {
        free(search->snapshots[i].image);
        free(search->snapshots[i].changes);
    }
    free(search->candidates);
    free(search->open);
    free(search->snapshots);
    free(search->power_on);
    free(search->before);
    free(search->now.image);
    free(search->now.changes);
}

// Many boards are given RAM that their game never uses, and all of it would pass a test such as new == old.
static void drop_unused_areas(Search *search) {
    size_t place = search->machine->areas[0].size;
    for (size_t area = 1; area < search->machine->area_count; area++) {
        const size_t size = search->machine->areas[area].size;
        bool used = false;
        for (size_t i = 0; i < search->query->filter_count; i++) {
            used |= memcmp(search->snapshots[i].image + place, search->power_on + place, size) != 0;
        }
        size_t kept = 0;
        for (size_t i = 0; i < search->count; i++) {
            search->candidates[kept] = search->candidates[i];
            kept += used || search->candidates[i].area != area;
        }
        search->count = kept;
        place += size;
    }
}

static bool collect(const Search *search, RamResult *result, Error *error) {
    const size_t filters = search->query->filter_count;
    result->searched = search->count;
    result->left = memory_new(filters + 1, sizeof *result->left, error);
    if (!result->left) {
        return false;
    }
    for (size_t i = 0; i < search->count; i++) {
        result->left[search->candidates[i].failed]++;
    }
    size_t left = search->count;
    for (size_t i = 0; i < filters; i++) {
        left -= result->left[i];
        result->left[i] = left;
    }
    result->addresses = memory_new(left, sizeof *result->addresses, error);
    result->values = memory_new(left * filters, sizeof *result->values, error);
    if (!result->addresses || !result->values) {
        return false;
    }
    for (const Candidate *found = search->candidates; found < search->candidates + search->count; found++) {
        if (found->failed < filters) {
            continue;
        }
        for (size_t i = 0; i < filters; i++) {
            result->values[result->count * filters + i] =
                expr_type_read(search->query->type, search->snapshots[i].image + found->place);
        }
        result->addresses[result->count++] = found->address;
    }
    return true;
}

size_t ram_query_frames(const RamQuery *query) {
    size_t frames = 0;
    for (size_t i = 0; i < query->filter_count; i++) {
        frames = MAX(frames, query->filters[i].last + 1);
    }
    return frames;
}

void ram_query_free(RamQuery *query) {
    for (size_t i = 0; i < query->filter_count; i++) {
        expr_free(query->filters[i].test);
    }
    free(query->filters);
    free(query->within.items);
    *query = (RamQuery){0};
}

bool ram_search(Machine *machine, const Movie *movie, const RamQuery *query, RamResult *result,
                Error *error) {
    *result = (RamResult){0};
    for (size_t i = 0; i < query->filter_count; i++) {
        if (!expr_check_reads(query->filters[i].test, machine, error)) {
            return false;
        }
    }
    Search search = {
        .query = query, .machine = machine, .size = ram_image_size(machine), .open_filter = SIZE_MAX};
    bool ok = begin_search(&search, error) &&
              replay_run(machine, movie, ram_query_frames(query), on_frame, &search, error);
    if (ok && query->within.count == 0) {
        drop_unused_areas(&search);
    }
    ok = ok && collect(&search, result, error);
    end_search(&search);
    return ok;
}

void ram_result_free(RamResult *result) {
    free(result->addresses);
    free(result->values);
    free(result->slots);
    free(result->left);
    *result = (RamResult){0};
}

bool ram_result_symbols(const RamResult *result, ExprType type, const Symbols *known, Symbols *list,
                        Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < result->count; i++) {
        Buffer name = {0};
        symbols_append_name(known, result->addresses[i], &name);
        if (name.size == 0) {
            buffer_format(&name, "ram_%04X", result->addresses[i]);
        }
        ok = symbols_add(list, symbol_in_ram(result->addresses[i], type.digits > 0 ? EXPR_U8 : type),
                         span_of(buffer_text(&name)), span_of(""), error);
        buffer_free(&name);
    }
    return ok;
}

bool ram_region(const Machine *machine, const ExprScope *symbols, const char *text, AddressRange *range,
                Error *error) {
    Buffer areas = {0};
    bool named = false;
    for (const MemoryArea *area = machine->areas; area < machine->areas + ram_area_count(machine); area++) {
        buffer_format(&areas, ", '%s' ($%04X-$%04X)", area->name, area->address,
                      area->address + area->size - 1);
        if (span_is(span_of(text), area->name)) {
            *range = (AddressRange){area->address, area->address + area->size - 1};
            named = true;
        }
    }
    const bool found = named ||
                       expr_address_range(symbols, span_of(text), &range->first, &range->last, error) ||
                       FAIL(error, "%s; or name an area%s", error->text, buffer_text(&areas));
    buffer_free(&areas);
    return found;
}
