#include "server/http/http_server.h"

#include <fstream>
#include <future>

#include "crumple/error.h"
#include "server/http/guarded_server.h"
#include "server/platform/json_writer.h"

namespace crumple::server {
namespace {

/// A body up to this size is read to its end even when refused. Closing sooner can reset the connection, and the
/// client would never see why.
constexpr std::size_t kMaxDiscardedBytes = 32 << 20;

void send_file(const HttpResponse& answer, httplib::Response& response) {
    const auto file = std::make_shared<std::ifstream>(answer.file, std::ios::binary);
    response.set_content_provider(answer.file_bytes, answer.content_type,
                                  [file](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                      std::vector<char> block(std::min<std::size_t>(length, 64 << 10));
                                      file->seekg(static_cast<std::streamoff>(offset));
                                      return file->read(block.data(), std::ssize(block)) &&
                                             sink.write(block.data(), block.size());
                                  });
}

void respond(const HttpResponse& answer, httplib::Response& response) {
    response.status = answer.status;
    for (const auto& [name, value] : answer.headers) {
        response.set_header(name, value);
    }
    if (answer.stream) {
        response.set_chunked_content_provider(answer.content_type,
                                              [next = answer.stream](std::size_t, httplib::DataSink& sink) {
                                                  const std::optional<std::string> piece = next();
                                                  if (!piece) sink.done();
                                                  return !piece || sink.write(piece->data(), piece->size());
                                              });
    } else if (answer.file.empty()) {
        response.set_content(answer.body, answer.content_type);
    } else {
        send_file(answer, response);
    }
}

HttpRequest request_of(const httplib::Request& request, std::string body = {}) {
    return {request.method,
            request.path,
            request.get_header_value("Authorization"),
            std::move(body),
            request.params,
            request.get_header_value("Accept"),
            request.get_header_value("Last-Event-ID"),
            request.remote_addr};
}

/// The library's own size limit misses chunked and compressed bodies.
HttpResponse answer_with_body(const HttpServer::Handler& handler, const httplib::Request& request,
                              const httplib::ContentReader& read) {
    if (request.is_multipart_form_data()) {
        return error_response(415, "the body must be JSON");
    }
    std::string body;
    std::size_t size = 0;
    const bool complete = read([&](const char* data, std::size_t count) {
        size += count;
        body.append(data, size <= HttpServer::kMaxBodyBytes ? count : 0);
        return size <= kMaxDiscardedBytes;
    });
    if (size > HttpServer::kMaxBodyBytes) {
        return error_response(413, "the body is over " + std::to_string(HttpServer::kMaxBodyBytes) + " bytes");
    }
    return complete ? handler(request_of(request, std::move(body))) : error_response(400, "the body could not be read");
}

/// Answers every request but those with a body to read, which the library only lets a route's handler do.
httplib::Server::HandlerResponse answer_early(const HttpServer::Handler& handler, const httplib::Request& request,
                                              httplib::Response& response) {
    // No route serves ranges, and the library would otherwise cut any answer to them.
    const_cast<httplib::Request&>(request).ranges.clear();
    // Compression would hold back a stream's lines.
    const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
    const bool has_body = request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
    if (request.path.size() > HttpServer::kMaxPathBytes) {
        respond(error_response(414, "the path is too long"), response);
    } else if (request.method == "POST" && has_body) {
        return httplib::Server::HandlerResponse::Unhandled;
    } else {
        respond(handler(request_of(request)), response);
    }
    return httplib::Server::HandlerResponse::Handled;
}

}  // namespace

HttpResponse error_response(int status, const std::string& message) {
    HttpResponse response{status, JsonWriter().begin_object().field("error", message).end_object().text() + "\n"};
    if (status == 401) {
        response.headers["WWW-Authenticate"] = "Bearer";
    } else if (status == 429 || status == 503) {
        response.headers["Retry-After"] = "1";
    }
    return response;
}

struct HttpServer::Implementation {
    GuardedServer server;
    socket_t listener = INVALID_SOCKET;
    std::future<bool> running;
};

HttpServer::HttpServer(const protocol::Address& address)
    : implementation_(std::make_unique<Implementation>()), address_(address) {
    httplib::Server& server = implementation_->server;
    // The library's default is SO_REUSEPORT, under which a second server would silently take half of the requests.
    server.set_socket_options([this](socket_t socket) {
        const int yes = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
        implementation_->listener = socket;
    });
    const std::string host = protocol::host_text(address);
    const int port = address.port == 0 ? server.bind_to_any_port(host) : address.port;
    if (address.port == 0 ? port < 0 : !server.bind_to_port(host, port)) {
        throw InputError("cannot listen for HTTP on " + to_string(address) + ": " +
                         std::generic_category().message(errno));
    }
    address_.port = static_cast<std::uint16_t>(port);
    // The library's backlog of 5 would drop a lobby's worth of requests for tokens.
    ::listen(implementation_->listener, SOMAXCONN);
}

HttpServer::~HttpServer() {
    if (!implementation_->running.valid()) {
        ::close(implementation_->listener);
        return;
    }
    // Stopping does nothing until the library's loop has begun, and must not be repeated after that.
    const auto has_ended = [this] {
        return implementation_->running.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready;
    };
    while (!implementation_->server.is_running() && !has_ended()) {
    }
    implementation_->server.stop();
    implementation_->running.wait();
}

void HttpServer::start(const Handler& handler) {
    httplib::Server& server = implementation_->server;
    server.set_pre_routing_handler(std::bind_front(answer_early, handler));
    server.Post("[^]*", [handler](const httplib::Request& request, httplib::Response& response,
                                  const httplib::ContentReader& read) {
        respond(answer_with_body(handler, request, read), response);
    });
    server.set_error_handler(
        httplib::Server::HandlerWithResponse([](const httplib::Request&, httplib::Response& response) {
            if (!response.body.empty()) {
                return httplib::Server::HandlerResponse::Unhandled;
            }
            respond(error_response(response.status, "the request is not valid HTTP, or is too large"), response);
            return httplib::Server::HandlerResponse::Handled;
        }));
    implementation_->running = std::async(std::launch::async, [&server] { return server.listen_after_bind(); });
}

}  // namespace crumple::server
