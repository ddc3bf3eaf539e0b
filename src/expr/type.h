// How a number lies in memory: u8, s8, u16, s16, u24, s24, u32, s32, and the same with "be" for big-endian.
#pragma once

#include "base/text.h"

typedef struct {
    uint8_t size; // 1 to 4 bytes, or up to 9 of one digit each
    bool is_signed;
    bool big_endian;
    uint8_t digits; // decimal digits in a byte, from its low half up; 0 for a binary number
} ExprType;

#define EXPR_U8 ((ExprType){.size = 1})
#define EXPR_U32 ((ExprType){.size = 4})

// Ignores letter case, and takes "le" too.
bool expr_type_parse(Span name, ExprType *type, Error *error);
// Also takes the decimal types bcd1 to bcd4 and digits1 to digits9, which only expr_type_read can read.
bool expr_type_parse_any(Span name, ExprType *type, Error *error);
const char *expr_type_name(ExprType type);

// expr_type_decode for any type. A digit above 9 counts as 0, since games blank their leading zeros.
int32_t expr_type_read(ExprType type, const uint8_t *bytes);

// As a lane holds it: the bits of a u32 of 2^31 or more look negative.
static inline int32_t expr_type_decode(ExprType type, const uint8_t *bytes) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < type.size; i++) {
        value = value << 8 | bytes[type.big_endian ? i : type.size - 1 - i];
    }
    const uint32_t sign = type.is_signed && type.size > 0 ? 1U << (8 * type.size - 1) : 0;
    return (int32_t)((value ^ sign) - sign);
}

// As people expect to read it: a u32 is never negative.
static inline int64_t expr_type_widen(ExprType type, int32_t value) {
    return type.is_signed ? (int64_t)value : (int64_t)(uint32_t)value;
}
