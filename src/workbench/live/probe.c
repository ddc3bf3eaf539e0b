#include "workbench/live/probe.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "base/system.h"
#include "workbench/live/scan.h"

static bool find_module(const char *name, const Process *process, ProbeMatches *matches, Error *error) {
    ProcessMap map;
    if (!process_map(process, &map, error)) {
        return false;
    }
    for (const ProcessRegion *region = map.regions; region < map.regions + map.count; region++) {
        if (region->start == region->module_base && span_is(span_of(region->name), name) &&
            matches->count < PROBE_MATCHES_LISTED) {
            matches->addresses[matches->count++] = region->start;
        }
    }
    process_map_free(&map);
    return true;
}

static bool find_hook(const Hook *hook, const Process *process, ProbeMatches *matches, Error *error) {
    matches->count = 0;
    if (hook->module) {
        return find_module(hook->module, process, matches, error);
    }
    ScanCriteria criteria = criteria_new(EXPR_U8);
    criteria.has_pattern = true;
    criteria.pattern = hook->pattern;
    ScanResult result;
    const bool scanned =
        scan_run(&(ScanRequest){process, &criteria, .most_hits = PROBE_MATCHES_LISTED}, &result, error);
    matches->count = result.count;
    for (size_t i = 0; i < result.hit_count; i++) {
        matches->addresses[i] = result.hits[i].address;
    }
    scan_result_free(&result);
    return scanned;
}

bool probe_await(const Hook *hook, const Process *process, uint64_t wanted, double seconds,
                 ProbeMatches *matches, Error *error) {
    const double end = system_seconds() + seconds;
    while (find_hook(hook, process, matches, error)) {
        if (matches->count >= wanted || !scan_pause(end)) {
            return true;
        }
    }
    return false;
}

static HookReading decode(HookType type, const uint8_t *bytes) {
    const ExprType layout = type.layout;
    assert(layout.size >= 1 && layout.size <= sizeof(uint64_t));
    const uint64_t bits = (layout.big_endian ? bytes_big : bytes_little)(bytes, layout.size);
    if (!type.is_real) {
        return (HookReading){.known = true,
                             .integer = layout.is_signed ? bytes_signed(bits, layout.size) : (int64_t)bits};
    }
    const union {
        uint64_t bits;
        float narrow;
        double wide;
    } number = {bits};
    const double real = layout.size == sizeof(float) ? number.narrow : number.wide;
    return (HookReading){isfinite(real), (int64_t)fmax(INT32_MIN, fmin(floor(real), INT32_MAX)),
                         isfinite(real) ? real : 0};
}

static bool read_at(const HookProbe *probe, uint64_t address, HookType type, HookReading *reading,
                    Error *error) {
    uint8_t bytes[sizeof(uint64_t)];
    size_t got = 0;
    if (!process_read(probe->process, address, bytes, type.layout.size, &got, error)) {
        return false;
    }
    *reading = got > 0 && got == type.layout.size ? decode(type, bytes) : (HookReading){0};
    return true;
}

static uint64_t guest_start(const HookProbe *probe) {
    return probe->address + (uint64_t)probe->hook->guest;
}

static bool read_value(const HookProbe *probe, const HookValue *value, HookReading *reading, Error *error) {
    uint64_t address = probe->address + (uint64_t)value->offset;
    for (size_t i = 0; i < value->path_length; i++) {
        if (!read_at(probe, address, probe->hook->pointer, reading, error)) {
            return false;
        }
        if (!reading->known) {
            return true;
        }
        address = (probe->hook->has_guest ? guest_start(probe) : 0) + (uint64_t)reading->integer +
                  (uint64_t)value->path[i];
    }
    return read_at(probe, address, value->type, reading, error);
}

typedef struct {
    const HookProbe *probe;
    bool known;
    bool failed;
    Error *error;
} GuestReader;

static uint8_t read_guest(void *context, uint32_t address) {
    GuestReader *reader = context;
    HookReading byte = {0};
    reader->failed |= !read_at(reader->probe, guest_start(reader->probe) + address,
                               (HookType){EXPR_U8, false}, &byte, reader->error);
    reader->known &= byte.known;
    return (uint8_t)byte.integer;
}

bool probe_evaluate(const HookProbe *probe, const HookSample *sample, const Expr *expr, HookReading *reading,
                    Error *error) {
    GuestReader reader = {probe, .known = true, .error = error};
    ExprValue values[HOOK_VALUES_LIMIT];
    for (uint32_t slot = 0; slot < expr_scope_slots(probe->hook->scope); slot++) {
        values[slot] = (ExprValue){.all = (int32_t)sample->readings[slot].integer};
        reader.known &= sample->readings[slot].known || !expr_uses_slot(expr, slot);
    }
    const int64_t value =
        expr_lane_number(expr, &(ExprContext){.read = read_guest, .reader = &reader, .values = values}, 0);
    *reading = (HookReading){.known = reader.known, .integer = reader.known ? value : 0};
    return !reader.failed;
}

bool probe_read(const HookProbe *probe, HookSample *sample, Error *error) {
    const Hook *hook = probe->hook;
    sample->valid = true;
    for (size_t i = 0; i < hook->value_count; i++) {
        const HookValue *value = &hook->values[i];
        HookReading *reading = &sample->readings[i];
        if (!(value->formula ? probe_evaluate(probe, sample, value->formula, reading, error)
                             : read_value(probe, value, reading, error))) {
            return false;
        }
        sample->valid &= reading->known;
    }
    HookReading verdict = {.integer = 1};
    if (hook->valid && !probe_evaluate(probe, sample, hook->valid, &verdict, error)) {
        return false;
    }
    sample->valid &= verdict.integer != 0;
    return true;
}

bool probe_same(const HookProbe *probe, const HookSample *a, const HookSample *b) {
    for (size_t i = 0; i < probe->hook->value_count; i++) {
        const HookReading x = a->readings[i];
        const HookReading y = b->readings[i];
        if (x.known != y.known || x.integer != y.integer || x.real != y.real) {
            return false;
        }
    }
    return true;
}
