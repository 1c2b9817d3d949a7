#include "cli/viewer_requests.h"

namespace crumple::cli {

void relay_request(const viewer::Message& request, const SessionAddress& session, viewer::Channel& channel) {
    using Kind = viewer::Message::Kind;
    try {
        if (request.kind == Kind::kJoin || request.kind == Kind::kWatch) {
            const bool plays = request.kind == Kind::kJoin;
            send_token(fetch_token(session, plays ? protocol::Role::kPlayer : protocol::Role::kSpectator), channel);
        } else if (request.kind == Kind::kCommand || request.kind == Kind::kDebug) {
            post_to_session(session, request.kind == Kind::kCommand ? "commands" : "debug", request.text);
        }
    } catch (const ServerRefused& refusal) {
        channel.send(Kind::kProblem, refusal.what());
    }
}

void send_token(const protocol::Bytes& token, viewer::Channel& channel) {
    channel.send(viewer::Message::Kind::kToken, {token.begin(), token.end()});
}

}  // namespace crumple::cli
