#pragma once

#include "server/runtime/serve_config.h"

namespace crumple::server {

/// A dedicated server, from start to stop, once the flags have been read. It takes over the process's signals.
/// Returns whether every log was finished and uploaded. Throws InputError if it cannot start.
bool serve_until_stopped(ServeConfig& config);

}  // namespace crumple::server
