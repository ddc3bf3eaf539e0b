// Ranges as people type them.
#pragma once

#include "base/text.h"

// Splits "LOW..HIGH" and returns true. Any other text is both ends.
static inline bool span_split_range(Span text, Span *low, Span *high) {
    *low = *high = text;
    for (size_t at = 0; at + 1 < text.length; at++) {
        if (text.start[at] == '.' && text.start[at + 1] == '.') {
            low->length = at;
            *high = (Span){text.start + at + 2, text.length - at - 2};
            return true;
        }
    }
    return false;
}
