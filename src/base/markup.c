#include "base/markup.h"

#include <string.h>

void markup_append_text(Buffer *markup, const char *text) {
    for (; *text != '\0'; text++) {
        const uint8_t letter = (uint8_t)*text;
        if (strchr("&<>\"'", letter)) {
            buffer_format(markup, "&#%d;", letter);
        } else {
            buffer_append_byte(markup, letter < ' ' && letter != '\n' ? ' ' : letter);
        }
    }
}
