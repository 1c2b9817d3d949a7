#pragma once

#include "cli/command.h"

namespace crumple::cli {

std::unique_ptr<Command> make_fracture_command();

}  // namespace crumple::cli
