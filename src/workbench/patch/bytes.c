#include "workbench/patch/bytes.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"

size_t bytes_next_change(const Buffer *a, const Buffer *b, size_t offset, size_t end) {
    const size_t common = MIN(end, MIN(a->size, b->size));
    if (offset < common) {
        offset += bytes_agreeing(a->data + offset, b->data + offset, common - offset);
    }
    while (offset < end && bytes_at(a, offset) == bytes_at(b, offset)) {
        offset++;
    }
    return MIN(offset, end);
}

bool bytes_resize(Buffer *file, size_t size, Error *error) {
    buffer_truncate(file, size);
    const size_t added = size - file->size;
    uint8_t *room = buffer_extend(file, added);
    if (room) {
        memset(room, 0, added);
    }
    return buffer_ok(file, error);
}

void bytes_write_hex(Buffer *text, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        buffer_format(text, "%s%02X", i > 0 ? " " : "", bytes[i]);
    }
}

bool bytes_read_hex(const char *text, Buffer *bytes, Buffer *known, Error *error) {
    for (const char *at = text; *(at += strspn(at, " ,\t\r\n")) != '\0'; at += 2) {
        at += at[0] == '$' ? 1 : at[0] == '0' && tolower((unsigned char)at[1]) == 'x' ? 2 : 0;
        const bool any = known && at[0] == '?' && at[1] == '?';
        if (!any && !(isxdigit((unsigned char)at[0]) && isxdigit((unsigned char)at[1]))) {
            return FAIL(error, "cannot read '%.8s' as bytes; write two hex digits for each, as in '0F 84%s'",
                        at, known ? " ??" : "");
        }
        const char digits[] = {at[0], at[1], '\0'};
        buffer_append_byte(bytes, (uint8_t)strtoul(digits, NULL, 16));
        if (known) {
            buffer_append_byte(known, !any);
        }
    }
    return buffer_ok(bytes, error) && (!known || buffer_ok(known, error));
}
