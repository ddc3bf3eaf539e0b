// Whether a device that is not emulated, such as the Zapper or the Famicom's microphone, matters to a movie.
#pragma once

#include "machine/spec.h"
#include "movie/movie.h"

// Fails if the game heeds what the movie's devices send. Most games look only at the pads' wire.
bool devices_check_unheeded(const MachineSpec *spec, const Movie *movie, Error *error);
