#include "base/encoding.h"

#include <ctype.h>
#include <string.h>

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool hex_decode(Span hex, uint8_t *bytes) {
    for (size_t i = 0; i < hex.length; i++) {
        const int digit = tolower((unsigned char)hex.start[i]);
        if (hex.length % 2 || !isxdigit(digit)) {
            return false;
        }
        const int value = isdigit(digit) ? digit - '0' : digit - 'a' + 10;
        bytes[i / 2] = (uint8_t)(i % 2 ? bytes[i / 2] | value : value << 4);
    }
    return true;
}

void base64_encode(const uint8_t *bytes, size_t size, Buffer *text) {
    uint8_t *out = buffer_extend(text, (size + 2) / 3 * 4);
    for (size_t at = 0; out && at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++) {
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        }
        for (size_t i = 0; i < 4; i++) {
            *out++ = (uint8_t)(at + i <= size ? base64_digits[group >> (18 - 6 * i) & 63] : '=');
        }
    }
}

bool base64_decode(Span text, Buffer *bytes) {
    while (text.length > 0 && text.start[text.length - 1] == '=') {
        text.length--;
    }
    uint32_t held = 0;
    uint32_t bits = 0;
    for (size_t i = 0; i < text.length; i++) {
        const char *digit = text.start[i] ? strchr(base64_digits, text.start[i]) : NULL;
        if (!digit) {
            return false;
        }
        held = (held & 0xFF) << 6 | (uint32_t)(digit - base64_digits);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            buffer_append_byte(bytes, (uint8_t)(held >> bits));
        }
    }
    return text.length % 4 != 1;
}
