#pragma once

#include <filesystem>
#include <string>

#include "protocol/assets/look_set.h"
#include "sim/world/world.h"

namespace crumple::server {

struct RestoredWorld {
    sim::World world;
    protocol::LookSet looks;
    /// Why it may not be exactly the world that was recorded last. Empty if it is.
    std::string caveat;
};

/// The world at the last whole tick of a log, which may be cut off, damaged further on, or of an earlier simulation
/// revision. Throws InputError, which names the file.
RestoredWorld restore_world(const std::filesystem::path& log, const sim::Execution& execution);

/// Whether the file ends before its first tick, as it does when the server was killed just after making it.
bool is_empty_log(const std::filesystem::path& log);

}  // namespace crumple::server
