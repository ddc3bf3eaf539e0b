// Finds a smaller state key for a profile that has no `state`.
#pragma once

#include "search/task.h"

// Fills `roles` with the task's, less the bytes that never affect play, and adds their number to `hidden`.
// Every byte that the profile reads stays in the key. Finds the copies of the pad among the rest.
bool key_infer(const SearchTask *task, uint8_t *roles, uint32_t *hidden, PadCopies *copies, Error *error);
