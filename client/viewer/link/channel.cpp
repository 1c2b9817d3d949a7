#include "client/viewer/link/channel.h"

#include <array>
#include <cerrno>
#include <utility>

#include <sys/socket.h>
#include <unistd.h>

namespace crumple::viewer {
namespace {

constexpr std::size_t kMaxTextBytes = 8192;

}  // namespace

void Channel::send(Message::Kind kind, const std::string& text) {
    unsent_.push_back(static_cast<char>(kind) + text.substr(0, kMaxTextBytes));
    flush();
}

void Channel::flush() {
    for (; !unsent_.empty(); unsent_.pop_front()) {
        const std::string& packet = unsent_.front();
        if (::send(descriptor_, packet.data(), packet.size(), MSG_DONTWAIT | MSG_NOSIGNAL) < 0 && errno == EAGAIN)
            return;
    }
}

std::optional<Message> Channel::receive() {
    flush();
    std::array<char, 1 + kMaxTextBytes> packet{};
    const ssize_t size = recv(descriptor_, packet.data(), packet.size(), MSG_DONTWAIT);
    if (size > 0) return Message{static_cast<Message::Kind>(packet[0]), {packet.begin() + 1, packet.begin() + size}};
    if (size == 0 || (errno != EAGAIN && errno != EINTR)) close();
    return std::nullopt;
}

void Channel::close() {
    if (!is_closed()) ::close(std::exchange(descriptor_, -1));
}

}  // namespace crumple::viewer
