// Combines the results of several patches, each applied to the same clean file. Two patches clash where
// they change the same byte to different values, or where one cuts off what another changes or adds.
#pragma once

#include "workbench/patch/patch.h"

enum { MERGE_LIMIT = 255, MERGE_CLASHES_KEPT = 1000 };

typedef struct {
    size_t offset;
    size_t length;
    uint32_t first; // the two patches, counted from 0 in the order that they were added
    uint32_t second;
} PatchClash;

// Start with a zeroed PatchMerge and `source`.
typedef struct {
    const Buffer *source;
    Buffer merged; // at a clash, the later patch has its way
    Buffer owners; // for each byte of `merged`, 1 + the patch that changed it last, or 0
    uint32_t count;
    uint32_t cutter; // 1 + the patch that made `merged` shorter than the source, or 0
    size_t clash_count;
    PatchClash latest;
    PatchClash clashes[MERGE_CLASHES_KEPT]; // the first ones
} PatchMerge;

bool merge_add(PatchMerge *merge, const Buffer *patched, Error *error);
void merge_free(PatchMerge *merge);
