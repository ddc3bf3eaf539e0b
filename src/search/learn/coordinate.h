// Finds the other bytes that belong to a coordinate: its high byte, its fraction, and the camera.
#pragma once

#include "search/learn/candidates.h"

bool coordinate_complete(const Walks *walks, const CoordinateCandidate *candidate, uint32_t axis,
                         FoundCoordinate *found);
