#pragma once

#include "simulation/fate.h"
#include "simulation/stage.h"

namespace aid::simulation {

// Steps every actor in the order that `fate` picks and checks the promises after each step. Then it
// stops the faults, and requires every job to end. Throws on the first broken promise.
void run(Stage& stage, Fate& fate);

}  // namespace aid::simulation
