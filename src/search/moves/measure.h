// Finds the costs of steering by trying the buttons on the game.
#pragma once

#include "search/moves/sweep.h"

// Sets the value's costs. `held` is down throughout. The machine's lanes are overwritten.
bool measure_costs(Machine *machine, const MoveStart *start, Input held, StepValue *watched, Error *error);
