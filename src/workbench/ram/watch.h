// The values of some expressions on every frame of a stretch of a movie.
#pragma once

#include <stdio.h>

#include "movie/movie.h"
#include "profile/symbols.h"

typedef struct {
    char *name;
    Expr *expr;
    // If it is a plain read of a fixed address:
    bool plain;
    uint32_t address;
    ExprType type;
} Watch;

// A zeroed one is empty.
typedef struct {
    Watch *items;
    size_t count;
    size_t capacity;
    size_t first_frame;
    size_t frames;
    int64_t *values; // frame by frame
} Watches;

// "EXPR" or "NAME=EXPR"; a bare address means its byte. The scope's only value is `frame`.
bool watches_add(Watches *watches, const char *text, const ExprScope *scope, Error *error);
// Watches every symbol that lies in the machine's RAM. `scope` is theirs.
bool watches_add_symbols(Watches *watches, const Symbols *symbols, const ExprScope *scope,
                         const Machine *machine, Error *error);
// For a watch list. It refuses a watch that is more than an address.
bool watches_as_symbols(const Watches *watches, Symbols *list, Error *error);
void watches_free(Watches *watches);

// `machine` has one lane and is at power-on.
bool watches_record(Watches *watches, Machine *machine, const Movie *movie, size_t first, size_t last,
                    Error *error);

// Rows count from the first frame.
static inline int64_t watches_value(const Watches *watches, size_t row, size_t column) {
    return watches->values[row * watches->count + column];
}

// Whether a row differs from the one before it. The first does.
bool watches_changed(const Watches *watches, size_t row);
void watches_extremes(const Watches *watches, size_t column, size_t first_row, size_t end_row, int64_t *low,
                      int64_t *high);

typedef struct {
    bool csv;
    bool changes_only;
    bool hex;
} WatchLayout;

void watches_write(const Watches *watches, WatchLayout layout, FILE *stream);
// An SVG picture with a strip for each watch.
void watches_plot(const Watches *watches, Buffer *svg);
