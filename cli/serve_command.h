#pragma once

#include "cli/command.h"

namespace crumple::cli {

std::unique_ptr<Command> make_serve_command();

}  // namespace crumple::cli
