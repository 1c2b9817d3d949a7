#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "protocol/transport/datagram.h"

namespace crumple::server {

struct HttpRequest {
    std::string method;
    /// Decoded, without its query.
    std::string path;
    std::string authorization;
    std::string body;
    std::multimap<std::string, std::string> query;
    std::string accept;
    std::string last_event_id;
    /// Behind a trusted proxy, it has the IP address of the proxy's client.
    protocol::Address peer;
    std::string accept_encoding;
    /// As it was sent, with its question mark. Empty if there is none.
    std::string raw_query;
    /// Empty unless it is a valid request to open a WebSocket.
    std::string websocket_key;
};

struct HttpResponse {
    int status = 200;
    std::string body;
    std::string content_type = "application/json";
    std::map<std::string, std::string> headers;
    /// If there is one, its first `file_bytes` are the body.
    std::filesystem::path file;
    std::uint64_t file_bytes = 0;
    /// If there is one, the body is what it gives, piece by piece, until it gives nothing. It must not block: after an
    /// empty piece it is asked again shortly.
    std::function<std::optional<std::string>()> stream;
};

/// What becomes of a request, as decided from its line and headers alone.
struct HttpAdmission {
    /// Makes the answer, on a worker, once the body has arrived. Without one, `refusal` is sent and no body is kept.
    std::function<HttpResponse(const HttpRequest&)> handler;
    HttpResponse refusal;
    std::size_t max_body_bytes = 0;
    /// From a client that is trusted, for work that can take long. It has workers apart from the rest, so that it holds
    /// up no probe, and its connection is never closed to make room.
    bool is_privileged = false;
    /// For the answer, whoever makes it.
    std::map<std::string, std::string> headers;
    /// In place of any answer, it is given the connection's descriptor to keep. It must neither block nor throw.
    std::function<void(int descriptor)> take_over;
};

/// {"error": message}
HttpResponse error_response(int status, const std::string& message);

}  // namespace crumple::server
