// A target is fuzz_NAME.c, and its seeds and findings are the files in samples/NAME/. A sample that is not
// text is kept as hex digits, in a file whose name ends in .hex.
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

// Returns 0. A fault is a crash, a leak or a failed assert.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
