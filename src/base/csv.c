#include "base/csv.h"

#include <string.h>

#include "base/memory.h"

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

Span csv_cut(Span *rest, const char *separators) {
    size_t end = 0;
    for (bool quoted = false; end < rest->length && (quoted || !strchr(separators, rest->start[end]));
         end++) {
        quoted ^= rest->start[end] == '"';
    }
    const Span cell = span_trim((Span){rest->start, end});
    end = MIN(end + 1, rest->length);
    *rest = (Span){rest->start + end, rest->length - end};
    const bool wrapped = cell.length >= 2 && cell.start[0] == '"' && cell.start[cell.length - 1] == '"';
    return wrapped ? span_trim((Span){cell.start + 1, cell.length - 2}) : cell;
}

Span csv_whole(Span field) {
    const bool point = field.length > 2 && span_is((Span){field.start + field.length - 2, 2}, ".0");
    return (Span){field.start, field.length - (point ? 2 : 0)};
}
