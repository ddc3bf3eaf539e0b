// What a command is, and how it reads its arguments. Help, the man page and completion come from the same
// rows.
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

typedef enum { STATUS_DONE = 0, STATUS_NO = 1, STATUS_BAD_INPUT = 2 } Status;

// Tables of options and of commands end with a zeroed row.
typedef struct {
    const char *name;
    const char *value; // what help calls its value, such as "FILE"; NULL for a flag
    const char *help;
    char letter;
} Option;

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

typedef struct {
    char *const *words; // what is left after the command's name and the options
    size_t word_count;
    GivenOption *given;
    size_t given_count;
    bool json;
} Call;

enum { OPTION_TABLES = 6, ANY_NUMBER = 0xFFFF };

typedef struct {
    const char *name;  // one word or two, as in "patch apply"
    const char *words; // for help, as in "ROM [MOVIE]"
    size_t fewest_words;
    size_t most_words;
    const char *summary;
    const char *example; // a whole command line
    const Option *options[OPTION_TABLES];
    // The message in `error`, if there is one, is printed when the status is not STATUS_DONE.
    Status (*run)(const Call *call, Error *error);
} Command;

// NULL past the last one.
const char *call_word(const Call *call, size_t index);

// The last value given; NULL if the option is absent.
const char *call_text(const Call *call, const char *name);
// For an option that repeats: its values in order, then NULL.
const char *call_nth(const Call *call, const char *name, size_t index);
bool call_flag(const Call *call, const char *name);
bool call_require(const Call *call, const char *name, const char **value, Error *error);
// The first option of the table that the call gives, for refusing those that would do nothing; NULL if none.
const Option *call_first_given(const Call *call, const Option *table);
// Refuses an option that would do nothing without the other.
bool call_check_needs(const Call *call, const char *name, const char *needed, Error *error);

// These leave the value alone if the option is absent.
bool call_integer(const Call *call, const char *name, int64_t low, int64_t high, int64_t *value,
                  Error *error);
bool call_size(const Call *call, const char *name, uint64_t *bytes, Error *error);
bool call_seconds(const Call *call, const char *name, double *seconds, Error *error);
bool call_choice(const Call *call, const char *name, const char *const *choices, size_t count, size_t *chosen,
                 Error *error);

// Prints the object on one line and releases it. Returns `status`, unless the object could not be made.
Status print_json(json_t *object, Status status, Error *error);

// One line on standard error.
void print_warning(const char *format, ...) PRINTF_LIKE(1, 2);
