#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "crumple/client_types.h"
#include "crumple/error.h"
#include "crumple/view.h"

namespace crumple {

/// One connection to a session. It starts no thread, and one thread at a time may use it.
///
/// Everything that it shows is of one moment, slightly in the past so that motion is smooth, but for the bodies that it
/// predicts. Spans, pointers and references that it returns are good until the next `update`.
class Client {
public:
    /// Starts to connect. Throws InputError unless `token` is a netcode connect token of 2,048 bytes.
    explicit Client(std::span<const std::uint8_t> token, const ClientOptions& options = {});
    Client(Client&& other) noexcept;
    Client& operator=(Client&& other) noexcept;
    /// Tells the server, which frees the seat at once.
    ~Client();

    /// Sends, receives and moves the shown world on. Call it once a frame; it never blocks.
    void update();
    /// Ends it and tells the server, as destroying it does. With `own_transport`, take the datagrams that say so.
    void leave();

    /// With `own_transport`: queues a datagram from the server for the next `update`. Returns false, and drops it, if
    /// 1,024 are queued already, or it is empty or over 1,200 bytes.
    bool receive_datagram(std::span<const std::uint8_t> bytes);
    /// With `own_transport`: up to `limit` of the datagrams to send, oldest first and each only once. They are good
    /// until the next call. Take them after each `update`: only the newest 1,024 wait.
    std::span<const OutgoingDatagram> take_datagrams(std::size_t limit = SIZE_MAX);
    std::size_t waiting_datagrams() const;

    /// Held until the next call. Values are clamped to their ranges.
    void set_input(const Input& input);
    /// Where a spectator is looking from. The picture is most exact near it, and without one equally so everywhere.
    void set_viewpoint(const std::array<double, 3>& position);
    /// Changes the three options that make the network worse. Throws InputError for values out of range.
    void set_conditions(double latency_ms, double jitter_ms, double loss_percent);

    /// Sends up to 900 bytes to the game's rules, reliably and in order. Throws InputError for more. Returns false, and
    /// sends nothing, unless it is playing. A client that sends over 120 in a second is dismissed.
    bool send_message(std::span<const std::uint8_t> data);
    /// Those from the game's rules that the last `update` received.
    std::span<const std::vector<std::uint8_t>> messages() const;

    ClientStatus status() const;
    /// Why it has ended, in words for the player.
    const std::string& end_reason() const;
    /// While joining, how much of the download under way has come, from 0 to 1.
    double join_progress() const;
    LinkStatistics statistics() const;
    /// How fast the session runs against real time. It is under 1 while the server cannot keep up.
    double server_speed() const;

    /// The entity that input controls. A spectator has none.
    std::optional<std::uint32_t> seat() const;
    /// The server's tick that is shown, with its fraction.
    double tick() const;

    /// All that there is to draw. The reference lasts as long as the client; the members below are short for its own.
    const View& view() const;
    /// In no particular order.
    std::span<const Entity> entities() const;
    std::span<const Body> bodies() const;
    std::span<const Flag> flags() const;
    /// What came within earshot in the last `update`. Those that matter always come, and only once.
    std::span<const Hit> hits() const;
    /// The nearest, while the session's admin has them turned on.
    std::span<const Contact> contacts() const;
    /// Null if there is none with this id.
    const Entity* find_entity(std::uint32_t id) const;
    const Body* find_body(std::uint32_t id) const;
    /// The world's key-value data. Empty if the key is not set.
    std::string data(const std::string& key) const;
    /// What the rules keep for this player and for their team, and show to nobody else. It is as new as can be, and so
    /// slightly ahead of what is shown.
    const std::map<std::string, std::string>& own_data() const;

private:
    struct Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple
