// Dumps of one game often differ only in a header. This fits a file to the dump that a patch was made for.
#pragma once

#include "workbench/patch/patch.h"

// What to undo after patching. A zeroed one undoes nothing.
typedef struct {
    Buffer removed; // the file's own header, which the patch does not count
    size_t added;   // bytes that stand in for a header that the patch counts, and the file lacks
} HeaderChange;

bool header_remove(HeaderChange *change, Buffer *file, size_t size, Error *error);
// For BPS and UPS: changes the header only where the checksum then proves the file to be `wanted`. Both of
// these say in `note` what they did, if anything.
bool header_fit_checksum(HeaderChange *change, Buffer *file, PatchFingerprint wanted, Buffer *note,
                         Error *error);
// For IPS, which has no checksum. Patches for the NES count the header, unless their records show otherwise.
bool header_fit_ips(HeaderChange *change, Buffer *file, const Patch *patch, Buffer *note, Error *error);
// Frees the change.
bool header_restore(HeaderChange *change, Buffer *file, Error *error);

// Whether this is an NES ROM with no header. Only its name can tell that it is for the NES.
bool header_is_missing(const char *name, const Buffer *file);
// Before a patch is made from such a ROM: changes `source` so that an IPS gets a record for the first byte,
// which shows header_fit_ips that it counts no header.
void header_mark_missing(PatchFormat format, Buffer *source, const Buffer *target);
// Gives the file this NES header, in place of any that it has.
bool header_set_nes(Buffer *file, const char *hex, Error *error);

// Gives both checksums and a cause: `known_cause`, or if that is NULL, any that can be found.
void header_explain_mismatch(const Buffer *file, PatchFingerprint found, PatchFingerprint wanted,
                             const char *known_cause, Error *error);
