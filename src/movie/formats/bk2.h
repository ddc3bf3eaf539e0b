// The parts of BizHawk's .bk2, a zip of text files (Bk2Movie.IO.cs in BizHawk). A .tasproj has them too.
#pragma once

#include "movie/formats/formats.h"

// "Input Log.txt". For a NES movie, `has_ports` says that the sync settings have already set the ports;
// otherwise the log's columns do.
bool bk2_log_read(Movie *movie, const uint8_t *bytes, size_t size, bool has_ports, Error *error);

// "SyncSettings.json", of a NES movie.
bool bk2_settings_read(Movie *movie, bool *has_ports, Error *error);
void bk2_settings_write(const Movie *movie, Buffer *text);
