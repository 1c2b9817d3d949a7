#pragma once

#include "sim/core/world_core.h"

namespace crumple::sim {

class Systems;

/// Checks a command and carries it out. Throws InputError, with nothing changed, to refuse it.
void run_command(WorldCore& core, const Systems& systems, const Command& command);

/// 0 for a command that is no query.
QueryId query_id_of(const Command& command);

}  // namespace crumple::sim
