#include "server/http/http_server.h"

#include <algorithm>
#include <fstream>
#include <list>
#include <sstream>
#include <thread>
#include <tuple>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/chunk_encode.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "crumple/error.h"
#include "protocol/transport/endpoint.h"
#include "server/http/url.h"
#include "server/platform/worker_pool.h"

namespace crumple::server {
namespace {

namespace net = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using net::ip::tcp;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kPrivilegedWorkers = 128;
constexpr std::size_t kOtherWorkers = 4;
constexpr std::size_t kFileBlockBytes = 256 << 10;
/// Half a tick at 60 Hz.
constexpr auto kStreamInterval = std::chrono::milliseconds(8);
constexpr auto kAcceptPause = std::chrono::milliseconds(10);
/// For a client to take the rest of its answer from a server that is stopping.
constexpr auto kStoppingTime = std::chrono::milliseconds(500);

std::string websocket_key_of(const http::request_header<>& head) {
    // Base64 of 16 bytes.
    constexpr std::size_t kKeyLength = 24;
    const std::string_view key = head[http::field::sec_websocket_key];
    const bool is_upgrade = head.method() == http::verb::get && head.version() >= 11 &&
                            http::token_list(head[http::field::connection]).exists("upgrade") &&
                            http::token_list(head[http::field::upgrade]).exists("websocket") &&
                            head[http::field::sec_websocket_version] == "13" && key.size() == kKeyLength;
    return std::string(is_upgrade ? key : "");
}

/// A proxy appends the address that it saw, and its client may have made up any that come before that. Nothing if
/// that is no address.
std::optional<protocol::Address> forwarded_peer(const http::request_header<>& head, const protocol::Address& proxy) {
    const auto [first, end] = head.equal_range("X-Forwarded-For");
    if (first == end) return proxy;
    const std::string_view list = std::prev(end)->value();
    std::optional<protocol::Address> client = parse_host(list.substr(list.rfind(',') + 1));
    if (client) client->port = proxy.port;
    return client;
}

HttpRequest request_of(const http::request_header<>& head, const protocol::Address& peer) {
    const std::string_view target = head.target();
    const std::string_view path = target.substr(0, target.find('?'));
    return {.method = head.method_string(),
            .path = percent_decoded(path),
            .authorization = head[http::field::authorization],
            .query = parse_query(std::string(target.substr(std::min(path.size() + 1, target.size())))),
            .accept = head[http::field::accept],
            .last_event_id = head["Last-Event-ID"],
            .peer = peer,
            .accept_encoding = head[http::field::accept_encoding],
            .raw_query = std::string(target.substr(path.size())),
            .websocket_key = websocket_key_of(head)};
}

std::string head_text(const HttpResponse& response, bool is_chunked) {
    http::response_header<> head;
    head.result(response.status);
    head.set(http::field::connection, "close");
    head.set(http::field::content_type, response.content_type);
    head.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) head.set(name, value);
    if (is_chunked) {
        head.set(http::field::transfer_encoding, "chunked");
    } else if (!response.stream && response.status != 204) {
        head.set(http::field::content_length,
                 std::to_string(response.file.empty() ? response.body.size() : response.file_bytes));
    }
    std::ostringstream text;
    text << head;
    return text.str();
}

}  // namespace

/// Accepts connections, and keeps their number within the limit. Once started, only its own thread touches it.
class HttpServer::Listener {
public:
    void accept();
    void stop();
    /// Runs `work` on a worker and then `done` on this thread. Only `done` may hold a connection.
    void offload(bool is_privileged, std::function<void()> work, std::function<void()> done);

    net::io_context context{1};
    tcp::acceptor acceptor{context};
    Gate gate;
    std::vector<protocol::Address> trusted_proxies;
    /// The open ones, oldest first.
    std::list<Connection*> connections;
    std::size_t privileged = 0;
    bool is_stopping = false;
    std::thread thread;

private:
    /// Returns false if no connection may be closed.
    bool make_room();
    void accept_after_pause();

    net::steady_timer pause_{context};
    WorkerPool privileged_workers_{kPrivilegedWorkers};
    WorkerPool other_workers_{kOtherWorkers};
};

