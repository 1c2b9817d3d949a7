#pragma once

namespace crumple::server {

/// From this call on, SIGINT, SIGTERM and SIGHUP ask the program to stop, and no longer end it.
void catch_stop_signals();
bool stop_requested();
/// Whether SIGINT and SIGTERM have come twice between them.
bool stop_repeated();

/// The same for SIGUSR1, which asks a server to drain.
void catch_drain_signal();
bool drain_requested();

/// From this call on, the first SIGTERM asks for a drain that has a deadline, and only another for a stop.
void catch_termination_as_drain();
bool termination_requested();

}  // namespace crumple::server
