// Text inside HTML or XML.
#pragma once

#include "base/buffer.h"

// Safe between tags and in a quoted attribute. Control characters, which XML forbids, become spaces.
void markup_append_text(Buffer *markup, const char *text);