/// One request and its answer. It lives for as long as an operation is pending on it.
class HttpServer::Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Listener& listener, tcp::socket socket, const protocol::Address& peer)
        : listener_(listener),
          socket_(std::move(socket)),
          peer_(peer),
          place_(listener.connections.insert(listener.connections.end(), this)) {
        parser_.header_limit(kMaxHeadBytes);
        // Until the gate has given one.
        parser_.body_limit(UINT64_MAX);
    }

    void start() {
        expire_after(kRequestTime);
        read();
    }

    void close() {
        if (!socket_.is_open()) return;
        error_code ignored;
        std::ignore = socket_.close(ignored);
        leave();
    }

    void stop() {
        if (stage_ == Stage::kReading || stage_ == Stage::kLingering) {
            close();
        } else if (stage_ == Stage::kAnswering) {
            expire_after(kWriteTime);
        }
    }

    bool is_expendable() const {
        return stage_ == Stage::kLingering || (!is_privileged_ && stage_ != Stage::kHandling);
    }
    protocol::Address network() const { return network_of(peer_); }

private:
    enum class Stage : std::uint8_t { kReading, kHandling, kAnswering, kLingering };
    using Step = void (Connection::*)();

    void leave() {
        deadline_.cancel();
        stream_timer_.cancel();
        listener_.connections.erase(place_);
        listener_.privileged -= is_privileged_ ? 1 : 0;
    }

    void hand_over() {
        error_code error;
        const int descriptor = socket_.release(error);
        if (error) return close();
        leave();
        admission_.take_over(descriptor);
    }

    void expire_after(Clock::duration time) {
        if (listener_.is_stopping) {
            deadline_.expires_at(std::min(deadline_.expiry(), Clock::now() + kStoppingTime));
        } else {
            deadline_.expires_after(time);
        }
        deadline_.async_wait([self = shared_from_this()](error_code /*cancelled*/) {
            if (self->deadline_.expiry() <= Clock::now()) self->close();
        });
    }

    /// Bytes are counted here, since the parser's limit on a head starts afresh with each whole line that it is fed.
    void read() {
        socket_.async_read_some(net::buffer(block_), [self = shared_from_this()](error_code error, std::size_t size) {
            if (error || !self->socket_.is_open()) return self->close();
            if (self->stage_ == Stage::kLingering) return self->read();
            self->unparsed_.append(self->block_.data(), size);
            self->received_ += size;
            self->parse();
        });
    }

    void parse() {
        error_code error;
        while (!error && !parser_.is_done() && !unparsed_.empty()) {
            unparsed_.erase(0, parser_.put(net::buffer(unparsed_), error));
            if (!error && parser_.is_header_done() && !admission_.handler) return admit();
        }
        if (error == http::error::body_limit) return refuse_body();
        const std::size_t framing =
            received_ - parser_.get().body().size() - (parser_.is_done() ? unparsed_.size() : 0);
        if ((error && error != http::error::need_more) || framing > kMaxHeadBytes) return refuse_syntax();
        parser_.is_done() ? handle() : read();
    }

    void admit() {
        if (received_ - unparsed_.size() > kMaxHeadBytes) return refuse_syntax();
        received_ = unparsed_.size();
        const auto& head = parser_.get();
        if (std::ranges::count(listener_.trusted_proxies, host_of(peer_)) != 0) {
            const std::optional<protocol::Address> client = forwarded_peer(head, peer_);
            if (!client) return answer(error_response(400, "X-Forwarded-For does not end in an IP address"));
            peer_ = *client;
        }
        request_ = request_of(head, peer_);
        if (request_.path.size() > kMaxPathBytes) return answer(error_response(414, "the path is too long"));
        admission_ = listener_.gate(request_);
        if (admission_.take_over) return hand_over();
        if (!admission_.handler) return answer(std::move(admission_.refusal));
        if (parser_.content_length().value_or(0) > admission_.max_body_bytes) return refuse_body();
        const std::string_view encoding = head[http::field::content_encoding];
        if ((!encoding.empty() && encoding != "identity") ||
            (head.count(http::field::transfer_encoding) != 0 &&
             !boost::beast::iequals(head[http::field::transfer_encoding], "chunked"))) {
            return answer(error_response(415, "the body must not be compressed"));
        }
        if (admission_.is_privileged && listener_.privileged >= kMaxPrivileged) {
            return answer(error_response(503, "the server has too many requests under way"));
        }
        is_privileged_ = admission_.is_privileged;
        listener_.privileged += is_privileged_ ? 1 : 0;
        parser_.body_limit(admission_.max_body_bytes);
        parser_.eager(true);
        if (!parser_.is_done() && boost::beast::iequals(head[http::field::expect], "100-continue")) {
            return write("HTTP/1.1 100 Continue\r\n\r\n", &Connection::parse);
        }
        parse();
    }

    void refuse_syntax() { answer(error_response(400, "the request is not valid HTTP, or is too large")); }
    void refuse_body() {
        answer(error_response(413, "the body is over " + std::to_string(admission_.max_body_bytes) + " bytes"));
    }

    void handle() {
        stage_ = Stage::kHandling;
        deadline_.expires_at(Clock::time_point::max());
        request_.body = std::move(parser_.get().body());
        const auto work = [this] {
            try {
                response_ = admission_.handler(request_);
                if (!response_.file.empty()) file_.open(response_.file, std::ios::binary);
            } catch (const std::exception& error) {
                response_ = error_response(500, error.what());
            }
        };
        listener_.offload(is_privileged_, work,
                          [self = shared_from_this()] { self->answer(std::exchange(self->response_, {})); });
    }

    void answer(HttpResponse response) {
        stage_ = Stage::kAnswering;
        response_ = std::move(response);
        response_.headers.merge(admission_.headers);
        is_chunked_ = response_.stream && parser_.get().version() >= 11;
        std::string text = head_text(response_, is_chunked_);
        if (request_.method == "HEAD") {
            write(std::move(text), &Connection::linger);
        } else if (response_.stream) {
            write(std::move(text), &Connection::send_stream);
        } else if (!response_.file.empty()) {
            write(std::move(text), &Connection::send_file);
        } else {
            write(text + std::exchange(response_.body, {}), &Connection::linger);
        }
    }

    void write(std::string text, Step next, std::size_t done = 0) {
        if (!socket_.is_open()) return;
        outgoing_ = std::move(text);
        if (stage_ == Stage::kAnswering) expire_after(kWriteTime);
        socket_.async_write_some(net::buffer(outgoing_) + done,
                                 [self = shared_from_this(), next, done](error_code error, std::size_t size) {
                                     if (error || !self->socket_.is_open()) return self->close();
                                     if (done + size == self->outgoing_.size()) return (*self.*next)();
                                     self->write(std::exchange(self->outgoing_, {}), next, done + size);
                                 });
    }

    void send_stream() {
        const std::optional<std::string> piece = response_.stream();
        if (!piece) {
            return is_chunked_ ? write(boost::beast::buffers_to_string(http::make_chunk_last()), &Connection::linger)
                               : linger();
        }
        if (!piece->empty()) {
            return write(is_chunked_ ? boost::beast::buffers_to_string(http::make_chunk(net::buffer(*piece))) : *piece,
                         &Connection::send_stream);
        }
        // All streams keep the same beat, so that the thread wakes once for them.
        const Clock::time_point now = Clock::now();
        stream_timer_.expires_at(now + kStreamInterval - now.time_since_epoch() % kStreamInterval);
        stream_timer_.async_wait([self = shared_from_this()](error_code /*cancelled*/) {
            if (self->socket_.is_open()) self->send_stream();
        });
    }

    /// A worker reads it, since a disk can stall.
    void send_file() {
        if (response_.file_bytes == 0) return linger();
        outgoing_.resize(std::min<std::uint64_t>(response_.file_bytes, kFileBlockBytes));
        response_.file_bytes -= outgoing_.size();
        listener_.offload(
            is_privileged_, [this] { file_.read(outgoing_.data(), std::ssize(outgoing_)); },
            [self = shared_from_this()] {
                self->file_ ? self->write(std::exchange(self->outgoing_, {}), &Connection::send_file) : self->close();
            });
    }

    /// Discards what the client still sends. Closing on unread bytes resets the connection, and can lose the answer.
    void linger() {
        stage_ = Stage::kLingering;
        response_ = {};
        error_code error;
        std::ignore = socket_.shutdown(tcp::socket::shutdown_send, error);
        if (error || listener_.is_stopping) return close();
        expire_after(kRequestTime);
        read();
    }

    Listener& listener_;
    tcp::socket socket_;
    protocol::Address peer_;
    std::list<Connection*>::iterator place_;
    net::steady_timer deadline_{listener_.context};
    net::steady_timer stream_timer_{listener_.context};
    Stage stage_ = Stage::kReading;
    bool is_privileged_ = false;
    bool is_chunked_ = false;

    std::array<char, 4096> block_{};
    std::string unparsed_;
    /// Of the head, and then of what follows it.
    std::size_t received_ = 0;
    http::request_parser<http::string_body> parser_;
    HttpRequest request_;
    HttpAdmission admission_;

    HttpResponse response_;
    std::ifstream file_;
    std::string outgoing_;
};

