#pragma once

#include <string>

#include "server/http/socket_server.h"
#include "server/sessions/session_manager.h"

namespace crumple::server {

struct ApiCounts {
    std::uint64_t rate_refusals = 0;
    long event_streams = 0;
    std::size_t sessions_set_aside = 0;
    protocol::UnixSeconds started = 0;
    bool started_after_crash = false;
    SocketCounts sockets;
    std::size_t max_sockets = 0;
};

/// In Prometheus's text format. Every label has a bounded set of values.
std::string format_metrics(const ServerStatus& status, const ApiCounts& counts);

}  // namespace crumple::server
