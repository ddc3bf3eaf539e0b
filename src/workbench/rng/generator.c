#include "workbench/rng/generator.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/address.h"
#include "base/memory.h"

const char *const generator_kind_names[GENERATOR_KINDS] = {"lcg", "fibonacci", "galois", "xorshift",
                                                           "linear"};

Generator generator_lcg(uint64_t multiplier, uint64_t increment, Wide modulus) {
    const uint32_t bits = bits_needed((uint64_t)(modulus - 1));
    return (Generator){.kind = GENERATOR_LCG,
                       .bits = bits,
                       .size = modulus,
                       .step = {.constant = increment, .columns = {multiplier}},
                       .output_bits = bits};
}

Generator generator_linear(uint32_t bits, const RngJump *step) {
    return (Generator){
        .kind = GENERATOR_LINEAR, .bits = bits, .size = (Wide)1 << bits, .step = *step, .output_bits = bits};
}

Generator generator_shift_register(GeneratorKind kind, uint32_t bits, uint64_t taps, bool left,
                                   bool inverted) {
    const uint64_t top = (uint64_t)1 << (bits - 1);
    const uint64_t watched = kind == GENERATOR_FIBONACCI ? taps : left ? top : 1;
    const uint64_t flipped = kind == GENERATOR_GALOIS ? taps : left ? 1 : top;
    RngJump step = {.constant = inverted ? flipped : 0};
    for (uint32_t i = 0; i < bits; i++) {
        const uint64_t bit = (uint64_t)1 << i;
        step.columns[i] = ((left ? bit << 1 : bit >> 1) & bits_mask(bits)) ^ (bit & watched ? flipped : 0);
    }
    Generator generator = generator_linear(bits, &step);
    generator.kind = kind;
    generator.taps = taps;
    generator.left = left;
    generator.inverted = inverted;
    return generator;
}

Generator generator_xorshift(uint32_t bits, const int32_t *shifts, size_t count) {
    RngJump step = {0};
    for (uint32_t i = 0; i < bits; i++) {
        uint64_t column = (uint64_t)1 << i;
        for (size_t n = 0; n < count; n++) {
            column ^= (shifts[n] > 0 ? column << shifts[n] : column >> -shifts[n]) & bits_mask(bits);
        }
        step.columns[i] = column;
    }
    Generator generator = generator_linear(bits, &step);
    generator.kind = GENERATOR_XORSHIFT;
    return generator;
}

RngJump generator_join(const Generator *generator, const RngJump *first, const RngJump *second) {
    RngJump joined = {.constant = generator_apply(generator, second, first->constant)};
    if (generator->kind == GENERATOR_LCG) {
        joined.columns[0] = residue_affine(first->columns[0], second->columns[0], 0, generator->size);
        return joined;
    }
    for (uint32_t i = 0; i < generator->bits; i++) {
        joined.columns[i] = generator_apply(generator, second, first->columns[i]) ^ second->constant;
    }
    return joined;
}

RngJump generator_repeat(const Generator *generator, const RngJump *jump, Wide count) {
    RngJump result = {0};
    for (uint32_t i = 0; i < generator->bits; i++) {
        result.columns[i] = (uint64_t)1 << i;
    }
    for (RngJump square = *jump; count != 0; count >>= 1) {
        result = count & 1 ? generator_join(generator, &result, &square) : result;
        square = generator_join(generator, &square, &square);
    }
    return result;
}

static bool reverse_bits(const Generator *generator, const RngJump *jump, RngJump *reversed, Error *error) {
    Basis basis = {0};
    for (uint32_t i = 0; i < generator->bits; i++) {
        uint64_t tag = (uint64_t)1 << i;
        if (!basis_add(&basis, jump->columns[i], &tag)) {
            return FAIL(error, "this generator cannot be reversed: states %s and %s lead to the same state",
                        generator_state_text(generator, 0).text, generator_state_text(generator, tag).text);
        }
    }
    for (uint32_t i = 0; i < generator->bits; i++) {
        basis_reduce(&basis, (uint64_t)1 << i, &reversed->columns[i]);
    }
    basis_reduce(&basis, jump->constant, &reversed->constant);
    return true;
}

