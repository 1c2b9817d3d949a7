#pragma once

#include <cerrno>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/connection/connection.h"

namespace crumple::testing {

inline constexpr protocol::Address kLoopback{.octets = {127, 0, 0, 1}};

/// An IPv4 socket from one address to another, which carries datagrams as they are.
class Carrier {
public:
    Carrier(const protocol::Address& server, const protocol::Address& from, int type = SOCK_DGRAM, int buffer_bytes = 0)
        : socket_(::socket(AF_INET, type | SOCK_CLOEXEC, 0)) {
        if (buffer_bytes > 0) ::setsockopt(socket_, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
        // Only there to end a test that has failed.
        const timeval limit{60, 0};
        ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
        for (const auto& [call, address] :
             {std::pair<decltype(&::connect), protocol::Address>(&::bind, from), {&::connect, server}}) {
            sockaddr_in native{AF_INET, htons(address.port)};
            std::memcpy(&native.sin_addr, address.octets.data(), sizeof native.sin_addr);
            if (call(socket_, reinterpret_cast<const sockaddr*>(&native), sizeof native) != 0) {
                ::close(socket_);
                throw std::runtime_error("cannot use " + to_string(address));
            }
        }
    }
    Carrier(const Carrier&) = delete;
    Carrier& operator=(const Carrier&) = delete;
    virtual ~Carrier() { ::close(socket_); }

    virtual void send(protocol::ByteView datagram) { write(datagram); }
    /// Those that have arrived. It does not wait.
    virtual std::vector<protocol::Bytes> receive() {
        std::vector<protocol::Bytes> datagrams;
        while (std::optional<protocol::Bytes> datagram = read(MSG_DONTWAIT)) datagrams.push_back(*datagram);
        return datagrams;
    }

    std::uint16_t port() const {
        sockaddr_in native{};
        socklen_t size = sizeof native;
        ::getsockname(socket_, reinterpret_cast<sockaddr*>(&native), &size);
        return ntohs(native.sin_port);
    }
    /// Whether reading has come to the end.
    bool is_closed() const { return is_closed_; }

protected:
    int descriptor() const { return socket_; }
    void write(protocol::ByteView bytes) const { ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }
    std::optional<protocol::Bytes> read(int flags, std::size_t most = 2048) {
        protocol::Bytes bytes(most);
        const ssize_t size = ::recv(socket_, bytes.data(), bytes.size(), flags);
        is_closed_ = is_closed_ || size == 0 || (size < 0 && errno == ECONNRESET);
        if (size <= 0) return std::nullopt;
        bytes.resize(size);
        return bytes;
    }

private:
    int socket_;
    bool is_closed_ = false;
};

/// The client's side of RFC 6455, written out so that it shares no code with the server and can break the rules.
class WebSocket : public Carrier {
public:
    enum Opcode : std::uint8_t { kText = 1, kBinary = 2, kClose = 8, kPing = 9 };

    /// It waits for the server's answer.
    explicit WebSocket(const protocol::Address& server, const protocol::Address& from = kLoopback,
                       const std::string& headers = "", int buffer_bytes = 0)
        : Carrier(server, from, SOCK_STREAM, buffer_bytes) {
        const int on = 1;
        ::setsockopt(descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        const std::string request =
            "GET /v1/socket HTTP/1.1\r\nHost: game\r\nOrigin: https://elsewhere.example\r\nUpgrade: websocket\r\n"
            "Connection: keep-alive, Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAECAwQFBgcICQoLDA0ODw==\r\n" +
            headers + "\r\n";
        write(protocol::Bytes(request.begin(), request.end()));
        for (std::optional<protocol::Bytes> byte; !head_.ends_with("\r\n\r\n") && (byte = read(0, 1));) {
            head_ += static_cast<char>(byte->front());
        }
    }

    /// The HTTP status, which is 101 if it has opened.
    int status() const { return head_.size() > 12 ? std::stoi(head_.substr(9, 3)) : 0; }
    /// 0 until `receive` has come to the server's closing frame.
    int close_code() const { return close_code_; }

    void send(protocol::ByteView datagram) override { send_frame(kBinary, datagram); }

    void send_frame(Opcode opcode, protocol::ByteView body) const {
        constexpr std::array<std::uint8_t, 4> kMask = {0x11, 0x22, 0x33, 0x44};
        protocol::Bytes frame = {static_cast<std::uint8_t>(0x80U | opcode),
                                 static_cast<std::uint8_t>(0x80U | std::min(body.size(), kLongForm))};
        if (body.size() >= kLongForm) {
            frame.push_back(static_cast<std::uint8_t>(body.size() >> 8U));
            frame.push_back(static_cast<std::uint8_t>(body.size()));
        }
        for (const std::uint8_t byte : kMask) frame.push_back(byte);
        for (std::size_t i = 0; i < body.size(); ++i) frame.push_back(body[i] ^ kMask[i % kMask.size()]);
        write(frame);
    }

    std::vector<protocol::Bytes> receive() override {
        for (const protocol::Bytes& more : Carrier::receive()) unread_.insert(unread_.end(), more.begin(), more.end());
        std::vector<protocol::Bytes> messages;
        protocol::ByteView rest = unread_;
        while (rest.size() >= 2) {
            const std::size_t start = rest[1] == kLongForm ? 4 : 2;
            if (rest.size() < start) break;
            const std::size_t size = rest[1] == kLongForm ? rest[2] * 256 + rest[3] : rest[1];
            if (rest.size() < start + size) break;
            const protocol::ByteView body = rest.subspan(start, size);
            if (rest[0] == (0x80U | kBinary)) messages.emplace_back(body.begin(), body.end());
            if (rest[0] == (0x80U | kClose) && size >= 2) {
                close_code_ = body[0] * 256 + body[1];
                send_frame(kClose, body.first(2));
            }
            rest = rest.subspan(start + size);
        }
        unread_ = protocol::Bytes(rest.begin(), rest.end());
        return messages;
    }

private:
    /// From this length on, two more bytes hold it.
    static constexpr std::size_t kLongForm = 126;

    std::string head_;
    protocol::Bytes unread_;
    int close_code_ = 0;
};

/// A client whose datagrams go by whatever carrier it has at the time, as a browser's do.
struct SocketPlayer {
    SocketPlayer(protocol::ByteView token, std::unique_ptr<Carrier> first, bool predicts = false)
        : carrier(std::move(first)),
          named_server(protocol::read_token(token).value().terms.servers.front()),
          connection(
              token, {.simulate_cloth = false, .predict = predicts},
              [this](const protocol::Address&, protocol::ByteView datagram) {
                  if (carrier) carrier->send(datagram);
              },
              protocol::steady_now()) {}

    /// Returns whether there was any.
    bool receive() {
        const std::vector<protocol::Bytes> datagrams = carrier ? carrier->receive() : std::vector<protocol::Bytes>{};
        for (const auto& datagram : datagrams) connection.receive(named_server, datagram, protocol::steady_now());
        return !datagrams.empty();
    }

    void update() {
        receive();
        connection.update(protocol::steady_now());
    }

    bool is_playing() const { return connection.status() == ClientStatus::kPlaying; }

    std::unique_ptr<Carrier> carrier;
    protocol::Address named_server;
    client::Connection connection;
};

}  // namespace crumple::testing
