// For http_server.cpp alone, since it includes the library.
#pragma once

#include <atomic>

#include <httplib.h>
#include <poll.h>

#include "server/http/http_server.h"
#include "server/platform/worker_pool.h"

namespace crumple::server {

/// The library's own stream times each read alone and counts no headers, so a client could trickle bytes for ever.
class GuardedStream : public httplib::Stream {
public:
    using Clock = std::chrono::steady_clock;

    GuardedStream(socket_t connection, const std::atomic<socket_t>& listener)
        : socket_(connection), listener_(listener) {}

    void end_head() { allowance_ = SIZE_MAX; }

    bool is_readable() const override { return !unread_.empty() || wait_for(POLLIN, deadline_); }
    bool is_writable() const override { return wait_for(POLLOUT, Clock::now() + HttpServer::kWriteTime); }

    ssize_t read(char* out, std::size_t size) override {
        if (allowance_ == 0 || !is_readable()) return -1;
        if (unread_.empty()) {
            const ssize_t received = ::recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT);
            if (received <= 0) return received;
            unread_ = {buffer_.data(), static_cast<std::size_t>(received)};
        }
        const std::size_t count = unread_.copy(out, std::min(size, allowance_));
        unread_.remove_prefix(count);
        allowance_ -= count;
        return static_cast<ssize_t>(count);
    }

    ssize_t write(const char* bytes, std::size_t size) override {
        for (std::size_t done = 0; done < size;) {
            if (!is_writable()) return -1;
            const ssize_t sent = ::send(socket_, bytes + done, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
            if (sent < 0 && errno != EAGAIN && errno != EINTR) return -1;
            done += std::max<ssize_t>(sent, 0);
        }
        return static_cast<ssize_t>(size);
    }

    void get_remote_ip_and_port(std::string& ip, int& /*port*/) const override {
        sockaddr_storage address{};
        auto* peer = reinterpret_cast<sockaddr*>(&address);
        socklen_t size = sizeof address;
        std::array<char, NI_MAXHOST> text{};
        if (::getpeername(socket_, peer, &size) == 0) {
            ::getnameinfo(peer, size, text.data(), NI_MAXHOST, nullptr, 0, NI_NUMERICHOST);
        }
        ip = text.data();
    }
    /// No route asks for it.
    void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
    socket_t socket() const override { return socket_; }

private:
    /// It does not keep a server that is stopping waiting.
    bool wait_for(short event, Clock::time_point until) const {
        constexpr int kSliceMs = 100;
        pollfd watched{socket_, event, 0};
        while (Clock::now() < until) {
            if (::poll(&watched, 1, kSliceMs) > 0) return true;
            if (listener_ == INVALID_SOCKET) break;
        }
        return false;
    }

    socket_t socket_;
    const std::atomic<socket_t>& listener_;
    Clock::time_point deadline_ = Clock::now() + HttpServer::kRequestTime;
    std::size_t allowance_ = HttpServer::kMaxHeadBytes;
    std::array<char, 4096> buffer_{};
    std::string_view unread_;
};

/// Gives each connection a thread and one request, so that a stalled client holds up no other.
class GuardedServer : public httplib::Server {
public:
    GuardedServer() {
        new_task_queue = [] { return new OnAcceptingThread; };
    }

private:
    struct OnAcceptingThread : httplib::TaskQueue {
        void enqueue(std::function<void()> accepted) override { accepted(); }
        void shutdown() override {}
    };

    bool process_and_close_socket(socket_t connection) override {
        if (workers_.unfinished() >= HttpServer::kMaxConnections) {
            constexpr std::string_view kBusy =
                "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\n"
                "{\"error\": \"the server has too many connections\"}\n";
            ::send(connection, kBusy.data(), kBusy.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
            return ::close(connection) == 0;
        }
        workers_.run([this, connection] {
            GuardedStream stream(connection, svr_sock_);
            bool closed = false;
            process_request(stream, true, closed, [&](httplib::Request&) { stream.end_head(); });
            ::shutdown(connection, SHUT_RDWR);
            ::close(connection);
        });
        return true;
    }

    WorkerPool workers_{HttpServer::kMaxConnections};
};

}  // namespace crumple::server
