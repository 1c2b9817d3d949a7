#pragma once

#include "cli/token_fetcher.h"
#include "client/viewer/link/channel.h"

namespace crumple::cli {

/// Takes a viewer's request for a token or a command to the session's HTTP routes, and sends back the token or the
/// refusal. It ignores other messages.
void relay_request(const viewer::Message& request, const SessionAddress& session, viewer::Channel& channel);

void send_token(const protocol::Bytes& token, viewer::Channel& channel);

}  // namespace crumple::cli
