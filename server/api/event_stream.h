#pragma once

#include <memory>

#include "server/http/exchange.h"
#include "server/match/event_log.h"

namespace crumple::server {

/// The events after the number that the request gives, or else from now: as JSON Lines, or as server-sent events if it
/// accepts those. Throws InputError.
HttpResponse stream_events(const HttpRequest& request, std::shared_ptr<const EventLog> log);

}  // namespace crumple::server
