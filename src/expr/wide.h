// Makes a u32 count as the number that it is. Lanes hold 32 signed bits, so a value that comes from a u32 is
// built as two nodes: its low word, and a high word that is run only where order or size matters. An
// expression with no u32 in it gets the builder's plain nodes.
#pragma once

#include "expr/builder.h"

// The same bits, from 0 to 2^32 - 1.
uint32_t wide_unsigned(ExprBuilder *builder, uint32_t node);
// A number as it was written. From 2^31 on it is negative, except beside a u32.
uint32_t wide_literal(ExprBuilder *builder, int64_t number);

uint32_t wide_binary(ExprBuilder *builder, ExprOperator op, uint32_t a, uint32_t b);
uint32_t wide_if(ExprBuilder *builder, uint32_t condition, uint32_t then, uint32_t otherwise);
uint32_t wide_start(ExprBuilder *builder, uint32_t inner);
uint32_t wide_loop(ExprBuilder *builder, ExprNode loop);
