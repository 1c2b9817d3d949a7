#include "server/http/socket_server.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_static_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include "server/platform/descriptors.h"

namespace crumple::server {
namespace {

namespace net = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;
using net::ip::tcp;
using protocol::Address;
using protocol::steady_now;
using protocol::Time;

/// Datagrams on their way between the threads, in each direction.
constexpr std::size_t kMaxHandedOver = 16'384;
/// For a peer to take what is queued, and the reason for closing.
constexpr auto kClosingTime = std::chrono::milliseconds(500);

/// When a socket's client last sent anything, or Time{} if it has never had one. The host's thread writes it.
using LastHeard = std::shared_ptr<std::atomic<Time>>;

struct Incoming {
    Address from;
    LastHeard heard;
    protocol::Bytes bytes;
};

struct Outgoing {
    std::uint64_t socket = 0;
    Time queued;
    protocol::Bytes bytes;
};

}  // namespace

class SocketServer::Hub {
public:
    explicit Hub(const SocketLimits& wanted) : limits(wanted) {
        limits.sockets = std::min(limits.sockets, descriptor_limit() / 4);
    }

    // For the hub's thread.
    void adopt(int descriptor, Address peer, const std::string& key);
    void forget(const Address& peer, bool had_client);
    void deliver(Incoming datagram);
    void distribute();
    void close_all();

    template <class Change>
    void count(const Change& change) {
        const std::lock_guard lock(mutex);
        change(counts);
    }
    void count(SocketRefusal refusal) {
        count([&](SocketCounts& all) { ++all.refusals[static_cast<std::size_t>(refusal)]; });
    }

    SocketLimits limits;
    net::io_context context{1};
    net::executor_work_guard<net::io_context::executor_type> running{context.get_executor()};
    std::function<void()> on_arrival;
    std::thread thread;

    /// Guards the rest.
    std::mutex mutex;
    bool is_open = false;
    SocketCounts counts;
    std::map<Address, std::size_t> open_by_network;
    /// Open sockets that have had a client.
    std::size_t proven = 0;
    std::deque<Incoming> inbox;
    std::vector<Outgoing> outbox;

private:
    void make_room();

    /// By number, and so oldest first.
    std::map<std::uint64_t, std::shared_ptr<Socket>> sockets_;
    std::uint64_t last_number_ = 0;
};

class SocketServer::Socket : public std::enable_shared_from_this<Socket> {
public:
    Socket(Hub& hub, const Address& peer) : hub_(hub), peer_(peer) {}

    void start(int descriptor, const std::string& key) {
        error_code error;
        // The family only says how to open a socket, and this one is open.
        std::ignore = stream_.next_layer().assign(tcp::v6(), descriptor, error);
        if (error) {
            ::close(descriptor);
            return abort();
        }
        // With this, the socket is writable only when the kernel has sent all that it was given.
        const int one = 1;
        setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &one, sizeof one);
        stream_.binary(true);
        stream_.auto_fragment(false);
        stream_.read_message_max(protocol::kMaxDatagramBytes);
        stream_.control_callback([this](websocket::frame_type, boost::beast::string_view) { check_rate(); });
        stream_.set_option(websocket::stream_base::decorator(
            [](websocket::response_type& response) { response.set(http::field::server, "crumple"); }));

        websocket::request_type request(http::verb::get, "/", 11);
        request.set(http::field::host, "crumple");
        request.set(http::field::connection, "upgrade");
        request.set(http::field::upgrade, "websocket");
        request.set(http::field::sec_websocket_version, "13");
        request.set(http::field::sec_websocket_key, key);
        stream_.async_accept(request, then(&Socket::on_accepted));
        watch();
    }

    void send(Outgoing datagram) {
        if (farewell_) return hub_.count([](SocketCounts& counts) { ++counts.dropped_outgoing; });
        queue_.push_back(std::move(datagram));
        drop_stale();
        write();
    }

