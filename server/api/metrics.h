#pragma once

#include <string>

#include "server/sessions/session_manager.h"

namespace crumple::server {

struct ApiCounts {
    std::uint64_t rate_refusals = 0;
    long event_streams = 0;
    std::size_t sessions_set_aside = 0;
    protocol::UnixSeconds started = 0;
    bool started_after_crash = false;
};

/// In Prometheus's text format. The only labels are a session's name and a refusal's reason, and both are bounded.
std::string format_metrics(const ServerStatus& status, const ApiCounts& counts);

}  // namespace crumple::server
