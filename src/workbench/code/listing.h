// A code map as ca65 source.
#pragma once

#include "workbench/code/map.h"
#include "workbench/code/names.h"

// The whole file, header and CHR included. It assembles to the same bytes.
bool listing_write(const CodeMap *map, const CodeNames *names, Buffer *text, Error *error);

// The lines for the offsets of PRG from `first` to `last`, for reading.
bool listing_write_part(const CodeMap *map, const CodeNames *names, uint32_t first, uint32_t last,
                        Buffer *text, Error *error);
