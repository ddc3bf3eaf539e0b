// Writing into a one-lane batch so that `touched` marks just the bytes that change.
#pragma once

#include "base/batch.h"

void rows_update(Batch *batch, uint32_t row, const void *bytes, size_t size);
