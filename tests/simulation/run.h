#pragma once

#include "simulation/simulator.h"
#include "simulation/stage.h"

namespace aid::simulation {

// Steps every actor in the order that `simulator` picks and checks the promises after each step.
// Then it stops the faults, and requires every job to end. Throws on the first broken promise.
void run(Stage& stage, Simulator& simulator);

}  // namespace aid::simulation
