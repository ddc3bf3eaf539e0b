// Processes that the tests start, and may therefore read.
#pragma once

#include <stdio.h>

#include "support/support.h"

typedef struct {
    int id;
    FILE *out;
} Child;

// Runs a line of sh that ends in `exec PROGRAM`. The child dies with the test.
Child child_start(const char *line);
// Sends the signal, unless it is 0, and returns the exit status.
int child_end(Child *child, int signal_number);
// The next line that it prints. It lasts until the tests end.
const char *child_line(const Child *child);

// Lets the test's own descendants read this process where Yama is on.
void allow_readers(int reader);

int64_t json_item(const json_t *object, const char *name, size_t index);
