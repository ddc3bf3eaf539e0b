// Why a file is not the one that a patch was made for. Dumps of one game often differ only in a header.
// That is reported with the option that deals with it, and never put right unasked.
#pragma once

#include "workbench/patch/patch.h"

// Gives both checksums and a cause: `known_cause`, or if that is NULL, any that can be found.
void mismatch_explain(const Buffer *file, Fingerprint found, Fingerprint wanted, const char *known_cause,
                      Error *error);

// Gives the file this NES header, in place of any that it has.
bool mismatch_set_nes_header(Buffer *file, const char *hex, Error *error);
