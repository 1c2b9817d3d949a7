// The viewer talks to the `crumple` that started it, which talks to the server's HTTP routes or is the server.
// So the viewer needs no HTTP, and never holds the admin token.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

namespace crumple::viewer {

/// Where the viewer finds its end of the channel.
inline constexpr int kChannelDescriptor = 3;
/// The viewer's exit code when it gets no window or no OpenGL.
inline constexpr int kNoGraphicsExitCode = 4;

struct Message {
    enum class Kind : std::uint8_t {
        // From the viewer.
        /// Ask for a player's token, or a spectator's.
        kJoin,
        kWatch,
        /// It has its seat and the world.
        kJoined,
        /// The JSON for the session's `commands` route, or for its `debug` route.
        kCommand,
        kDebug,
        /// Asks to start a local scene afresh, in the seat that the text names, if it names one.
        kReload,

        // To the viewer.
        /// A connect token's bytes. It leaves any session that it is in.
        kToken,
        /// Something to tell the player, or something that went wrong.
        kNotice,
        kProblem,
    };

    Kind kind = Kind::kJoin;
    std::string text;
};

/// One end of a pair of local sockets. It never blocks.
class Channel {
public:
    /// It owns the descriptor.
    explicit Channel(int descriptor) : descriptor_(descriptor) {}
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel() { close(); }

    /// Text past 8 KiB is cut off. What the other end has no room for goes during later calls of either function.
    void send(Message::Kind kind, const std::string& text = {});
    std::optional<Message> receive();

    void close();
    /// Also once `receive` has found that the other end has gone.
    bool is_closed() const { return descriptor_ < 0; }

private:
    void flush();

    int descriptor_;
    std::deque<std::string> unsent_;
};

}  // namespace crumple::viewer
