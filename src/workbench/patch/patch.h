// Patch files in memory: IPS, IPS32, BPS and UPS. Parsing allocates nothing, and checks the patch's own
// checksum and its sizes. A record is checked when it is applied, so that millions are read only once.
#pragma once

#include "base/buffer.h"
#include "base/text.h"

enum { PATCH_FILE_LIMIT = 1 << 30, PATCH_GROWTH_LIMIT = 256 << 20 };

typedef enum { PATCH_IPS, PATCH_IPS32, PATCH_BPS, PATCH_UPS, PATCH_FORMAT_COUNT } PatchFormat;

extern const char *const patch_format_names[PATCH_FORMAT_COUNT];

// Both kinds of failure fill the Error.
typedef enum {
    PATCH_DONE,
    PATCH_REFUSED, // the inputs are sound, but do not go together
    PATCH_BAD_INPUT,
} PatchVerdict;

#define REFUSE(error, ...) (error_set(error, __VA_ARGS__), PATCH_REFUSED)

static inline PatchVerdict patch_verdict(bool sound) {
    return sound ? PATCH_DONE : PATCH_BAD_INPUT;
}

typedef struct {
    uint64_t size;
    uint32_t crc;
} PatchFingerprint;

// It points into the bytes that it was parsed from.
typedef struct {
    PatchFormat format;
    const uint8_t *body; // the records
    const uint8_t *body_end;
    Span metadata;
    // BPS and UPS
    PatchFingerprint source;
    PatchFingerprint target;
    // IPS and IPS32
    uint64_t records;
    uint64_t start; // the lowest offset of any record
    uint64_t reach; // the end of the furthest record
    bool cuts;
    uint32_t cut_size;
    size_t ignored; // bytes after the end mark that mean nothing
} Patch;

static inline bool patch_has_checksums(const Patch *patch) {
    return patch->format == PATCH_BPS || patch->format == PATCH_UPS;
}

PatchFingerprint patch_fingerprint(const uint8_t *bytes, size_t size);
// Whether the extension of `path` names a format.
bool patch_format_of_path(const char *path, PatchFormat *format);

bool patch_parse(Patch *patch, const uint8_t *bytes, size_t size, Error *error);
// Checks and counts the records, with no file to apply them to.
bool patch_check(const Patch *patch, uint64_t *records, Error *error);
// Turns `file` into the patched file. A refusal leaves it as it was; after bad input it is only fit to free.
PatchVerdict patch_apply(const Patch *patch, Buffer *file, Error *error);
// The same, backwards. Only UPS holds the old bytes.
PatchVerdict patch_undo(const Patch *patch, Buffer *file, Error *error);
// Fills `patch`, which must be empty. Refuses a change that the format cannot express.
PatchVerdict patch_create(PatchFormat format, const Buffer *source, const Buffer *target, Buffer *patch,
                          Error *error);
