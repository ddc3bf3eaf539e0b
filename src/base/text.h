// Text as people save and type it: a BOM, any line ending, `$1F` or `0x1f`, `512M`, `10m`.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// A stretch of someone else's bytes, with no NUL. Print it with "%.*s" and SPAN_ARGS.
typedef struct {
    const char *start;
    size_t length;
} Span;

#define SPAN_ARGS(span) (int)(span).length, (span).start

Span span_of(const char *text);
Span span_trim(Span span);
// Both ignore letter case.
bool span_is(Span span, const char *word);
bool span_is_any(Span span, const char *const *words, size_t count);
// Returns what comes before the first `separator`, and leaves what comes after it in `rest`.
Span span_cut(Span *rest, char separator);

typedef struct {
    Span rest;
    size_t number; // of the line last returned, from 1
} Lines;

// Skips a UTF-8 BOM, and refuses UTF-16 by name.
bool lines_open(Lines *lines, const void *bytes, size_t size, Error *error);
// Lines end at LF, CRLF, CR or the end of the text.
bool lines_next(Lines *lines, Span *line);

// These take the whole span, give or take blanks around it, and quote it on failure.
bool text_integer(Span text, int64_t low, int64_t high, int64_t *value, Error *error);
bool text_size(Span text, uint64_t *bytes, Error *error);
bool text_seconds(Span text, double *seconds, Error *error);

// The name within a slip or two of `word`, for "did you mean"; NULL if there is none.
const char *text_nearest(Span word, const char *const *names, size_t count);
