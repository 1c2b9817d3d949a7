#include "server/runtime/udp_loop.h"

#include <charconv>
#include <future>
#include <thread>

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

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
    void receive() {
        socket.async_receive_from(asio::buffer(buffer), sender, [this](asio::error_code error, std::size_t size) {
            for (int count = 1; !error; ++count) {
                host->receive(protocol::address_of(sender), {buffer.data(), size}, protocol::steady_now());
                if (count == kDatagramsPerTurn) {
                    break;
                }
                size = socket.receive_from(asio::buffer(buffer), sender, 0, error);
            }
            receive();
        });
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
        asio::error_code ignored;
        socket.send_to(asio::buffer(bytes.data(), bytes.size()), protocol::endpoint_of<udp::endpoint>(to), 0, ignored);
    }

    asio::io_context context{1};
    udp::socket socket{context};
    asio::steady_timer timer{context};
    std::array<std::uint8_t, protocol::kReceiveBufferBytes> buffer{};
    udp::endpoint sender;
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

void UdpLoop::start(const protocol::NetcodeServerSettings& settings, const Journal& journal,
                    decltype(HostHooks::succeed) succeed, std::vector<std::unique_ptr<Session>> sessions) {
    Implementation& loop = *implementation_;
    loop.host.emplace(settings, std::bind_front(&Implementation::send, &loop), journal, protocol::steady_now(),
                      HostHooks{std::bind_front(&Implementation::offload, &loop), std::move(succeed)});
    for (std::unique_ptr<Session>& session : sessions) {
        loop.host->add(std::move(session));
    }
    loop.thread = std::thread([&loop] {
        loop.receive();
        loop.update();
        loop.context.run();
    });
}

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
