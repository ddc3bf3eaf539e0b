// The tests that a candidate address must pass in one scan.
#pragma once

#include "expr/expr.h"
#include "workbench/live/chunk.h"

typedef struct {
    ExprType type;
    bool has_pattern;
    BytePattern pattern;
    Expr *filter;          // of `new` and `old`; may be NULL
    uint64_t low;          // the first address and...
    uint64_t high;         // ...the last
    uint32_t alignment;    // a power of two, up to MARK_BITS
    uint64_t aligned_from; // an address that counts as aligned
} ScanCriteria;

// It lets every address through.
ScanCriteria criteria_new(ExprType type);
void criteria_free(ScanCriteria *criteria);

bool criteria_set_pattern(ScanCriteria *criteria, const char *text, Error *error);
// A number of the criteria's type, of either sign.
bool criteria_set_value(ScanCriteria *criteria, const char *text, Error *error);
bool criteria_set_filter(ScanCriteria *criteria, const char *text, bool has_old, Error *error);
bool criteria_set_alignment(ScanCriteria *criteria, const char *text, Error *error);
// "LOW-HIGH" or "LOW..HIGH".
bool criteria_set_range(ScanCriteria *criteria, const char *text, Error *error);

// Unmarks what fails. `old` holds the chunk's bytes at the scan before; if it is NULL there was none, and
// every address starts as a candidate.
void criteria_apply(const ScanCriteria *criteria, ScanChunk *chunk, const uint8_t *old);
