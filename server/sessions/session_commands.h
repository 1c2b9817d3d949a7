#pragma once

#include "content/reading/targets.h"
#include "server/sessions/session.h"

namespace crumple::server {

/// Returns false if `most_waiting` commands already wait for the next step. Throws InputError if it cannot be done.
using SessionCommand = std::function<bool(Session& session, std::size_t most_waiting)>;

/// A command for the world, or one for the session around it. Parsing can be slow, so it does not need the session.
/// Throws InputError, naming the key. One that came over the network may name files only in `confined_to`.
SessionCommand parse_session_command(
    std::string_view json, const content::FindEntity& find, const LoadScene& load,
    const std::optional<std::vector<std::filesystem::path>>& confined_to = std::nullopt);

std::optional<sim::EntityRecord> find_record(const Session& session, std::string_view name);

}  // namespace crumple::server