void HttpServer::Listener::accept() {
    acceptor.async_wait(tcp::acceptor::wait_read, [this](error_code /*cancelled*/) {
        if (is_stopping) return;
        if (connections.size() >= kMaxConnections && !make_room()) return accept_after_pause();
        tcp::endpoint peer;
        tcp::socket socket(context);
        error_code error;
        std::ignore = acceptor.accept(socket, peer, error);
        if (!error) {
            std::ignore = socket.set_option(tcp::no_delay(true), error);
            std::make_shared<Connection>(*this, std::move(socket), protocol::address_of(peer))->start();
        } else if (error != net::error::would_block && !(error == net::error::no_descriptors && make_room())) {
            // Whatever the system lacks, it may have again.
            return accept_after_pause();
        }
        accept();
    });
}

void HttpServer::Listener::accept_after_pause() {
    pause_.expires_after(kAcceptPause);
    pause_.async_wait([this](error_code /*cancelled*/) {
        if (!is_stopping) accept();
    });
}

bool HttpServer::Listener::make_room() {
    std::map<protocol::Address, std::pair<std::size_t, Connection*>> count_and_oldest;
    std::pair<std::size_t, Connection*> most{};
    for (Connection* connection : connections) {
        if (!connection->is_expendable()) continue;
        auto& entry = count_and_oldest.try_emplace(connection->network(), 0, connection).first->second;
        if (++entry.first > most.first) most = entry;
    }
    if (most.second != nullptr) most.second->close();
    return most.second != nullptr;
}

