#include "server/runtime/udp_loop.h"

#include <charconv>
#include <cstring>
#include <future>
#include <map>
#include <thread>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <netinet/in.h>
#include <sys/socket.h>

#include "content/text/text.h"
#include "crumple/error.h"
#include "protocol/transport/endpoint.h"
#include "server/platform/worker_pool.h"
#include "server/sessions/token_issuer.h"

namespace crumple::server {
namespace {

using asio::ip::udp;

/// The timer gets its turn after this many, so that a flood cannot delay a tick.
constexpr int kDatagramsPerTurn = 128;
constexpr int kSocketBufferBytes = 4 << 20;

/// The address of this host to which a datagram came, as the control message that sends one from there. A socket on
/// every interface would otherwise send from whichever the route prefers, and a client or its NAT would drop that.
struct LocalAddress {
    static void enable(udp::socket& socket) {
        const int on = 1;
        const bool is_v4 = socket.local_endpoint().address().is_v4();
        setsockopt(socket.native_handle(), is_v4 ? IPPROTO_IP : IPPROTO_IPV6, is_v4 ? IP_PKTINFO : IPV6_RECVPKTINFO,
                   &on, sizeof on);
    }

    /// The routing table still chooses the interface, since the way out may not be the way in.
    void forget_interface() {
        const std::size_t offset = size == CMSG_SPACE(sizeof(in_pktinfo)) ? offsetof(in_pktinfo, ipi_ifindex)
                                                                          : offsetof(in6_pktinfo, ipi6_ifindex);
        std::memset(control.data() + CMSG_LEN(offset), 0, sizeof(int));
    }

    alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(in6_pktinfo))> control{};
    std::size_t size = 0;
};

msghdr message_of(udp::endpoint& peer, std::size_t peer_size, iovec& bytes, LocalAddress& local) {
    return {.msg_name = peer.data(),
            .msg_namelen = static_cast<socklen_t>(peer_size),
            .msg_iov = &bytes,
            .msg_iovlen = 1,
            .msg_control = local.control.data(),
            .msg_controllen = local.size};
}

}  // namespace

protocol::Address resolve_address(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    std::string_view host = text.substr(0, colon);
    const std::string_view digits = colon == std::string_view::npos ? "" : text.substr(colon + 1);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    host = bracketed ? host.substr(1, host.size() - 2) : host;
    std::uint16_t port = 0;
    const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), port);
    if (failure != std::errc{} || end != digits.end() || host.empty() ||
        (!bracketed && host.find(':') != std::string_view::npos)) {
        throw InputError(content::in_quotes(text) + " is not HOST:PORT, such as 127.0.0.1:7777 or [::1]:7777");
    }
    asio::io_context context;
    asio::error_code error;
    const auto results = udp::resolver(context).resolve(host, digits, udp::resolver::numeric_service, error);
    if (error || results.empty()) {
        throw InputError("cannot find the host " + content::in_quotes(host) + ": " + error.message());
    }
    // A name with both kinds of address means its IPv4 one, which more players can reach.
    const auto ipv4 =
        std::find_if(results.begin(), results.end(), [](const auto& r) { return r.endpoint().address().is_v4(); });
    return protocol::address_of((ipv4 == results.end() ? results.begin() : ipv4)->endpoint());
}

struct UdpLoop::Implementation {
    void receive_from_sockets() {
        asio::post(context, [this] {
            const auto take = [this](const protocol::Address& from, protocol::ByteView datagram) {
                host->receive(from, datagram, protocol::steady_now());
                return host->has_client(from);
            };
            if (sockets->receive(kDatagramsPerTurn, take)) receive_from_sockets();
        });
    }

    void receive() {
        socket.async_wait(udp::socket::wait_read, [this](asio::error_code /*error*/) {
            for (int count = 0; count < kDatagramsPerTurn && receive_one(); ++count) {
            }
            receive();
        });
    }

    bool receive_one() {
        udp::endpoint peer;
        iovec bytes{buffer.data(), buffer.size()};
        arrived_at.size = arrived_at.control.size();
        msghdr message = message_of(peer, peer.capacity(), bytes, arrived_at);
        const ssize_t size = recvmsg(socket.native_handle(), &message, 0);
        if (size < 0) return false;
        arrived_at.size = message.msg_controllen;
        arrived_at.forget_interface();
        const protocol::Address from = protocol::address_of(peer);
        // Only a handshake sets where a client is answered from, so no forged datagram can change that.
        if (!host->has_client(from)) newcomer = from;
        host->receive(from, {buffer.data(), static_cast<std::size_t>(size)}, protocol::steady_now());
        if (std::exchange(newcomer, std::nullopt) && host->has_client(from)) {
            std::erase_if(local_addresses, [this](const auto& entry) { return !host->has_client(entry.first); });
            local_addresses[from] = arrived_at;
        }
        return true;
    }

