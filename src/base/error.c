#include "base/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, const char *format, ...) {
    Error fresh; // The arguments may quote the old message.
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    // Messages quote users' files, whose control codes a terminal would obey and not show.
    for (char *at = fresh.text; *at; at++) {
        if (iscntrl((unsigned char)*at) && !isspace((unsigned char)*at)) {
            *at = '?';
        }
    }
    *error = fresh;
}

void error_prefix(Error *error, const char *format, ...) {
    Error place;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place.text, sizeof place.text, format, arguments);
    va_end(arguments);
    error_set(error, "%s: %s", place.text, error->text);
}
