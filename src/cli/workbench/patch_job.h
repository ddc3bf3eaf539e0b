// What the patch commands share: a source file in, and a patched copy or a patch out.
#pragma once

#include "cli/command.h"
#include "workbench/patch/patch_file.h"

extern const Option patch_job_options[];

typedef struct {
    const Call *call;
    const char *output;
    bool writes_patch;
    PatchFormat format;
    Buffer source;
    bool lacks_nes_header;
    Buffer result; // the changed file
    PatchNotes notes;
    json_t *fields; // for --json
} PatchJob;

// A zip gives its member, unless the call has --raw.
bool patch_job_read(const Call *call, const char *path, Buffer *contents, Error *error);

// Starts `result` as the source's bytes. `source` is kept only if a patch is to be written.
bool patch_job_begin_result(PatchJob *job, Error *error);

// Reads the source, which is the first word, lets `change` fill in the result, then writes and reports it.
Status patch_job_run(const Call *call, PatchVerdict (*change)(PatchJob *job, Error *error), Error *error);

// A checksum as JSON: eight hex digits, as ROM databases write it.
json_t *patch_job_crc(uint32_t crc);
