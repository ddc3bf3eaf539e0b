// CSV as spreadsheets and libraries read it (RFC 4180).
#pragma once

#include "base/buffer.h"
#include "base/text.h"

// Appends one field of text, without the comma. Text that a spreadsheet would run as a formula gets a
// leading apostrophe, so write numbers directly.
void csv_append_text(Buffer *line, const char *text);

// Returns the field before the first of `separators` that is outside quotes, without its quotes and blanks,
// and leaves what comes after in `rest`.
Span csv_cut(Span *rest, const char *separators);

// A whole number without the ".0" that data libraries add to a column that has gaps.
Span csv_whole(Span field);
