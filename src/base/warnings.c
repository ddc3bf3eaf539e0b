#include "base/warnings.h"

#include <stdarg.h>
#include <stdio.h>

void warnings_add(Buffer *warnings, const char *place, const char *format, ...) {
    Error sentence;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence.text, sizeof sentence.text, format, arguments);
    va_end(arguments);
    buffer_format(warnings, "%s: %s\n", place, sentence.text);
}
