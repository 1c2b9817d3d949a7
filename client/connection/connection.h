#pragma once

#include <map>
#include <memory>
#include <utility>

#include "client/connection/asset_receiver.h"
#include "client/connection/hit_queue.h"
#include "client/connection/input_pacer.h"
#include "client/prediction/hit_ledger.h"
#include "client/view/presentation.h"
#include "protocol/replication/messages.h"
#include "protocol/transport/link.h"
#include "protocol/transport/resuming_client.h"
#include "sim/core/structure.h"

namespace crumple::client {

/// All of a client but its socket and its clock, so that tests can run it on a fake network.
class Connection {
public:
    /// Throws InputError for a malformed token.
    Connection(protocol::ByteView token, const ClientOptions& options, const protocol::SendDatagram& send,
               protocol::Time now);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    /// Before the first `receive`. Throws InputError for a pack that cannot be read.
    void configure(const AssetOptions& options) { asset_receiver_.configure(options); }

    void receive(const protocol::Address& from, protocol::ByteView datagram, protocol::Time now);
    void update(protocol::Time now);
    void set_input(const Input& input);
    void set_viewpoint(const std::array<double, 3>& position);
    bool send_game_message(protocol::ByteView data);
    /// Since the last call.
    std::vector<protocol::Bytes> take_game_messages() { return std::exchange(game_messages_, {}); }
    void leave() { end("this client left"); }

    ClientStatus status() const { return status_; }
    const std::string& end_reason() const { return end_reason_; }
    double join_progress() const {
        return stream_ ? 1 : asset_receiver_.progress().value_or(link_.incoming_message_progress());
    }
    LinkStatistics statistics() const;
    double server_speed() const { return server_speed_; }
    /// Nothing while the tuning is the scene's own.
    const std::optional<protocol::Retuning>& retuning() const { return retuning_; }
    const std::map<std::string, std::string>& own_data() const { return own_data_; }

    std::optional<std::uint32_t> seat() const { return seat_; }
    double tick() const;
    const View& view() const { return presentation_.view(); }
    const ShownScene& scene() const { return presentation_.scene(); }
    std::span<const Contact> contacts() const { return contacts_; }
    /// Once it is playing.
    const std::vector<sim::Asset>& assets() const;
    /// As of the newest change received, which is ahead of the view.
    const sim::Structure& structure() const { return structure_; }

private:
    /// What starts afresh with each State.
    struct Stream;

    /// The session has been restored, and knows nothing of what it had sent.
    void join_again(protocol::Time now);
    void handle_frame(protocol::ByteView bytes, protocol::Time now);
    void handle_contacts(const protocol::Contacts& contacts);
    void show();
    void report(const protocol::Hit& hit, bool is_predicted);
    /// Puts what the client knows of its own character ahead of the server into the picture.
    void show_own_character();
    /// The viewpoint, or else where the seat is.
    std::optional<std::array<double, 3>> focus() const;
    void send_viewpoint(protocol::Time now);
    void handle_message(protocol::ByteView message, protocol::Time now);
    protocol::Welcome& welcome();
    void handle_state(const protocol::State& state, protocol::Time now);
    void handle_change(protocol::ByteView bytes);
    void send(const protocol::ClientMessage& message);
    protocol::Link::Frame input_frame(protocol::Time now);
    void flush(const protocol::Link::Frame& frame, protocol::Time now);
    void end(const std::string& reason);

    ClientOptions options_;
    protocol::Time started_;
    LinkStatistics statistics_;
    protocol::ResumingClient netcode_;
    protocol::Link link_;
    ClientStatus status_ = ClientStatus::kConnecting;
    std::string end_reason_;
    bool said_hello_ = false;
    std::uint32_t epoch_ = 0;

    std::optional<protocol::Welcome> welcome_;

    std::optional<std::uint32_t> seat_;
    sim::Structure structure_;
    Presentation presentation_{options_.simulate_cloth};
    AssetReceiver asset_receiver_{presentation_};
    std::unique_ptr<Stream> stream_;
    /// They outlast a resync, but not a scene.
    HitQueue hits_;
    HitLedger foreseen_hits_;

    protocol::PlayerInput wanted_input_;
    /// The tick that was shown when that was last set.
    std::optional<double> seen_tick_;
    /// For a player, from the first State.
    std::optional<InputPacer> input_;

    std::optional<sim::WorldPoint> viewpoint_;
    std::optional<sim::WorldPoint> sent_viewpoint_;
    protocol::Time last_viewpoint_;
    std::vector<Contact> contacts_;
    std::vector<protocol::Bytes> game_messages_;
    double server_speed_ = 1;
    std::optional<protocol::Retuning> retuning_;
    std::map<std::string, std::string> own_data_;
    protocol::ControlLocks locks_;
};

}  // namespace crumple::client
