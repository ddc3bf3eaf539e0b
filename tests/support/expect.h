// Short ways to say what a command line should give.
#pragma once

#include "support/vectors.h"

// The line must exit with `status`, and print `part` on either stream.
#define assert_says(status, part, ...) check_says(shell(__VA_ARGS__), status, part, __FILE__, __LINE__)
void check_says(Outcome outcome, int status, const char *part, const char *file, int line);

// The same, but `part` must be on standard error.
#define assert_stderr(status, part, line) check_stderr(shell("%s", line), status, part, __FILE__, __LINE__)
void check_stderr(Outcome outcome, int status, const char *part, const char *file, int line);

// A field that must be a string.
const char *json_text_field(const json_t *object, const char *name);

// A JSON value as a table of vectors writes it: truth as 0 or 1, lists with commas, and "-" for an empty one.
const char *json_as_cell(const json_t *value);
// Compares each of the `columns`, which end with NULL, with the field of the same name.
void assert_columns(const json_t *object, const json_t *row, const char *const *columns);
#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})
