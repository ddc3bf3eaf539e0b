// The user's assembly source, and the little that is read from it without an assembler.
#pragma once

#include "base/buffer.h"
#include "base/text.h"

typedef struct {
    Span text;
    const char *name;   // for messages
    const char *beside; // a file in the folder where includes are looked for; may be NULL
    bool confined;      // see confine.h
} AsmSource;

// Listings that people publish mix hex and decimal without always marking which is which. Refuses a number
// such as 00020000, and warns of a bare displacement such as [ebx+44] among hex ones.
bool source_check_numbers(const AsmSource *source, Buffer *warnings, Error *error);

// The operand, if this line is an x86 jump with a one-byte distance and does not count from `$`; else empty.
Span source_short_jump_target(Span line);

// Whether the source has `name` in an operand, and does not define it itself.
bool source_needs_name(const AsmSource *source, const char *name);
