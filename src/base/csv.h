// CSV as spreadsheets and libraries read it (RFC 4180).
#pragma once

#include "base/buffer.h"

// Appends one field of text, without the comma. Text that a spreadsheet would run as a formula gets a
// leading apostrophe, so write numbers directly.
void csv_append_text(Buffer *line, const char *text);
