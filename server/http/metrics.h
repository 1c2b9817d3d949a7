#pragma once

#include <string>

#include "server/sessions/host.h"

namespace crumple::server {

/// In Prometheus's text format. The only labels are a session's name and a refusal's reason, and both are bounded.
std::string format_metrics(const HostStatus& status);

}  // namespace crumple::server
