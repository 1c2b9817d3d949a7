#pragma once

#include <memory>
#include <string_view>

#include "server/http/socket_server.h"
#include "server/sessions/host.h"

namespace crumple::server {

/// Reads HOST:PORT, where HOST is a name, an IPv4 address or an IPv6 address in brackets. Throws InputError.
protocol::Address resolve_address(std::string_view text);

/// The UDP socket, the clock and the threads that drive a Host. The datagrams of WebSockets pass through it too.
class UdpLoop {
public:
    /// Binds, or throws InputError.
    explicit UdpLoop(const protocol::Address& address);
    ~UdpLoop();

    protocol::Address address() const;
    /// The stored sessions are known before any datagram is read, so that none of their clients is turned away.
    /// The sockets must outlive it.
    void start(SocketServer& sockets, const protocol::NetcodeServerSettings& settings, const Journal& journal,
               decltype(HostHooks::succeed) succeed, std::vector<std::shared_ptr<SessionContext>> stored);
    /// Runs a job on the host's thread, waits for it and passes on what it throws. For any thread but the loop's own.
    void with_host(const std::function<void(Host&)>& job);
    /// For SocketServer::start.
    void notice_socket_datagrams();

private:
    struct Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple::server
