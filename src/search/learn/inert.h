// Finds the bytes that change, but never affect play.
//
// A byte needs two things. There must be a reason to think that it carries nothing from one frame to the
// next: it is overwritten, or only shown, or only the sound code reads it. And play must go on exactly as
// before when all such bytes are given other values. That it does nothing for a while is no reason, for that
// is also true of a count of lives.
#pragma once

#include "search/learn/samples.h"

// Fills a ByteUse for each row, BYTE_UNKNOWN unless it is inert, and hides the inert ones in the runner's
// roles. RowList that are marked in `needed`, which may be NULL, are never inert. The samples move on by
// `rounds` frames or more.
bool inert_find(TrialRunner *runner, const MachineSpec *spec, const PlaySamples *samples,
                const uint8_t *needed, uint32_t rounds, uint8_t *uses);
