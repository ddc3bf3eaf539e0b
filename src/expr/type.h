// How a number lies in memory: u8, s8, u16, s16, u24, s24, u32, s32, and the same with "be" for big-endian.
#pragma once

#include "base/text.h"

typedef struct {
    uint8_t size; // 1 to 4 bytes
    bool is_signed;
    bool big_endian;
} ExprType;

#define EXPR_U8 ((ExprType){.size = 1})
#define EXPR_U32 ((ExprType){.size = 4})

// Ignores letter case, and takes "le" too.
bool expr_type_parse(Span name, ExprType *type, Error *error);
const char *expr_type_name(ExprType type);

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
