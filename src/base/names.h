// Names for a message, as "a, b, c". A zeroed list is empty. One that outgrows its room ends in "...", which
// leaves room in an Error for the rest of the sentence.
#pragma once

#include <stddef.h>

typedef struct {
    char text[640];
    size_t length;
} NameList;

void names_add(NameList *list, const char *name);
NameList names_join(const char *const *names, size_t count);
// "none" for an empty list.
const char *names_text(const NameList *list);
