#include "expr/type.h"

static const char *const names[] = {"u8",   "s8",   "u16",   "s16",   "u24",   "s24",   "u32",   "s32",
                                    "u8be", "s8be", "u16be", "s16be", "u24be", "s24be", "u32be", "s32be"};

#define ORDERS(name)                                                                                         \
    { name, name "be" }
static const char *const decimal_names[2][9][2] = {
    {ORDERS("digits1"), ORDERS("digits2"), ORDERS("digits3"), ORDERS("digits4"), ORDERS("digits5"),
     ORDERS("digits6"), ORDERS("digits7"), ORDERS("digits8"), ORDERS("digits9")},
    {ORDERS("bcd1"), ORDERS("bcd2"), ORDERS("bcd3"), ORDERS("bcd4")}};

static Span without_le(Span name) {
    const bool has = name.length > 2 && span_is((Span){name.start + name.length - 2, 2}, "le");
    return (Span){name.start, name.length - (has ? 2 : 0)};
}

bool expr_type_parse(Span name, ExprType *type, Error *error) {
    name = span_trim(name);
    const Span stem = without_le(name);
    for (size_t i = 0; i < (stem.length == name.length ? COUNT_OF(names) : COUNT_OF(names) / 2); i++) {
        if (span_is(stem, names[i])) {
            *type = (ExprType){.size = (uint8_t)(i % 8 / 2 + 1), .is_signed = i % 2, .big_endian = i >= 10};
            return true;
        }
    }
    return FAIL(error,
                "'%.*s' is not a type; give u8, s8, u16, s16, u24, s24, u32 or s32, and add 'be' for "
                "big-endian",
                SPAN_ARGS(name));
}

bool expr_type_parse_any(Span name, ExprType *type, Error *error) {
    name = span_trim(name);
    for (uint8_t digits = 1; digits <= 2; digits++) {
        for (uint8_t size = 1; size * digits <= 9; size++) {
            const char *const *orders = decimal_names[digits - 1][size - 1];
            if (span_is(without_le(name), orders[0]) || span_is(name, orders[1])) {
                *type = (ExprType){.size = size, .big_endian = span_is(name, orders[1]), .digits = digits};
                return true;
            }
        }
    }
    return expr_type_parse(name, type, error) ||
           FAIL(error, "%s. Decimal types are bcd1 to bcd4, and digits1 to digits9", error->text);
}

int32_t expr_type_read(ExprType type, const uint8_t *bytes) {
    if (type.digits == 0) {
        return expr_type_decode(type, bytes);
    }
    int32_t value = 0;
    for (uint32_t i = 0; i < type.size; i++) {
        for (uint32_t half = type.digits; half-- > 0;) {
            const int32_t digit = bytes[type.big_endian ? i : type.size - 1 - i] >> 4 * half & 0xF;
            value = value * 10 + (digit > 9 ? 0 : digit);
        }
    }
    return value;
}

const char *expr_type_name(ExprType type) {
    if (type.digits > 0) {
        return decimal_names[type.digits - 1][type.size - 1][type.big_endian];
    }
    return names[(type.big_endian && type.size > 1 ? 8 : 0) + (type.size - 1) * 2 + type.is_signed];
}
