// A failure travels up as one sentence for the user. Functions that can fail return false or NULL and
// fill the caller's Error.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    char text[1024];
} Error;

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

// Puts a place, such as "route.fm2:12", and a colon in front of the message.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

// Both are false, for `return FAIL(...)`. They are macros so that static analysis sees that.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
#define FAIL_IN(error, ...) (error_prefix(error, __VA_ARGS__), false)