    /// After what is queued.
    void close(websocket::close_code code, const char* reason) {
        if (farewell_) return;
        farewell_.emplace(code, reason);
        close_by_ = steady_now() + kClosingTime;
        watch();
        write();
    }

    void abort() {
        if (std::exchange(is_gone_, true)) return;
        const std::shared_ptr<Socket> alive = shared_from_this();
        error_code ignored;
        std::ignore = stream_.next_layer().close(ignored);
        timer_.cancel();
        hub_.count([&](SocketCounts& counts) { counts.dropped_outgoing += queue_.size(); });
        hub_.forget(peer_, is_counted_as_proven_);
    }

    bool has_had_client() const { return heard_->load() != Time{}; }
    const Address& peer() const { return peer_; }

private:
    /// Every operation has the one type of handler, since Beast is slow to compile for each.
    struct Continuation {
        void operator()(error_code error, std::size_t /*size*/ = 0) const {
            if (error == websocket::error::message_too_big) self->hub_.count(SocketRefusal::kTooLong);
            if (self->is_gone_) return;
            // A read ends like this once the closing has begun, which still has to finish.
            if (error == net::error::operation_aborted && self->farewell_) return;
            error ? self->abort() : (*self.*next)();
        }

        std::shared_ptr<Socket> self;
        void (Socket::*next)();
    };

    Continuation then(void (Socket::*next)()) { return {shared_from_this(), next}; }

    void on_accepted() {
        read();
        on_written();
    }

    void read() {
        message_.clear();
        stream_.async_read(message_, then(&Socket::on_message));
    }

    void on_message() {
        check_rate();
        if (stream_.got_text())
            refuse(SocketRefusal::kText, websocket::close_code::unknown_data, "only binary messages");
        if (farewell_) return;
        if (has_had_client() && !std::exchange(is_counted_as_proven_, true)) {
            const std::lock_guard lock(hub_.mutex);
            ++hub_.proven;
        }
        const auto* bytes = static_cast<const std::uint8_t*>(message_.data().data());
        hub_.deliver({peer_, heard_, {bytes, bytes + message_.size()}});
        read();
    }

    void check_rate() {
        const Time now = steady_now();
        paid_until_ = std::max(paid_until_, now) + protocol::from_seconds(1 / hub_.limits.messages_per_second);
        if (paid_until_ > now + hub_.limits.burst) {
            refuse(SocketRefusal::kTooFast, websocket::close_code::policy_error, "too many messages");
        }
    }

    void refuse(SocketRefusal refusal, websocket::close_code code, const char* reason) {
        if (!farewell_) hub_.count(refusal);
        close(code, reason);
    }

    Time deadline() const {
        if (farewell_) return close_by_;
        return has_had_client() ? heard_->load() + hub_.limits.silence : opened_ + hub_.limits.handshake_time;
    }

    void watch() {
        // The deadline can come nearer, if a client's silence is allowed less time than a handshake.
        timer_.expires_at(std::min(deadline(), steady_now() + hub_.limits.silence));
        timer_.async_wait([self = shared_from_this()](error_code cancelled) {
            if (!cancelled && !self->is_gone_) self->on_timer();
        });
    }

    void on_timer() {
        if (steady_now() < deadline()) {
            watch();
        } else if (farewell_) {
            abort();
        } else if (has_had_client()) {
            refuse(SocketRefusal::kSilent, websocket::close_code::policy_error, "the client has fallen silent");
        } else {
            refuse(SocketRefusal::kNoHandshake, websocket::close_code::policy_error, "no client connected in time");
        }
    }

    void drop_stale() {
        const Time oldest = steady_now() - kMaxQueueAge;
        std::size_t dropped = 0;
        // A goodbye is never stale.
        for (; !farewell_ && !queue_.empty() && (queue_.size() > kMaxQueued || queue_.front().queued < oldest);
             ++dropped) {
            queue_.pop_front();
        }
        if (dropped > 0) hub_.count([&](SocketCounts& counts) { counts.dropped_outgoing += dropped; });
    }

