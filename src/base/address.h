#pragma once

#include "base/text.h"

// As text_integer, for a number that may be an address. Emulators show those as 0502, which would be misread
// as decimal, so that form is refused.
bool address_parse(Span text, int64_t highest, int64_t *value, Error *error);
