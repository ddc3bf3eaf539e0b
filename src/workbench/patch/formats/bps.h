// BPS builds the target from front to back, out of four kinds of action.
#pragma once

#include "workbench/patch/patch.h"

typedef enum {
    BPS_SOURCE_READ, // the source's bytes at the same offset
    BPS_TARGET_READ, // bytes stored in the patch
    BPS_SOURCE_COPY, // from anywhere in the source
    BPS_TARGET_COPY, // from what has been written so far, which may run into its own output
} BpsKind;

typedef struct {
    BpsKind kind;
    size_t from; // in the source, the target, or for BPS_TARGET_READ the patch's body
    size_t length;
} BpsAction;

PatchVerdict bps_create(const Buffer *source, const Buffer *target, Buffer *patch, Error *error);
