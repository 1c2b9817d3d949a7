#pragma once

#include "cli/command.h"

namespace crumple::cli {

std::unique_ptr<Command> make_play_command();
std::unique_ptr<Command> make_view_command();

}  // namespace crumple::cli
