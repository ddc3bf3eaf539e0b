// The tests that a candidate address must pass in one scan.
#pragma once

#include "expr/expr.h"
#include "workbench/live/chunk.h"

typedef struct {
    ExprType type;
    bool has_pattern;
    Pattern pattern;
    Expr *filter;       // of `new` and `old`; may be NULL
    uint64_t low;       // the first address and...
    uint64_t high;      // ...the last
    uint32_t alignment; // a power of two, up to MARK_BITS
} Sieve;

// It lets every address through.
Sieve sieve_new(ExprType type);
void sieve_free(Sieve *sieve);

bool sieve_set_pattern(Sieve *sieve, const char *text, Error *error);
// A number of the sieve's type, of either sign.
bool sieve_set_value(Sieve *sieve, const char *text, Error *error);
bool sieve_set_filter(Sieve *sieve, const char *text, bool has_old, Error *error);
bool sieve_set_alignment(Sieve *sieve, const char *text, Error *error);
// "LOW-HIGH" or "LOW..HIGH".
bool sieve_set_range(Sieve *sieve, const char *text, Error *error);

// Unmarks what fails. `old` holds the chunk's bytes at the scan before; if it is NULL there was none, and
// every address starts as a candidate.
void sieve_apply(const Sieve *sieve, Chunk *chunk, const uint8_t *old);