bool generator_reverse(const Generator *generator, RngJump *reversed, Error *error) {
    const RngJump *jump = &generator->step;
    *reversed = (RngJump){0};
    if (generator->kind != GENERATOR_LCG) {
        return reverse_bits(generator, jump, reversed, error);
    }
    if (!residue_inverse(jump->columns[0], generator->size, &reversed->columns[0])) {
        return FAIL(error,
                    "this generator cannot be reversed: its multiplier and modulus share the factor %s, so "
                    "several states lead to the same state",
                    wide_text(wide_gcd(generator->size, jump->columns[0])).text);
    }
    const uint64_t negated = residue_minus(0, jump->constant, generator->size);
    reversed->constant = residue_affine(negated, reversed->columns[0], 0, generator->size);
    return true;
}

bool generator_jump(const Generator *generator, uint64_t *state, __int128 count, Error *error) {
    RngJump step = generator->step;
    if (count < 0 && !generator_reverse(generator, &step, error)) {
        return false;
    }
    const RngJump jump = generator_repeat(generator, &step, (Wide)(count < 0 ? -count : count));
    *state = generator_apply(generator, &jump, *state);
    return true;
}

static bool skip_prefix(Span *text, const char *prefix) {
    const size_t length = strlen(prefix);
    if (text->length < length || strncasecmp(text->start, prefix, length) != 0) {
        return false;
    }
    *text = (Span){text->start + length, text->length - length};
    return true;
}

// text_integer stops at 63 bits, which is less than a state or a period can have.
bool generator_parse_count(Span text, __int128 *count, Error *error) {
    Span digits = span_trim(text);
    const bool negative = !skip_prefix(&digits, "+") && skip_prefix(&digits, "-");
    const int base = skip_prefix(&digits, "$") || skip_prefix(&digits, "0x") ? 16 : 10;
    __int128 value = 0;
    size_t at = 0;
    for (; at < digits.length && (base == 16 ? isxdigit : isdigit)((unsigned char)digits.start[at]); at++) {
        const int digit = tolower((unsigned char)digits.start[at]);
        value = value * base + (isdigit(digit) ? digit - '0' : digit - 'a' + 10);
        if (value > (__int128)1 << WORD_BITS) {
            return FAIL(error, "%.*s is out of range: it is beyond 2^64", SPAN_ARGS(text));
        }
    }
    if (at == 0 || at < digits.length) {
        return FAIL(error, "'%.*s' is not a whole number; write it as 31, 0x1F or $1F", SPAN_ARGS(text));
    }
    *count = negative ? -value : value;
    // Emulators show a state as they do an address: in hex, padded with zeros.
    return base == 16 || digits.start[0] != '0' || address_parse(digits, INT64_MAX, &(int64_t){0}, error);
}

bool generator_parse_state(const Generator *generator, Span text, uint64_t *state, Error *error) {
    __int128 value = 0;
    if (!generator_parse_count(text, &value, error)) {
        return false;
    }
    *state = (uint64_t)value;
    return (value >= 0 && (Wide)value < generator->size) ||
           FAIL(error, "the state %.*s is out of range; this %u-bit generator has states 0 to %s",
                SPAN_ARGS(text), generator->bits,
                generator_state_text(generator, (uint64_t)(generator->size - 1)).text);
}

NumberText generator_state_text(const Generator *generator, uint64_t state) {
    NumberText result;
    snprintf(result.text, sizeof result.text, "0x%0*" PRIX64, (int)MIN(16, (generator->bits + 3) / 4), state);
    return result;
}

NumberText wide_text(Wide value) {
    const uint64_t split = 10000000000000000000U;
    NumberText result;
    if (value < split) {
        snprintf(result.text, sizeof result.text, "%" PRIu64, (uint64_t)value);
    } else {
        snprintf(result.text, sizeof result.text, "%" PRIu64 "%019" PRIu64, (uint64_t)(value / split),
                 (uint64_t)(value % split));
    }
    return result;
}
