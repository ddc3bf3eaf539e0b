// Threads share out a round of chunks; the results are then taken in order of address.
#include "workbench/live/scan.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/threads.h"

// More threads would only wait for the lock on the other process's pages.
enum { ROUND_TASKS = 48, MOST_THREADS = 4 };

typedef struct {
    SavedRecord record;
    uint64_t count;
    Buffer hits;
} ChunkTask;

typedef struct {
    ScanChunk chunk;
    uint8_t old[CHUNK_SIZE + PATTERN_LIMIT];
    SavedCodec *codec;
    uint64_t bytes_read;
    bool failed;
    Error error;
} ScanWorker;

typedef struct {
    const ScanRequest *request;
    ScanResult *result;
    size_t region;    // in a first pass, the next chunk is in this region...
    uint64_t address; // ...at or after this address
    bool ended;
    ChunkTask tasks[ROUND_TASKS];
    size_t task_count;
    atomic_size_t next_task;
    ScanWorker workers[MOST_THREADS];
} ScanPass;

// The whole pages of a region that the request covers.
static bool clip_region(const ScanRequest *request, const ProcessRegion *region, uint64_t *start,
                        uint64_t *end) {
    const ScanCriteria *criteria = request->criteria;
    *start = MAX(region->start, criteria->low - criteria->low % PROCESS_PAGE);
    *end = MIN(region->end, criteria->high - criteria->high % PROCESS_PAGE + PROCESS_PAGE);
    return *start < *end && (region->writable || !request->writable_only);
}

static bool check_size(const ScanRequest *request, const ProcessMap *map, Error *error) {
    uint64_t total = 0;
    for (size_t i = 0; i < map->count; i++) {
        uint64_t start = 0;
        uint64_t end = 0;
        total += clip_region(request, &map->regions[i], &start, &end) ? end - start : 0;
    }
    return total <= (uint64_t)SCAN_LIMIT_GIB << 30 ||
           FAIL(error,
                "process %" PRId32 " maps %" PRIu64
                " GiB, more than the limit of %d; choose a part with --range",
                request->process->id, total >> 30, SCAN_LIMIT_GIB);
}

static void next_from_map(ScanPass *pass, SavedRecord *record) {
    const ProcessMap *map = &pass->result->map;
    for (record->size = 0; pass->region < map->count; pass->region++) {
        uint64_t start = 0;
        uint64_t end = 0;
        if (clip_region(pass->request, &map->regions[pass->region], &start, &end) && pass->address < end) {
            record->address = MAX(start, pass->address);
            record->size = (uint32_t)MIN(CHUNK_SIZE, end - record->address);
            pass->address = record->address + record->size;
            return;
        }
    }
}

static bool plan_round(ScanPass *pass, Error *error) {
    SavedScan *from = pass->request->from;
    for (pass->task_count = 0; pass->task_count < ROUND_TASKS && !pass->ended;) {
        SavedRecord *record = &pass->tasks[pass->task_count].record;
        if (!from) {
            next_from_map(pass, record);
        } else if (!saved_scan_next(from, record, error)) {
            return FAIL_IN(error, "%s", from->path);
        }
        pass->ended = record->size == 0;
        pass->task_count += pass->ended ? 0 : 1;
    }
    pass->next_task = 0;
    return true;
}

static bool load_chunk(const ScanRequest *request, const SavedRecord *record, ScanWorker *own) {
    ScanChunk *chunk = &own->chunk;
    chunk->address = record->address;
    chunk->size = record->size;
    uint32_t first = 0;
    uint32_t end = chunk_words(chunk);
    if (request->from) {
        if (!saved_scan_unpack(own->codec, &record->packed, chunk, own->old, &own->error)) {
            return FAIL_IN(&own->error, "%s", request->from->path);
        }
        while (first < end && chunk->marks[first] == 0) {
            first++;
        }
        while (first < end && chunk->marks[end - 1] == 0) {
            end--;
        }
    }
    return chunk_read(chunk, request->process, first * MARK_BITS, end * MARK_BITS, &own->bytes_read,
                      &own->error);
}

static void list_hits(const ScanPass *pass, const ScanWorker *own, Buffer *hits) {
    const ExprType type = pass->request->criteria->type;
    const ScanChunk *chunk = &own->chunk;
    size_t room = pass->request->most_hits - pass->result->hit_count;
    for (uint32_t word = 0; word < chunk_words(chunk) && room > 0; word++) {
        for (uint64_t marks = chunk->marks[word]; marks != 0 && room > 0; marks &= marks - 1, room--) {
            const uint32_t offset = word * MARK_BITS + (uint32_t)__builtin_ctzll(marks);
            const ScanHit hit = {chunk->address + offset, expr_type_decode(type, chunk->bytes + offset),
                                 expr_type_decode(type, own->old + offset)};
            buffer_append(hits, &hit, sizeof hit);
        }
    }
}