    /// A write would succeed regardless, by joining what is unsent, up to 64 KiB.
    bool kernel_has_unsent() {
        int bytes = 0;
        return ioctl(stream_.next_layer().native_handle(), SIOCOUTQNSD, &bytes) == 0 && bytes > 0;
    }

    void write() {
        if (is_writing_ || (queue_.empty() && !farewell_)) return;
        is_writing_ = true;
        if (queue_.empty()) return stream_.async_close(*farewell_, then(&Socket::abort));
        if (kernel_has_unsent()) {
            return stream_.next_layer().async_wait(tcp::socket::wait_write, then(&Socket::on_written));
        }
        writing_ = std::move(queue_.front().bytes);
        queue_.pop_front();
        stream_.async_write(net::buffer(writing_), then(&Socket::on_written));
    }

    void on_written() {
        is_writing_ = false;
        drop_stale();
        write();
    }

    Hub& hub_;
    Address peer_;
    /// Without compression, which encrypted datagrams have no use for.
    websocket::stream<tcp::socket, false> stream_{hub_.context};
    net::steady_timer timer_{hub_.context};
    Time opened_ = steady_now();
    LastHeard heard_ = std::make_shared<std::atomic<Time>>();
    bool is_counted_as_proven_ = false;

    boost::beast::flat_static_buffer<protocol::kReceiveBufferBytes> message_;
    Time paid_until_;

    std::deque<Outgoing> queue_;
    protocol::Bytes writing_;
    /// At first it is the answer to the request.
    bool is_writing_ = true;

    std::optional<websocket::close_reason> farewell_;
    Time close_by_;
    bool is_gone_ = false;
};

void SocketServer::Hub::adopt(int descriptor, Address peer, const std::string& key) {
    if (sockets_.size() >= limits.sockets) make_room();
    peer.websocket = ++last_number_;
    const auto socket = std::make_shared<Socket>(*this, peer);
    const bool has_room = sockets_.size() < limits.sockets;
    sockets_[peer.websocket] = socket;
    socket->start(descriptor, key);
    // The last places were taken since it was admitted.
    if (!has_room) {
        count(SocketRefusal::kServerFull);
        socket->abort();
    }
}

void SocketServer::Hub::make_room() {
    std::map<Address, std::pair<std::size_t, Socket*>> count_and_oldest;
    std::pair<std::size_t, Socket*> most{};
    for (const auto& [number, socket] : sockets_) {
        if (socket->has_had_client()) continue;
        auto& entry = count_and_oldest.try_emplace(network_of(socket->peer()), 0, socket.get()).first->second;
        if (++entry.first > most.first) most = entry;
    }
    if (most.second == nullptr) return;
    count(SocketRefusal::kServerFull);
    most.second->abort();
}

void SocketServer::Hub::forget(const Address& peer, bool had_client) {
    sockets_.erase(peer.websocket);
    const std::lock_guard lock(mutex);
    --counts.open;
    proven -= had_client ? 1 : 0;
    if (--open_by_network.at(network_of(peer)) == 0) open_by_network.erase(network_of(peer));
}

void SocketServer::Hub::deliver(Incoming datagram) {
    std::unique_lock lock(mutex);
    if (inbox.size() >= kMaxHandedOver) {
        ++counts.dropped_incoming;
        return;
    }
    inbox.push_back(std::move(datagram));
    const bool is_first = inbox.size() == 1;
    lock.unlock();
    if (is_first) on_arrival();
}

void SocketServer::Hub::distribute() {
    std::unique_lock lock(mutex);
    std::vector<Outgoing> datagrams = std::exchange(outbox, {});
    lock.unlock();
    for (Outgoing& datagram : datagrams) {
        if (const auto found = sockets_.find(datagram.socket); found != sockets_.end()) {
            found->second->send(std::move(datagram));
        } else {
            count([](SocketCounts& all) { ++all.dropped_outgoing; });
        }
    }
}

