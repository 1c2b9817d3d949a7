#pragma once

#include "server/platform/json_writer.h"
#include "server/sessions/session.h"

namespace crumple::server {

JsonWriter& describe(JsonWriter& json, const SessionStatus& session);
/// What anyone may know of those that are listed.
std::string describe_lobby(const std::vector<SessionStatus>& sessions);

/// What rules in another process start from: the data, the players, and these entities or else the seats.
/// Throws InputError for an entity that is not there.
std::string describe_state(Session& session, const std::vector<std::string>& entities);

}  // namespace crumple::server
