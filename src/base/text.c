#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

enum { LONGEST_WORD = 80 };

Span span_of(const char *text) {
    return (Span){text, strlen(text)};
}

Span span_trim(Span span) {
    while (span.length > 0 && isspace((unsigned char)span.start[0])) {
        span.start++;
        span.length--;
    }
    while (span.length > 0 && isspace((unsigned char)span.start[span.length - 1])) {
        span.length--;
    }
    return span;
}

bool span_is(Span span, const char *word) {
    return strlen(word) == span.length && strncasecmp(span.start, word, span.length) == 0;
}

bool span_is_any(Span span, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (span_is(span, words[i])) {
            return true;
        }
    }
    return false;
}

Span span_cut(Span *rest, char separator) {
    const char *found = memchr(rest->start, separator, rest->length);
    const Span head = {rest->start, found ? (size_t)(found - rest->start) : rest->length};
    const size_t used = head.length + (found ? 1 : 0);
    *rest = (Span){rest->start + used, rest->length - used};
    return head;
}

bool lines_open(Lines *lines, const void *bytes, size_t size, Error *error) {
    const size_t bom = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    *lines = (Lines){.rest = {size > 0 ? (const char *)bytes + bom : "", size - bom}};
    if (size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)) {
        return FAIL(error, "the text is UTF-16; save it as UTF-8");
    }
    return true;
}

bool lines_next(Lines *lines, Span *line) {
    const Span rest = lines->rest;
    if (rest.length == 0) {
        return false;
    }
    size_t end = 0;
    while (end < rest.length && rest.start[end] != '\n' && rest.start[end] != '\r') {
        end++;
    }
    *line = (Span){rest.start, end};
    const bool crlf = end + 1 < rest.length && rest.start[end] == '\r' && rest.start[end + 1] == '\n';
    const size_t used = MIN(rest.length, end + (crlf ? 2 : 1));
    lines->rest = (Span){rest.start + used, rest.length - used};
    lines->number++;
    return true;
}

// Gives the C library its NUL. False if the word was too long to copy whole.
static bool copy_word(Span text, char word[LONGEST_WORD]) {
    text = span_trim(text);
    snprintf(word, LONGEST_WORD, "%.*s", (int)MIN(text.length, LONGEST_WORD), text.start);
    return strlen(word) == text.length;
}

bool text_integer(Span text, int64_t low, int64_t high, int64_t *value, Error *error) {
    char word[LONGEST_WORD];
    const bool whole = copy_word(text, word);
    const bool negative = word[0] == '-';
    const char *digits = word + (negative || word[0] == '+' ? 1 : 0);
    const bool hex = digits[0] == '$' || strncasecmp(digits, "0x", 2) == 0;
    digits += digits[0] == '$' ? 1 : 0;
    char *end = NULL;
    errno = 0;
    const uint64_t magnitude = strtoull(digits, &end, hex ? 16 : 10);
    if (!whole || !isxdigit((unsigned char)digits[0]) || *end != '\0') {
        return FAIL(error, "'%s' is not a whole number; write it as 31, 0x1F or $1F", word);
    }
    const int64_t number = (int64_t)(negative ? 0 - magnitude : magnitude);
    if (errno != 0 || magnitude > INT64_MAX || number < low || number > high) {
        return FAIL(error, "%s is out of range; give %" PRId64 " to %" PRId64, word, low, high);
    }
    *value = number;
    return true;
}

typedef struct {
    const char *name;
    double worth;
} Unit;

// A number of 0 or more and one of the units; NAN if it is anything else.
static double quantity(const char *word, const Unit *units, size_t count) {
    char *end = NULL;
    const bool dollar = word[0] == '$';
    const double number = dollar ? (double)strtoull(word + 1, &end, 16) : strtod(word, &end);
    for (size_t i = 0; i < count && end > word + dollar && number >= 0 && number < 1e15; i++) {
        if (span_is(span_trim(span_of(end)), units[i].name)) {
            return number * units[i].worth;
        }
    }
    return NAN;
}

bool text_size(Span text, uint64_t *bytes, Error *error) {
    static const Unit units[] = {{"", 1},         {"B", 1},       {"K", 0x1p10},   {"KB", 0x1p10},
                                 {"KiB", 0x1p10}, {"M", 0x1p20},  {"MB", 0x1p20},  {"MiB", 0x1p20},
                                 {"G", 0x1p30},   {"GB", 0x1p30}, {"GiB", 0x1p30}, {"T", 0x1p40},
                                 {"TB", 0x1p40},  {"TiB", 0x1p40}};
    char word[LONGEST_WORD];
    const double size = copy_word(text, word) ? quantity(word, units, COUNT_OF(units)) : NAN;
    if (!(size < 0x1p62)) {
        return FAIL(error, "'%s' is not a size; write it as 4096, 512M or 2G", word);
    }
    *bytes = (uint64_t)size;
    return true;
}

bool text_seconds(Span text, double *seconds, Error *error) {
    static const Unit units[] = {{"", 1},     {"ms", 1e-3}, {"s", 1},    {"m", 60},
                                 {"min", 60}, {"h", 3600},  {"d", 86400}};
    char word[LONGEST_WORD];
    const double time = copy_word(text, word) ? quantity(word, units, COUNT_OF(units)) : NAN;
    if (isnan(time)) {
        return FAIL(error, "'%s' is not a time; write it as 0.5s, 10m or 2h", word);
    }
    *seconds = time;
    return true;
}

static size_t edit_distance(Span word, const char *name) {
    size_t costs[LONGEST_WORD + 1];
    for (size_t i = 0; i <= word.length; i++) {
        costs[i] = i;
    }
    for (; *name != '\0'; name++) {
        size_t diagonal = costs[0]++;
        for (size_t i = 1; i <= word.length; i++) {
            const bool same = tolower((unsigned char)word.start[i - 1]) == tolower((unsigned char)*name);
            const size_t replace = diagonal + (same ? 0 : 1);
            const size_t insert = MIN(costs[i], costs[i - 1]) + 1;
            diagonal = costs[i];
            costs[i] = MIN(replace, insert);
        }
    }
    return costs[word.length];
}

const char *text_nearest(Span word, const char *const *names, size_t count) {
    const char *nearest = NULL;
    size_t least = word.length > 3 ? 3 : 2;
    for (size_t i = 0; i < count && word.length <= LONGEST_WORD; i++) {
        const size_t distance = names[i] ? edit_distance(word, names[i]) : least;
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    return nearest;
}
