#include "workbench/live/pattern.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// Reading the other process costs more than this search, so the width that every processor has is enough.
typedef uint8_t Bytes __attribute__((vector_size(16)));
typedef uint64_t Halves __attribute__((vector_size(16)));
enum { PARTS = PATTERN_STRIDE / sizeof(Bytes) };

// Memory is mostly $00 and $FF, so those bytes tell least.
static bool is_rare_byte(uint8_t value, uint8_t mask) {
    return mask == 0xFF && value != 0x00 && value != 0xFF;
}

static void add_byte(BytePattern *pattern, uint8_t value, uint8_t mask) {
    if (mask != 0) {
        const uint32_t place = is_rare_byte(value, mask) ? 0 : pattern->test_count;
        memmove(pattern->tests + place + 1, pattern->tests + place,
                (pattern->test_count++ - place) * sizeof pattern->tests[0]);
        pattern->tests[place].at = pattern->length;
        pattern->tests[place].value = value;
        pattern->tests[place].mask = mask;
    }
    pattern->length++;
}

void pattern_of_bytes(BytePattern *pattern, const uint8_t *bytes, uint32_t length) {
    *pattern = (BytePattern){0};
    for (uint32_t i = 0; i < length; i++) {
        add_byte(pattern, bytes[i], 0xFF);
    }
}

static bool add_word(BytePattern *pattern, Span word, Error *error) {
    const size_t prefix = strncasecmp(word.start, "0x", 2) == 0 ? 2 : strchr("$x", word.start[0]) ? 1 : 0;
    const bool lone_wildcard = word.length == 1 && strchr("?*", word.start[0]);
    const Span digits = lone_wildcard ? span_of("??") : (Span){word.start + prefix, word.length - prefix};
    if (digits.length == 0 || digits.length % 2 != 0 ||
        strspn(digits.start, "0123456789abcdefABCDEF?*") < digits.length) {
        return FAIL(error,
                    "'%.*s' is not hex bytes; write each as two digits, with ? for any digit: 00 B0 ?? 1?",
                    SPAN_ARGS(word));
    }
    for (size_t i = 0; i < digits.length; i += 2) {
        if (pattern->length == PATTERN_LIMIT) {
            return FAIL(error, "the pattern is longer than the limit of %d bytes", PATTERN_LIMIT);
        }
        unsigned value = 0;
        unsigned mask = 0;
        for (size_t half = 0; half < 2; half++) {
            const int digit = tolower(digits.start[i + half]);
            value = value << 4 | (unsigned)(isdigit(digit)   ? digit - '0'
                                            : isalpha(digit) ? digit - 'a' + 10
                                                             : 0);
            mask = mask << 4 | (isxdigit(digit) ? 0xF : 0);
        }
        add_byte(pattern, (uint8_t)value, (uint8_t)mask);
    }
    return true;
}

bool pattern_parse(BytePattern *pattern, const char *text, Error *error) {
    static const char separators[] = " \t\r\n,:-\\";
    *pattern = (BytePattern){0};
    for (text += strspn(text, separators); *text != '\0'; text += strspn(text, separators)) {
        const Span word = {text, strcspn(text, separators)};
        if (!add_word(pattern, word, error)) {
            return false;
        }
        text += word.length;
    }
    return pattern->test_count > 0 ||
           FAIL(error, "the pattern needs at least one digit that is not a wildcard");
}

// Eight bytes of $00 or $FF to eight bits.
static uint64_t gather_bits(uint64_t bytes) {
    return ((bytes & 0x8040201008040201U) * 0x0101010101010101U) >> 56;
}

static inline void apply_test(const uint8_t *bytes, uint8_t value, uint8_t mask, Bytes alive[PARTS]) {
#pragma GCC unroll 4
    for (size_t part = 0; part < PARTS; part++) {
        Bytes seen;
        memcpy(&seen, bytes + part * sizeof seen, sizeof seen);
        alive[part] &= (Bytes)((seen & mask) == value);
    }
}

static inline bool any_alive(const Bytes alive[PARTS]) {
    const Halves all = (Halves)(alive[0] | alive[1] | alive[2] | alive[3]);
    return (all[0] | all[1]) != 0;
}

void pattern_mark(const BytePattern *pattern, const uint8_t *bytes, size_t words, uint64_t *marks) {
    // Two tests without a branch between them rule out nearly every stride, even of random bytes.
    const __auto_type first = pattern->tests[0];
    const __auto_type second = pattern->tests[pattern->test_count > 1 ? 1 : 0];
    for (size_t word = 0; word < words; word++, bytes += PATTERN_STRIDE) {
        const Bytes all = ~(Bytes){0};
        Bytes alive[PARTS] = {all, all, all, all};
        apply_test(bytes + first.at, first.value, first.mask, alive);
        apply_test(bytes + second.at, second.value, second.mask, alive);
        for (uint32_t i = 2; any_alive(alive) && i < pattern->test_count; i++) {
            apply_test(bytes + pattern->tests[i].at, pattern->tests[i].value, pattern->tests[i].mask, alive);
        }
        uint64_t found = 0;
        if (any_alive(alive)) {
#pragma GCC unroll 4
            for (size_t part = 0; part < PARTS; part++) {
                const Halves halves = (Halves)alive[part];
                found |= (gather_bits(halves[0]) | gather_bits(halves[1]) << 8) << (part * sizeof(Bytes));
            }
        }
        marks[word] = found;
    }
}
