// Writes and lists what a hunt found.
#pragma once

#include "cli/options/code.h"
#include "search/hunt/hunt.h"

Status hunt_report(const Call *call, const CodeCall *code, const PlaceExprs *places, Hunt *hunt,
                   const HuntResult *result, Error *error);
