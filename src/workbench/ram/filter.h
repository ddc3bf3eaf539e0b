// One step of a RAM search: "FRAME: EXPR", or "FIRST..LAST: EXPR" for a test on every frame of a stretch.
#pragma once

#include "base/buffer.h"
#include "expr/expr.h"

enum { FILTER_LIMIT = 1000 };

typedef enum {
    SLOT_NEW,
    SLOT_OLD,
    SLOT_DELTA,
    SLOT_ADDRESS,
    SLOT_CHANGES,
    SLOT_FRAME,
    FILTER_SLOTS
} FilterSlot;

typedef struct {
    size_t first;
    size_t last;
    bool stretch; // then `old` is from the frame before, and not from the filter before
    Expr *test;
} RamFilter;

// Adds the names of the slots, for a search of that type.
bool ram_filter_add_names(ExprScope *scope, ExprType type, Error *error);

// "end" is the last of the movie's frames. `previous` is NULL for the first filter. The caller frees the
// test.
bool ram_filter_parse(const char *text, const ExprScope *scope, size_t movie_frames,
                      const RamFilter *previous, RamFilter *filter, Error *error);
// Only what comes before the colon.
bool ram_filter_parse_frames(Span text, size_t movie_frames, RamFilter *filter, Error *error);
// Appends the text that gives this filter again, whatever the movie's length.
void ram_filter_format(const RamFilter *filter, Buffer *text);

// The difference as the game's arithmetic has it: for a byte, from 255 to 0 is 1.
int32_t ram_filter_delta(ExprType type, int32_t now, int32_t old);
