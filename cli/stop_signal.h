#pragma once

namespace crumple::cli {

/// From this call on, SIGINT, SIGTERM and SIGHUP ask the program to stop, and no longer end it.
void catch_stop_signals();
bool stop_requested();

}  // namespace crumple::cli
