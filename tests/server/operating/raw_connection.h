#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string>

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace crumple::server {

/// A TCP connection to a test's server on loopback, which sends only the bytes that it is given.
class RawConnection {
public:
    /// It comes from 127.0.0.`host`.
    RawConnection(std::uint16_t port, std::string_view bytes, std::uint8_t host = 1)
        : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        const sockaddr_in from{AF_INET, 0, {htonl(INADDR_LOOPBACK - 1 + host)}};
        const sockaddr_in to{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
        // Only there to end a test that has failed.
        const timeval limit{60, 0};
        ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
        EXPECT_EQ(::bind(socket_, reinterpret_cast<const sockaddr*>(&from), sizeof from), 0);
        EXPECT_EQ(::connect(socket_, reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
        send(bytes);
    }
    RawConnection(const RawConnection&) = delete;
    RawConnection& operator=(const RawConnection&) = delete;
    ~RawConnection() { ::close(socket_); }

    void send(std::string_view bytes) const { ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

    /// Waits for more. Empty once the server has closed the connection.
    std::string receive(std::size_t most = 4096, int flags = 0) const {
        std::string text(most, ' ');
        text.resize(std::max<ssize_t>(::recv(socket_, text.data(), text.size(), flags), 0));
        return text;
    }

    /// Such as "HTTP/1.1 200".
    std::string status() const { return receive(12, MSG_WAITALL); }

    std::string receive_all() const {
        std::string text;
        for (std::string more; !(more = receive()).empty();) text += more;
        return text;
    }

    /// Whether the server has neither answered nor closed it.
    bool is_waiting() const {
        char byte = 0;
        return ::recv(socket_, &byte, 1, MSG_DONTWAIT | MSG_PEEK) < 0 && errno == EAGAIN;
    }

private:
    int socket_;
};

}  // namespace crumple::server
