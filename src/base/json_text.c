#include "base/json_text.h"

#include "base/buffer.h"

json_t *json_text(Span text) {
    json_t *value = json_stringn(text.start, text.length);
    Buffer utf8 = {0};
    for (size_t i = 0; !value && i < text.length; i++) {
        const uint8_t byte = (uint8_t)text.start[i];
        if (byte >= 0x80) {
            buffer_append_byte(&utf8, 0xC0 | byte >> 6);
        }
        buffer_append_byte(&utf8, byte >= 0x80 ? byte & 0xBF : byte);
    }
    value = value ? value : json_stringn(buffer_text(&utf8), utf8.size);
    buffer_free(&utf8);
    return value;
}
