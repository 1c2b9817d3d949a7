#pragma once

#include <map>
#include <string_view>

#include "protocol/transport/netcode_packet.h"
#include "protocol/transport/rate_limiter.h"
#include "protocol/transport/resume.h"
#include "protocol/transport/token_history.h"

namespace crumple::protocol {

/// Why a datagram was not acted on.
enum class Refusal {
    kMalformed,
    kWrongProtocol,
    kTokenExpired,
    kTokenPredatesStart,
    kTokenInvalid,
    kWrongServer,
    kAddressInUse,
    kClientIdInUse,
    kTokenFromOtherAddress,
    kTokenSpent,
    kHistoryFull,
    kServerFull,
    kUnknownSender,
    kBadPacket,
    kResumeInvalid,
    kResumeTooLate,
    kResumeTooOften,
    kTokenOutlastsLifetime,
};
/// In the order of `Refusal`.
inline constexpr auto kRefusalNames = std::to_array<std::string_view>(
    {"malformed", "wrong_protocol", "token_expired", "token_predates_start", "token_invalid", "wrong_server",
     "address_in_use", "client_id_in_use", "token_from_other_address", "token_spent", "history_full", "server_full",
     "unknown_sender", "bad_packet", "resume_invalid", "resume_too_late", "resume_too_often",
     "token_outlasts_lifetime"});
using RefusalCounts = std::array<std::uint64_t, kRefusalNames.size()>;

struct NetcodeServerSettings {
    std::uint64_t protocol_id = 0;
    Key private_key{};
    /// A token must name one of these.
    std::vector<Address> public_addresses;
    /// A request shows only when its token expires, so this must match the issuer's for `started` to mean anything.
    /// A token that expires later than this from now is refused, since it would pass for new after a restart.
    std::uint32_t token_lifetime_seconds = 30;
    /// Tokens issued before this second are refused, since an earlier server with the same key may have spent them.
    UnixSeconds started = 0;
    std::uint32_t max_clients = 1024;
    std::size_t token_history_capacity = 131'072;
    /// Seals resume credentials. A server that is to take its clients back after a restart needs the same one again.
    Key resume_secret = random_key();
};

/// The server's side of netcode 1.02. A connected client is known by its address.
class NetcodeServer {
public:
    /// Tokens that one credential buys from one network. It is the pace at which a client asks.
    static constexpr double kResumesPerSecond = 5;
    static constexpr std::size_t kMaxApplicants = 16'384;

    class Listener {
    public:
        virtual ~Listener() = default;
        virtual void on_connect(const Address& client, std::uint64_t client_id, const UserData& user_data) = 0;
        virtual void on_payload(const Address& client, ByteView payload) = 0;
        /// The client left. It is not called for `NetcodeServer::disconnect`.
        virtual void on_disconnect(const Address& client) = 0;
        virtual void on_timeout(const Address& client) { on_disconnect(client); }
        /// The connection goes on from another address.
        virtual void on_move(const Address& /*from*/, const Address& /*to*/) {}
        /// The epoch of the session that a credential's user data leads back to. Nothing if it leads nowhere now.
        virtual std::optional<std::uint32_t> epoch_to_resume(const UserData& /*user_data*/) { return std::nullopt; }
    };

    NetcodeServer(NetcodeServerSettings settings, SendDatagram send, Listener& listener);

    /// Moves the clocks that the other calls go by, sends keep-alives and drops silent clients.
    void update(Time now, UnixSeconds unix_now);
    void receive(const Address& from, ByteView datagram);
    /// At most `kMaxPayloadBytes`. Does nothing if the client has gone.
    void send_payload(const Address& client, ByteView payload);
    void disconnect(const Address& client);
    /// Without a word to the client, which may have gone on from another address.
    void forget(const Address& client) { clients_.erase(client); }
    /// It resumes into a connection with this user data.
    ResumeCredential credential_for(const UserData& user_data) const {
        return make_credential(user_data, settings_.resume_secret);
    }

    bool has_client(const Address& address) const { return clients_.contains(address); }
    std::size_t client_count() const { return clients_.size(); }
    const RefusalCounts& refusals() const { return refusals_; }

private:
    /// A client that has been challenged and has yet to answer.
    struct Applicant {
        PrivateToken token;
        TokenHistory::Id token_id{};
        Time challenged;
        UnixSeconds expires = 0;
        /// The least sequence number of a further request to move, so that none can be replayed.
        std::uint64_t next_move = 0;
        /// Its token has connected, and its answer can only bring that connection here.
        bool is_connected_elsewhere = false;
    };
    struct Client {
        PrivateToken token;
        TokenHistory::Id token_id{};
        std::uint32_t index = 0;
        Time last_sent;
        Time last_received;
        std::uint64_t sequence = 0;
        bool confirmed = false;
        ReplayWindow window;
        std::uint64_t next_move = 0;
        /// Where it has been challenged, having asked to move.
        std::optional<Address> moving_to;
    };

    void follow_clock(UnixSeconds unix_now);
    void make_room_for_applicant();
    std::optional<Refusal> handle_request(const Address& from, ByteView datagram);
    std::optional<Refusal> check_token(const Address& from, const ConnectionRequest& request,
                                       const PrivateToken& token);
    std::optional<Refusal> handle_resume(const Address& from, ByteView datagram);
    std::optional<Refusal> handle_move(const Address& from, ByteView datagram);
    std::optional<Refusal> finish_move(const Address& to, const TokenHistory::Id& token);
    std::optional<Refusal> handle_response(const Address& from, ByteView datagram);
    std::optional<Refusal> handle_connected(const Address& from, Client& client, ByteView datagram);
    bool answers_challenge(const Address& from, ByteView response, const PrivateToken& token) const;
    bool is_connected(std::uint64_t client_id) const;
    /// Whether a newcomer can connect. A full server drops a client of a network that holds far more than its share.
    bool make_room_for_client(const Address& newcomer);
    std::uint32_t free_index() const;
    void send_challenge(const Address& to, const PrivateToken& token);
    void send_handshake(const Address& to, const PrivateToken& token, PacketType type, ByteView body);
    void send_keep_alive(const Address& to, Client& client);
    void send_connected(const Address& to, Client& client, PacketType type, ByteView body);

    NetcodeServerSettings settings_;
    SendDatagram send_;
    Listener& listener_;
    Time now_;
    UnixSeconds unix_now_;
    /// The most that the wall clock has shown.
    UnixSeconds latest_unix_now_;
    bool was_clock_set_back_ = false;
    Key challenge_key_ = random_key();
    std::uint64_t challenge_sequence_ = 0;
    /// Handshake packets share a key with the connection that follows, whose nonces are in the lower half. It starts at
    /// random, so that a request which is replayed to a later server meets none of them either.
    std::uint64_t handshake_sequence_ = (std::uint64_t{1} << 63U) + (random_id() >> 2U);
    RateLimiter resumes_{kResumesPerSecond};
    TokenHistory history_;
    std::map<Address, Applicant> applicants_;
    std::map<Address, Client> clients_;
    RefusalCounts refusals_{};
};

}  // namespace crumple::protocol
