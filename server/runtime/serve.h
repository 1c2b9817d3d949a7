#pragma once

#include "server/runtime/serve_config.h"

namespace crumple::server {

/// A dedicated server, from start to stop, once the flags have been read. It takes over the process's signals.
/// Returns whether every log was finished and uploaded. Throws InputError or DiskError if it cannot start.
/// If some rules never return, it ends the process with that result itself.
bool serve_until_stopped(ServeConfig& config);

}  // namespace crumple::server
