// Finds the bytes in which a game keeps the last two inputs.
#pragma once

#include "search/learn/samples.h"

// Looks among the rows in the runner's key, and plays the runner's choices. It may find none.
bool pad_copies_find(TrialRunner *runner, const PlaySamples *samples, PadCopies *copies);
