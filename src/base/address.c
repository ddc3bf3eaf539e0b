#include "base/address.h"

#include <ctype.h>
#include <inttypes.h>

enum { SHORTEST_PADDED = 4 };

bool address_parse(Span text, int64_t highest, int64_t *value, Error *error) {
    text = span_trim(text);
    if (!text_integer(text, 0, highest, value, error)) {
        return false;
    }
    const bool padded =
        text.length >= SHORTEST_PADDED && text.start[0] == '0' && isdigit((unsigned char)text.start[1]);
    return !padded || *value < 10 ||
           FAIL(error, "'%.*s' could be hexadecimal; write $%.*s if it is, or else %" PRId64, SPAN_ARGS(text),
                SPAN_ARGS(text), *value);
}
