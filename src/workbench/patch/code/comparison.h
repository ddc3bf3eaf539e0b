// Old and new code side by side.
#pragma once

#include "workbench/patch/code/processor.h"

typedef struct {
    CodeLine *lines;
    size_t count;
    size_t capacity;
} CodeLines;

// Instructions that read the same share a row; the other rows are marked as in `diff -y`.
void comparison_write(const CodeLines *old, const CodeLines *new, Buffer *text);