void HttpServer::Listener::stop() {
    is_stopping = true;
    error_code ignored;
    std::ignore = acceptor.close(ignored);
    for (Connection* connection : std::list(connections)) connection->stop();
}

void HttpServer::Listener::offload(bool is_privileged, std::function<void()> work, std::function<void()> done) {
    (is_privileged ? privileged_workers_ : other_workers_)
        .run([this, work = std::move(work), done = std::move(done), running = net::make_work_guard(context)]() mutable {
            work();
            net::post(context, std::exchange(done, nullptr));
        });
}

HttpServer::HttpServer(const protocol::Address& address, std::vector<protocol::Address> trusted_proxies)
    : listener_(std::make_unique<Listener>()) {
    listener_->trusted_proxies = std::move(trusted_proxies);
    try {
        listener_->acceptor = tcp::acceptor(listener_->context, protocol::endpoint_of<tcp::endpoint>(address));
        listener_->acceptor.non_blocking(true);
        address_ = protocol::address_of(listener_->acceptor.local_endpoint());
    } catch (const boost::system::system_error& error) {
        throw InputError("cannot listen for HTTP on " + to_string(address) + ": " + error.code().message());
    }
}

HttpServer::~HttpServer() {
    if (!listener_->thread.joinable()) return;
    net::post(listener_->context, [this] { listener_->stop(); });
    listener_->thread.join();
}

void HttpServer::start(Gate gate) {
    listener_->gate = std::move(gate);
    listener_->accept();
    listener_->thread = std::thread([this] { listener_->context.run(); });
}

}  // namespace crumple::server