void SocketServer::Hub::close_all() {
    for (const auto& [number, socket] : std::map(sockets_)) {
        socket->close(websocket::close_code::going_away, "the server is stopping");
    }
    running.reset();
}

SocketServer::SocketServer(const SocketLimits& limits) : hub_(std::make_unique<Hub>(limits)) {}

SocketServer::~SocketServer() { stop(); }

void SocketServer::start(std::function<void()> on_arrival) {
    hub_->on_arrival = std::move(on_arrival);
    hub_->thread = std::thread([this] { hub_->context.run(); });
    const std::lock_guard lock(hub_->mutex);
    hub_->is_open = true;
}

void SocketServer::stop() {
    std::unique_lock lock(hub_->mutex);
    if (!std::exchange(hub_->is_open, false)) return;
    // All else is posted under the lock too, and so comes before this.
    net::post(hub_->context, [this] { hub_->close_all(); });
    lock.unlock();
    hub_->thread.join();
}

HttpAdmission SocketServer::admit(const HttpRequest& head) {
    const std::lock_guard lock(hub_->mutex);
    const auto refuse = [&](SocketRefusal refusal, int status, const char* message) {
        ++hub_->counts.refusals[static_cast<std::size_t>(refusal)];
        return HttpAdmission{.refusal = error_response(status, message)};
    };
    if (!hub_->is_open) return {.refusal = error_response(503, "the server is shutting down")};
    const auto held = hub_->open_by_network.find(network_of(head.peer));
    if (held != hub_->open_by_network.end() && held->second >= hub_->limits.sockets_per_network) {
        return refuse(SocketRefusal::kAddressFull, 429, "this address has too many sockets open");
    }
    if (hub_->proven >= hub_->limits.sockets) {
        return refuse(SocketRefusal::kServerFull, 503, "the server has too many sockets open");
    }
    return {.take_over = [hub = hub_.get(), peer = head.peer, key = head.websocket_key](int descriptor) {
        const std::lock_guard taking(hub->mutex);
        if (!hub->is_open) {
            ::close(descriptor);
            return;
        }
        ++hub->counts.open;
        ++hub->counts.opened;
        ++hub->open_by_network[network_of(peer)];
        net::post(hub->context, [=] { hub->adopt(descriptor, peer, key); });
    }};
}

bool SocketServer::receive(std::size_t most, const Receive& take) {
    std::unique_lock lock(hub_->mutex);
    std::deque<Incoming>& inbox = hub_->inbox;
    const auto end = inbox.begin() + static_cast<std::ptrdiff_t>(std::min(most, inbox.size()));
    const std::vector<Incoming> datagrams(std::make_move_iterator(inbox.begin()), std::make_move_iterator(end));
    inbox.erase(inbox.begin(), end);
    const bool has_more = !inbox.empty();
    lock.unlock();
    for (const Incoming& datagram : datagrams) {
        if (take(datagram.from, datagram.bytes)) datagram.heard->store(steady_now());
    }
    return has_more;
}

void SocketServer::send(const Address& to, protocol::ByteView datagram) {
    const std::lock_guard lock(hub_->mutex);
    if (!hub_->is_open || hub_->outbox.size() >= kMaxHandedOver) {
        ++hub_->counts.dropped_outgoing;
        return;
    }
    hub_->outbox.push_back({to.websocket, steady_now(), {datagram.begin(), datagram.end()}});
    if (hub_->outbox.size() == 1) net::post(hub_->context, [this] { hub_->distribute(); });
}

SocketCounts SocketServer::counts() const {
    const std::lock_guard lock(hub_->mutex);
    return hub_->counts;
}

std::size_t SocketServer::max_sockets() const { return hub_->limits.sockets; }

}  // namespace crumple::server
