#include "server/http/http_client.h"

#include <httplib.h>

namespace crumple::server {

std::optional<HttpAnswer> call_http(const HttpCall& call) {
    httplib::Client client(call.origin);
    client.set_connection_timeout(call.timeout_seconds);
    client.set_read_timeout(call.timeout_seconds);
    client.set_write_timeout(call.timeout_seconds);
    client.set_tcp_nodelay(true);
    client.set_bearer_token_auth(call.bearer_token);
    httplib::Request request;
    request.method = call.method;
    request.path = call.path;
    request.body = call.body;
    if (!call.body.empty()) request.set_header("Content-Type", "application/json");
    const httplib::Result result = client.send(request);
    if (!result) return std::nullopt;
    return HttpAnswer{result->status, result->body};
}

}  // namespace crumple::server
