#pragma once

#include <jansson.h>

#include "base/text.h"

// A JSON string from a user's text. Old files hold it in their author's code page, so what is not UTF-8 is
// taken as Latin-1, which keeps every byte and is right for many.
json_t *json_text(Span text);
