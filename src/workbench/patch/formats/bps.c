#include "workbench/patch/formats/bps.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "workbench/patch/formats/envelope.h"
#include "workbench/patch/formats/formats.h"

enum { BATCH = 64 };

typedef struct {
    const Patch *patch;
    const uint8_t *at;
    uint64_t written;
    uint64_t source_cursor;
    uint64_t target_cursor;
    uint64_t actions;
} Reader;

// A copy starts at a distance from where the last copy of its kind ended. The low bit is the sign. A cursor
// that goes below zero wraps, and so fails the range test too.
static inline bool move_cursor(Reader *reader, uint64_t *cursor, uint64_t length, uint64_t *from) {
    uint64_t distance = 0;
    const bool read = envelope_read_number(&reader->at, reader->patch->body_end, &distance);
    *from = distance & 1 ? *cursor - (distance >> 1) : *cursor + (distance >> 1);
    *cursor = *from + length;
    return read;
}

// False if the action is cut short, or reads or writes out of range.
static inline bool read_action(Reader *reader, BpsAction *action) {
    const Patch *patch = reader->patch;
    uint64_t word = 0;
    bool sound = envelope_read_number(&reader->at, patch->body_end, &word);
    const uint64_t length = (word >> 2) + 1;
    const BpsKind kind = (BpsKind)(word & 3);
    uint64_t from = reader->written;
    if (kind == BPS_TARGET_READ) {
        from = (uint64_t)(reader->at - patch->body);
        sound = sound && length <= (uint64_t)(patch->body_end - reader->at);
        reader->at += sound ? length : 0;
    } else if (kind == BPS_TARGET_COPY) {
        sound = sound && move_cursor(reader, &reader->target_cursor, length, &from) && from < reader->written;
    } else {
        sound = sound &&
                (kind == BPS_SOURCE_READ || move_cursor(reader, &reader->source_cursor, length, &from)) &&
                from <= patch->source.size && length <= patch->source.size - from;
    }
    *action = (BpsAction){kind, (size_t)from, (size_t)length};
    reader->written += length;
    return sound && reader->written <= patch->target.size;
}

// Reads up to BATCH actions. The batch is empty at the end of a sound patch.
static bool read_batch(Reader *reader, BpsAction *batch, size_t *count, Error *error) {
    const Patch *patch = reader->patch;
    Reader local = *reader; // it stays in registers
    size_t read = 0;
    for (; read < BATCH && local.at < patch->body_end; read++, local.actions++) {
        if (!read_action(&local, &batch[read])) {
            return FAIL(error, "the patch is damaged: action %" PRIu64 " is out of range", local.actions + 1);
        }
    }
    *reader = local;
    *count = read;
    return read > 0 || local.written == patch->target.size ||
           FAIL(error,
                "the patch is damaged: it writes %" PRIu64 " of the %" PRIu64 " bytes that it declares",
                local.written, patch->target.size);
}

static bool parse(Patch *patch, Error *error) {
    uint64_t metadata = 0;
    if (!envelope_open(patch, error)) {
        return false;
    }
    if (!envelope_read_number(&patch->body, patch->body_end, &metadata) ||
        metadata > (uint64_t)(patch->body_end - patch->body)) {
        return FAIL(error, "the patch is damaged: its metadata has no end");
    }
    patch->metadata = (Span){(const char *)patch->body, (size_t)metadata};
    patch->body += metadata;
    return true;
}

static bool check(const Patch *patch, uint64_t *records, Error *error) {
    Reader reader = {.patch = patch, .at = patch->body};
    BpsAction batch[BATCH];
    bool sound = true;
    for (size_t count = 1; sound && count > 0;) {
        sound = read_batch(&reader, batch, &count, error);
    }
    *records = reader.actions;
    return sound;
}

// As a copy byte by byte would: where the two overlap, the bytes between them repeat.
static void copy_forwards(uint8_t *to, const uint8_t *from, size_t length) {
    while (length > 0) {
        const size_t chunk = MIN(length, (size_t)(to - from));
        memcpy(to, from, chunk);
        to += chunk;
        length -= chunk;
    }
}

static bool build_target(const Patch *patch, const uint8_t *source, uint8_t *target, Error *error) {
    const uint8_t *const origins[] = {[BPS_SOURCE_READ] = source,
                                      [BPS_TARGET_READ] = patch->body,
                                      [BPS_SOURCE_COPY] = source,
                                      [BPS_TARGET_COPY] = target};
    Reader reader = {.patch = patch, .at = patch->body};
    BpsAction batch[BATCH];
    for (size_t count = 1; count > 0;) {
        if (!read_batch(&reader, batch, &count, error)) {
            return false;
        }
        // Short copies from all over a large file would otherwise wait for memory one by one.
        for (const BpsAction *action = batch; action < batch + count; action++) {
            __builtin_prefetch(origins[action->kind] + action->from);
        }
        for (const BpsAction *action = batch; action < batch + count; target += action++->length) {
            if (action->kind == BPS_TARGET_COPY) {
                copy_forwards(target, origins[action->kind] + action->from, action->length);
            } else {
                memcpy(target, origins[action->kind] + action->from, action->length);
            }
        }
    }
    return true;
}

static bool apply(const Patch *patch, Buffer *file, Error *error) {
    Buffer target = {0};
    buffer_extend(&target, (size_t)patch->target.size);
    const bool built = buffer_ok(&target, error) && build_target(patch, file->data, target.data, error);
    buffer_free(file);
    *file = target;
    return built;
}

const PatchFormatOps bps_format = {"BPS1", parse, check, apply, bps_create};
