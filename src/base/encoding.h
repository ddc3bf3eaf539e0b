// Bytes spelt as text.
#pragma once

#include "base/buffer.h"
#include "base/text.h"

// Fills hex.length / 2 bytes. False unless the text is an even number of hex digits.
bool hex_decode(Span hex, uint8_t *bytes);

// Both append. Padding is written, and optional when reading.
void base64_encode(const uint8_t *bytes, size_t size, Buffer *text);
bool base64_decode(Span text, Buffer *bytes);
