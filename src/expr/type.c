#include "expr/type.h"

static const char *const names[] = {"u8",   "s8",   "u16",   "s16",   "u24",   "s24",   "u32",   "s32",
                                    "u8be", "s8be", "u16be", "s16be", "u24be", "s24be", "u32be", "s32be"};

bool expr_type_parse(Span name, ExprType *type, Error *error) {
    name = span_trim(name);
    Span stem = name;
    if (name.length > 2 && span_is((Span){name.start + name.length - 2, 2}, "le")) {
        stem.length -= 2;
    }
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

const char *expr_type_name(ExprType type) {
    return names[(type.big_endian && type.size > 1 ? 8 : 0) + (type.size - 1) * 2 + type.is_signed];
}
