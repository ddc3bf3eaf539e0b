#include "base/csv.h"

#include <string.h>

void csv_append_text(Buffer *line, const char *text) {
    const char *quote = strpbrk(text, "\",;\r\n") ? "\"" : "";
    buffer_append_text(line, quote);
    buffer_append_text(line, strspn(text, "=+-@\t\r") > 0 ? "'" : "");
    for (; *text != '\0'; text++) {
        buffer_append_text(line, *text == '"' ? "\"" : "");
        buffer_append_byte(line, (uint8_t)*text);
    }
    buffer_append_text(line, quote);
}
