// What each patch format provides to patch.c.
#pragma once

#include "workbench/patch/patch.h"

typedef struct {
    const char *magic;
    // Starts with a body of all that follows the magic, and narrows it to the records.
    bool (*parse)(Patch *patch, Error *error);
    bool (*check)(const Patch *patch, uint64_t *records, Error *error);
    // Checks the records as it goes. The caller has checked the file against the patch, and the size of the
    // result against the limits.
    bool (*apply)(const Patch *patch, Buffer *file, Error *error);
    // `patch` already holds the magic.
    PatchVerdict (*create)(const Buffer *source, const Buffer *target, Buffer *patch, Error *error);
} PatchFormatOps;

// How many of the records' first and last bytes the file already holds, if the patch counts `header` bytes
// in front of the file.
size_t ips_unchanged_ends(const Patch *patch, const Buffer *file, size_t header);

extern const PatchFormatOps ips_format;
extern const PatchFormatOps ips32_format;
extern const PatchFormatOps bps_format;
extern const PatchFormatOps ups_format;