static bool run_task(const ScanPass *pass, ChunkTask *task, ScanWorker *own) {
    const ScanRequest *request = pass->request;
    if (!load_chunk(request, &task->record, own)) {
        return false;
    }
    criteria_apply(request->criteria, &own->chunk, request->from ? own->old : NULL);
    task->count = chunk_count(&own->chunk);
    buffer_truncate(&task->hits, 0);
    if (task->count == 0) {
        return true;
    }
    list_hits(pass, own, &task->hits);
    return buffer_ok(&task->hits, &own->error) &&
           (!request->to || saved_scan_pack(own->codec, &own->chunk, &task->record.packed, &own->error));
}

static void work(void *context, uint32_t worker) {
    ScanPass *pass = context;
    ScanWorker *own = &pass->workers[worker];
    for (size_t i = pass->next_task++; i < pass->task_count && !own->failed; i = pass->next_task++) {
        own->failed = !run_task(pass, &pass->tasks[i], own);
    }
}

static bool collect_round(ScanPass *pass, Error *error) {
    ScanResult *result = pass->result;
    for (size_t i = 0; i < MOST_THREADS; i++) {
        if (pass->workers[i].failed) {
            *error = pass->workers[i].error;
            return false;
        }
    }
    for (const ChunkTask *task = pass->tasks; task < pass->tasks + pass->task_count; task++) {
        const size_t taken =
            MIN(task->hits.size / sizeof(ScanHit), pass->request->most_hits - result->hit_count);
        memcpy(result->hits + result->hit_count, buffer_text(&task->hits), taken * sizeof(ScanHit));
        result->hit_count += taken;
        result->count += task->count;
        if (task->count > 0 && pass->request->to) {
            saved_scan_add(pass->request->to, &task->record);
        }
    }
    return true;
}

static bool run_rounds(ScanPass *pass, Error *error) {
    const uint32_t count = MIN(system_cores(), MOST_THREADS);
    for (uint32_t i = 0; i < count; i++) {
        pass->workers[i].codec = saved_scan_codec_new(error);
        if (!pass->workers[i].codec) {
            return false;
        }
    }
    Threads *threads = threads_start(count, error);
    if (!threads) {
        return false;
    }
    bool going = true;
    while (going && !pass->ended) {
        going = plan_round(pass, error);
        if (going) {
            threads_run(threads, work, pass);
            going = collect_round(pass, error);
        }
    }
    threads_stop(threads);
    return going;
}

bool scan_run(const ScanRequest *request, ScanResult *result, Error *error) {
    *result = (ScanResult){.hits = memory_new(request->most_hits, sizeof *result->hits, error)};
    if (!result->hits || !process_map(request->process, &result->map, error) ||
        (!request->from && !check_size(request, &result->map, error))) {
        return false;
    }
    ScanPass *pass = memory_new(1, sizeof *pass, error);
    if (!pass) {
        return false;
    }
    pass->request = request;
    pass->result = result;
    const bool done = run_rounds(pass, error);
    for (size_t i = 0; i < ROUND_TASKS; i++) {
        buffer_free(&pass->tasks[i].record.packed);
        buffer_free(&pass->tasks[i].hits);
    }
    for (size_t i = 0; i < MOST_THREADS; i++) {
        result->bytes_read += pass->workers[i].bytes_read;
        saved_scan_codec_free(pass->workers[i].codec);
    }
    free(pass);
    return done;
}

void scan_result_free(ScanResult *result) {
    free(result->hits);
    process_map_free(&result->map);
    *result = (ScanResult){0};
}

bool scan_pause(double end) {
    const double left = end - system_seconds();
    interrupt_sleep(MIN(left, 0.1));
    return left > 0 && !interrupt_seen();
}

bool scan_await(const ScanRequest *request, double seconds, ScanResult *result, Error *error) {
    const double end = system_seconds() + seconds;
    bool scanned = scan_run(request, result, error);
    while (scanned && result->count == 0 && scan_pause(end)) {
        scan_result_free(result);
        scanned = scan_run(request, result, error);
    }
    return scanned;
}

static int compare_with_region(const void *key, const void *item) {
    const uint64_t address = *(const uint64_t *)key;
    const ProcessRegion *region = item;
    return (address >= region->end) - (address < region->start);
}

ScanPlace scan_place(const ProcessMap *map, uint64_t address) {
    ScanPlace place = {""};
    const ProcessRegion *region =
        bsearch(&address, map->regions, map->count, sizeof *region, compare_with_region);
    if (region && region->name[0] == '[') {
        snprintf(place.text, sizeof place.text, "%s", region->name);
    } else if (region && region->name[0] != '\0') {
        snprintf(place.text, sizeof place.text, "%s+0x%" PRIX64, region->name, address - region->module_base);
    }
    return place;
}
