#include "client/connection/udp_port.h"

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>

#include "protocol/transport/endpoint.h"

namespace crumple::client {

using asio::ip::udp;

struct UdpPort::Socket {
    /// Holds a download's burst while the game draws a frame.
    static constexpr int kQueueBytes = 1 << 20;

    void open(const udp& wanted) {
        udp::socket fresh(context);
        fresh.open(wanted);
        fresh.non_blocking(true);
        fresh.set_option(udp::socket::receive_buffer_size(kQueueBytes));
        socket = std::move(fresh);
        family = wanted;
    }

    asio::io_context context{1};
    udp::socket socket{context};
    std::optional<udp> family;
};

UdpPort::UdpPort() : socket_(std::make_unique<Socket>()) {}
UdpPort::~UdpPort() = default;

void UdpPort::send(const protocol::Address& to, protocol::ByteView bytes) {
    const auto endpoint = protocol::endpoint_of<udp::endpoint>(to);
    try {
        if (socket_->family != endpoint.protocol()) {
            socket_->open(endpoint.protocol());
        }
    } catch (const asio::system_error&) {
        return;  // A token may name an IPv6 address first, on a machine without IPv6.
    }
    asio::error_code ignored;
    socket_->socket.send_to(asio::buffer(bytes.data(), bytes.size()), endpoint, 0, ignored);
}

std::optional<protocol::Datagram> UdpPort::receive() {
    std::array<std::uint8_t, protocol::kReceiveBufferBytes> buffer{};
    udp::endpoint sender;
    asio::error_code error;
    const std::size_t size = socket_->socket.receive_from(asio::buffer(buffer), sender, 0, error);
    if (error) {
        return std::nullopt;
    }
    return protocol::Datagram{.from = protocol::address_of(sender), .bytes = {buffer.begin(), buffer.begin() + size}};
}

}  // namespace crumple::client
