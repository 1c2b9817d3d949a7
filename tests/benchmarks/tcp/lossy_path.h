#pragma once

#include <array>
#include <deque>
#include <random>
#include <thread>

#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "protocol/transport/datagram.h"
#include "tests/support/process.h"

namespace crumple::testing {

/// Moves this thread, and those that it starts later, to a new network namespace whose only way out is a TUN device
/// with these addresses. Returns the device's descriptor.
inline int enter_new_network(const std::vector<protocol::Address>& addresses) {
    const int device = unshare(CLONE_NEWNET) == 0 ? open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    ifreq request{};
    request.ifr_flags = IFF_TUN | IFF_NO_PI;
    if (device < 0 || ioctl(device, TUNSETIFF, &request) != 0) {
        throw std::runtime_error("cannot make a network namespace with a TUN device: this needs root");
    }
    std::string script = "ip link set tun0 up";
    for (const protocol::Address& address : addresses)
        script += " && ip addr add " + host_text(address) + "/24 dev tun0";
    if (Process({"/bin/sh", "-ec", script}).wait().exit_code != 0) throw std::runtime_error("iproute2's ip has failed");
    return device;
}

/// Carries IPv4 packets between a server's TUN device and its clients', late, and loses some at random.
class LossyPath {
public:
    /// The share that is lost in each direction, by the last byte of the client's address.
    using Losses = std::array<double, 256>;

    LossyPath(int server, int clients, protocol::Duration one_way, const Losses& losses)
        : devices_{{{server, POLLIN, 0}, {clients, POLLIN, 0}}}, one_way_(one_way), losses_(losses) {}

private:
    struct Packet {
        protocol::Time due;
        int device = 0;
        protocol::Bytes bytes;
    };

    void carry() {
        poll(devices_.data(), devices_.size(), 1);
        // Where IPv4's header has the last byte of the destination, and of the source.
        constexpr std::array<std::size_t, 2> kClientByte = {19, 15};
        std::array<std::uint8_t, 2048> bytes{};
        for (std::size_t side = 0; side < 2; ++side) {
            for (ssize_t size = 0; (size = read(devices_[side].fd, bytes.data(), bytes.size())) > 0;) {
                if (std::bernoulli_distribution(losses_[bytes[kClientByte[side]]])(random_)) continue;
                on_the_way_.push_back(
                    {protocol::steady_now() + one_way_, devices_[1 - side].fd, {bytes.begin(), bytes.begin() + size}});
            }
        }
        for (; !on_the_way_.empty() && on_the_way_.front().due <= protocol::steady_now(); on_the_way_.pop_front()) {
            const Packet& packet = on_the_way_.front();
            std::ignore = write(packet.device, packet.bytes.data(), packet.bytes.size());
        }
    }

    std::array<pollfd, 2> devices_;
    protocol::Duration one_way_;
    Losses losses_;
    std::mt19937 random_{1};
    std::deque<Packet> on_the_way_;
    std::jthread thread_{[this](const std::stop_token& stop) {
        while (!stop.stop_requested()) carry();
    }};
};

}  // namespace crumple::testing