    void update() {
        timer.expires_at(host->update(protocol::steady_now(), unix_now()));
        timer.async_wait([this](asio::error_code cancelled) {
            if (!cancelled) update();
        });
    }

    void offload(std::function<void()> work, std::function<void()> done) {
        workers.run([this, work = std::move(work), done = std::move(done)]() mutable {
            work();
            asio::post(context, [this, finish = std::move(done)] {
                finish();
                update();
            });
        });
    }

    /// A full buffer or an unreachable client is one more lost datagram.
    void send(const protocol::Address& to, protocol::ByteView bytes) {
        if (to.websocket != 0) return sockets->send(to, bytes);
        const auto known = local_addresses.find(to);
        LocalAddress local = to == newcomer                   ? arrived_at
                             : known != local_addresses.end() ? known->second
                                                              : LocalAddress{};
        auto peer = protocol::endpoint_of<udp::endpoint>(to);
        iovec part{const_cast<std::uint8_t*>(bytes.data()), bytes.size()};
        const msghdr message = message_of(peer, peer.size(), part, local);
        sendmsg(socket.native_handle(), &message, 0);
    }

    SocketServer* sockets = nullptr;
    asio::io_context context{1};
    udp::socket socket{context};
    asio::steady_timer timer{context};
    std::array<std::uint8_t, protocol::kReceiveBufferBytes> buffer{};
    /// Of the datagram in hand: where it came to, and its sender if that has no connection.
    LocalAddress arrived_at;
    std::optional<protocol::Address> newcomer;
    std::map<protocol::Address, LocalAddress> local_addresses;
    protocol::Address address;
    std::optional<Host> host;
    /// A session has at most one job at a time, so their number bounds the threads.
    WorkerPool workers{SIZE_MAX};
    std::thread thread;
};

UdpLoop::UdpLoop(const protocol::Address& address) : implementation_(std::make_unique<Implementation>()) {
    try {
        udp::socket& socket = implementation_->socket;
        socket = udp::socket(implementation_->context, protocol::endpoint_of<udp::endpoint>(address));
        socket.non_blocking(true);
        LocalAddress::enable(socket);
        socket.set_option(udp::socket::receive_buffer_size(kSocketBufferBytes));
        socket.set_option(udp::socket::send_buffer_size(kSocketBufferBytes));
        implementation_->address = protocol::address_of(socket.local_endpoint());
    } catch (const asio::system_error& error) {
        throw InputError("cannot listen for UDP on " + to_string(address) + ": " + error.code().message());
    }
}

UdpLoop::~UdpLoop() {
    implementation_->context.stop();
    if (implementation_->thread.joinable()) {
        implementation_->thread.join();
    }
}

protocol::Address UdpLoop::address() const { return implementation_->address; }

void UdpLoop::start(SocketServer& sockets, const protocol::NetcodeServerSettings& settings, const Journal& journal,
                    decltype(HostHooks::succeed) succeed, std::vector<std::shared_ptr<SessionContext>> stored) {
    Implementation& loop = *implementation_;
    loop.sockets = &sockets;
    loop.host.emplace(settings, std::bind_front(&Implementation::send, &loop), journal, protocol::steady_now(),
                      HostHooks{std::bind_front(&Implementation::offload, &loop), std::move(succeed)});
    for (std::shared_ptr<SessionContext>& context : stored) {
        loop.host->resume(std::move(context));
    }
    loop.thread = std::thread([&loop] {
        loop.receive();
        loop.update();
        loop.context.run();
    });
}

void UdpLoop::notice_socket_datagrams() { implementation_->receive_from_sockets(); }

void UdpLoop::with_host(const std::function<void(Host&)>& job) {
    // The exception goes round the future, so that this thread alone owns it: ThreadSanitizer cannot see the count by
    // which the standard library would share it.
    std::exception_ptr failure;
    const auto finished = std::make_shared<std::promise<void>>();
    std::future<void> done = finished->get_future();
    asio::post(implementation_->context, [this, &job, &failure, finished] {
        try {
            job(*implementation_->host);
        } catch (...) {
            failure = std::current_exception();
        }
        finished->set_value();
    });
    done.get();
    if (failure) std::rethrow_exception(failure);
}

}  // namespace crumple::server
