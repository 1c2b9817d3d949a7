#include "sim/core/command.h"

namespace crumple::sim {
namespace {

template <class Moved>
void take_out_of_breakables(Command& command) {
    auto* relocated = std::get_if<Relocated<Moved>>(std::get_if<BreakableCommand>(&command.action));
    if (relocated == nullptr) return;
    // Assigning to the action ends the life of what it holds.
    Moved moved = std::move(relocated->value);
    command.action = std::move(moved);
}

}  // namespace

void Command::migrate() {
    take_out_of_breakables<Shot>(*this);
    take_out_of_breakables<Shove>(*this);
    take_out_of_breakables<SetPlayers>(*this);
}

}  // namespace crumple::sim
