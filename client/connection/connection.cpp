#include "client/connection/connection.h"

#include <cmath>
#include <utility>

#include "client/connection/interpolator.h"
#include "client/connection/render_clock.h"
#include "client/math/from_fixed.h"
#include "client/prediction/predictor.h"
#include "client/scene/shown_scene.h"
#include "crumple/error.h"
#include "protocol/replication/contact_points.h"
#include "protocol/replication/real_numbers.h"

namespace crumple::client {
namespace {

using namespace std::chrono_literals;
using protocol::Time;

constexpr protocol::Duration kViewpointInterval = 250ms;
constexpr double kLeastViewpointMove = 1;
/// On a slower link than this allows for, the seat answers input late by the rest.
constexpr double kMaxPredictionSeconds = 0.5;

protocol::ConnectToken checked_token(protocol::ByteView bytes) {
    auto token = protocol::read_token(bytes);
    if (!token) {
        throw InputError("the token is not a netcode 1.02 connect token of 2048 bytes (it has " +
                         std::to_string(bytes.size()) + ")");
    }
    return std::move(*token);
}

}  // namespace

struct Connection::Stream {
    Stream(Presentation& presentation, const protocol::MotionRules& rules, sim::Tick tick, Time now)
        : motion(rules, tick), clock(rules, tick, now), interpolator(presentation), newest_change(tick) {}

    protocol::ChangeCoder changes;
    protocol::MotionDecoder motion;
    RenderClock clock;
    Interpolator interpolator;
    sim::Tick newest_change;
    bool mismatched = false;
    std::unique_ptr<Predictor> predictor;
};

Connection::Connection(protocol::ByteView token, const ClientOptions& options, const protocol::SendDatagram& send,
                       Time now)
    : options_(options),
      started_(now),
      netcode_(
          checked_token(token),
          [this, send](const protocol::Address& to, protocol::ByteView bytes) {
              statistics_.bytes_sent += bytes.size() + to.header_bytes();
              send(to, bytes);
          },
          now, options.own_transport ? std::optional<std::string>("the server") : std::nullopt),
      link_(protocol::kMaxServerMessageBytes, now) {}

Connection::~Connection() = default;

double Connection::tick() const { return stream_ ? stream_->clock.tick() : 0; }

const std::vector<sim::Asset>& Connection::assets() const { return scene().assets(); }

void Connection::receive(const protocol::Address& from, protocol::ByteView datagram, Time now) {
    statistics_.bytes_received += from == netcode_.server() ? datagram.size() + from.header_bytes() : 0;
    const auto packet = netcode_.receive(from, datagram, now);
    if (const auto epoch = netcode_.take_restart()) {
        ++statistics_.resumes;
        link_.on_new_path(now);
        if (std::exchange(epoch_, *epoch) != *epoch) {
            join_again(now);
        }
    }
    if (!packet) {
        return;
    }
    try {
        const protocol::Link::Received received = link_.receive(*packet, now);
        for (const protocol::Bytes& message : received.messages) {
            if (status_ != ClientStatus::kEnded) {
                handle_message(message, now);
            }
        }
        if (!received.frame.empty() && stream_) {
            handle_frame(received.frame, now);
        }
        flush({}, now);
    } catch (const InputError& error) {
        end(std::string("this client could not read what the server sent: ") + error.what());
    }
}

void Connection::update(Time now) {
    presentation_.scene().hits().clear();
    if (status_ == ClientStatus::kEnded) {
        return;
    }
    netcode_.update(now);
    statistics_.resuming = netcode_.is_resuming(now);
    if (!netcode_.failure().empty()) {
        return end(netcode_.failure());
    }
    if (!said_hello_ && !netcode_.is_connected()) {
        return;
    }
    if (!std::exchange(said_hello_, true)) {
        status_ = ClientStatus::kJoining;
        send({protocol::Hello{protocol::kProtocolVersion, sim::kSimulationRevision, options_.predict}});
    }
    link_.update(now);
    if (stream_) {
        stream_->clock.advance(now);
    }
    send_viewpoint(now);
    flush(input_frame(now), now);
    try {
        show();
    } catch (const InputError& error) {
        end(std::string("this client cannot show what the server sent: ") + error.what());
    }
}

void Connection::set_input(const Input& input) {
    wanted_input_ = protocol::quantised(input);
    seen_tick_ = stream_ ? std::optional(tick()) : std::nullopt;
}

void Connection::set_viewpoint(const std::array<double, 3>& position) {
    const double limit = protocol::real(sim::limits::kCoordinate);
    if (std::ranges::all_of(position, [limit](double part) { return std::abs(part) <= limit; })) {
        viewpoint_ = protocol::fixed_vector<sim::Coordinate>(position);
    }
}

bool Connection::send_game_message(protocol::ByteView data) {
    if (data.size() > protocol::GameMessage::kMaxFromClient) {
        throw InputError("a message has at most " + std::to_string(protocol::GameMessage::kMaxFromClient) + " bytes");
    }
    if (status_ == ClientStatus::kPlaying) {
        send({protocol::GameMessage{{data.begin(), data.end()}}});
    }
    return status_ == ClientStatus::kPlaying;
}

LinkStatistics Connection::statistics() const {
    LinkStatistics statistics = statistics_;
    statistics.round_trip_ms = stream_ ? 1000 * protocol::in_seconds(link_.round_trip()) : 0;
    statistics.loss_percent = 100 * link_.rate().loss();
    return statistics;
}

void Connection::join_again(Time now) {
    link_ = protocol::Link(protocol::kMaxServerMessageBytes, now);
    status_ = ClientStatus::kJoining;
    said_hello_ = false;
    server_speed_ = 1;
    retuning_.reset();
    own_data_.clear();
    locks_ = {};
    welcome_.reset();
    stream_.reset();
    input_.reset();
    seen_tick_.reset();
    sent_viewpoint_.reset();
    contacts_.clear();
}

void Connection::handle_frame(protocol::ByteView bytes, Time now) {
    protocol::WireReader in(bytes);
    protocol::FrameExtras extras = read_extras(in);
    protocol::MotionFrame frame = stream_->motion.decode(in.rest());
    if (frame.is_stale) {
        return;
    }
    stream_->clock.on_frame(frame.tick, now);
    if (!extras.hits.empty()) {
        hits_.add(protocol::decode_hits(extras.hits, frame.tick), false);
    }
    if (extras.pace) {
        statistics_.server_tick_ms = extras.pace->tick_time / 100.0;
        if (input_ && extras.pace->input_lead) {
            input_->on_lead(*extras.pace->input_lead, frame.tick, now);
        }
    }
    if (stream_->predictor) {
        stream_->predictor->forecast().add(frame, std::move(extras.owner));
    }
    stream_->interpolator.add(std::move(frame));
}

void Connection::handle_contacts(const protocol::Contacts& contacts) {
    contacts_.clear();
    for (const auto& [position, normal, force] : protocol::decode_contacts(contacts.points)) {
        contacts_.push_back(
            {position,
             {static_cast<float>(normal[0]), static_cast<float>(normal[1]), static_cast<float>(normal[2])},
             static_cast<float>(force)});
    }
}

std::optional<std::array<double, 3>> Connection::focus() const {
    if (viewpoint_) {
        return protocol::real(*viewpoint_);
    }
    const std::span<const sim::BodyId> own =
        seat_ ? scene().bodies_of(sim::EntityId{*seat_}) : std::span<const sim::BodyId>{};
    const Body* body = own.empty() ? nullptr : scene().find_body(own.front());
    return body == nullptr ? std::nullopt : std::optional(body->position);
}

void Connection::show() {
    if (!stream_) {
        return;
    }
    presentation_.set_focus(focus());
    const double shown = stream_->clock.tick();
    const int tick_rate = scene().settings().tick_rate;
    for (protocol::Hit& hit : hits_.take(shown, tick_rate)) {
        if (foreseen_hits_.subtract_from(hit, tick_rate)) report(hit, false);
    }
    if (!stream_->predictor || !input_->has_lead()) {
        return stream_->interpolator.show(shown);
    }
    Predictor& predictor = *stream_->predictor;
    if (retuning_) {
        predictor.forecast().follow(*retuning_);
    }
    predictor.update(
        std::min(input_->tick(), shown + kMaxPredictionSeconds * tick_rate),
        [this](sim::Tick tick) { return locks_.applied_to(input_->input_at(tick), tick); }, structure_, scene());
    const auto show_predicted = [&] {
        predictor.show(std::bind_front(&Interpolator::borrow, &stream_->interpolator), structure_,
                       presentation_.scene());
        show_own_character();
        for (const auto& [hit, since, is_first] : predictor.forecast().take_hits()) {
            if (foreseen_hits_.add_foreseen(hit, since, tick_rate)) report(hit, true);
        }
    };
    stream_->interpolator.show(shown, show_predicted,
                               [&](protocol::Debris& debris) { predictor.pieces().hand_over(debris); });
    statistics_.correction_m = predictor.correction();
    statistics_.prediction_ms = predictor.is_predicting() ? 1000 * (predictor.tick() - shown) / tick_rate : 0;
}

void Connection::report(const protocol::Hit& hit, bool is_predicted) {
    presentation_.scene().hits().emplace_back(shown_hit(hit, scene().settings().surfaces)).predicted = is_predicted;
}

void Connection::show_own_character() {
    Forecast& forecast = stream_->predictor->forecast();
    const std::span<const sim::BodyId> own = scene().bodies_of(sim::EntityId{*seat_});
    const auto capsule =
        std::ranges::find_if(own, [&](sim::BodyId id) { return scene().find(id)->record->character.has_value(); });
    if (capsule == own.end()) {
        return;
    }
    const bool is_predicted = stream_->predictor->is_predicting();
    stream_->interpolator.foresee(*capsule, is_predicted ? forecast.actor_state(*capsule).character : std::nullopt);
    if (Body* body = is_predicted && wanted_input_.aims ? stream_->interpolator.borrow(*capsule) : nullptr) {
        body->aim =
            float_array(protocol::kAimStep * wanted_input_.aim_yaw, protocol::kAimStep * wanted_input_.aim_pitch);
    }
}

void Connection::send_viewpoint(Time now) {
    const bool has_moved = viewpoint_ && (!sent_viewpoint_ ||
                                          protocol::real_length(*viewpoint_ - *sent_viewpoint_) >= kLeastViewpointMove);
    if (has_moved && !seat_ && now - last_viewpoint_ >= kViewpointInterval) {
        send({protocol::Viewpoint{*viewpoint_}});
        sent_viewpoint_ = viewpoint_;
        last_viewpoint_ = now;
    }
}

void Connection::handle_message(protocol::ByteView message, Time now) {
    if (message.empty()) {
        throw InputError("a message is empty");
    }
    const auto envelope = static_cast<protocol::Envelope>(message.front());
    if (envelope == protocol::Envelope::kStructureChange) {
        handle_change(message.subspan(1));
        return;
    }
    if (envelope == protocol::Envelope::kHits) {
        hits_.add(protocol::decode_hit_message(message.subspan(1)), true);
        return;
    }
    protocol::ServerMessage decoded = read_server_message(envelope, message.subspan(1));
    std::visit(sim::Overloaded{[&](const protocol::Farewell& farewell) { end(farewell.reason); },
                               [&](protocol::Welcome& first) {
                                   asset_receiver_.begin(std::exchange(first.assets, {}));
                                   welcome_ = std::move(first);
                                   hits_ = {};
                                   foreseen_hits_ = {};
                               },
                               [&](protocol::MoreAssets& more) { asset_receiver_.receive(std::move(more.assets)); },
                               [&](protocol::AssetOffer& offer) {
                                   for (protocol::AssetRequest& request : asset_receiver_.receive(std::move(offer))) {
                                       send({std::move(request)});
                                   }
                               },
                               [&](const protocol::BlobPart& part) { asset_receiver_.receive(part); },
                               [&](protocol::Resumption& terms) {
                                   netcode_.allow_resuming({terms.key, std::move(terms.sealed)},
                                                           std::chrono::seconds(terms.seconds));
                                   epoch_ = terms.epoch;
                               },
                               [&](const protocol::Contacts& contacts) { handle_contacts(contacts); },
                               [&](protocol::GameMessage& own) { game_messages_.push_back(std::move(own.data)); },
                               [&](const protocol::ClockSpeed& speed) { server_speed_ = speed.percent / 100.0; },
                               [&](const protocol::Retuning& retuning) { retuning_ = retuning; },
                               [&](const protocol::OwnData& own) { own.apply_to(own_data_); },
                               [&](const protocol::ControlLocks& locks) { locks_ = locks; },
                               [&](const protocol::State& state) { handle_state(state, now); }},
               decoded.content);
}

protocol::Welcome& Connection::welcome() {
    if (!welcome_) {
        throw InputError("the welcome did not come first");
    }
    return *welcome_;
}

void Connection::handle_state(const protocol::State& state, Time now) {
    protocol::StructureChange whole = protocol::ChangeCoder().decode(state.structure, {});
    structure_ = {};
    structure_.apply(whole.delta);
    if (protocol::short_checksum(structure_) != whole.checksum) {
        ++statistics_.structure_mismatches;
        throw InputError("a whole state fails its checksum");
    }
    const sim::Tick tick = whole.tick;
    const protocol::MotionRules rules(welcome().settings);
    // It writes into a scene that may be about to end.
    stream_.reset();
    asset_receiver_.finish_joining(welcome().settings);
    stream_ = std::make_unique<Stream>(presentation_, rules, tick, now);
    seat_ = state.seat == sim::EntityId::kNone ? std::nullopt : std::optional(static_cast<std::uint32_t>(state.seat));
    protocol::MotionFrame keyframe = stream_->motion.decode(state.motion);
    if (seat_ && !input_) {
        input_.emplace(rules.tick_rate(), tick, now);
    }
    if (seat_ && options_.predict && welcome().simulation_revision == sim::kSimulationRevision) {
        stream_->predictor = std::make_unique<Predictor>(welcome().settings, state.seat);
        stream_->predictor->forecast().add(tick, whole.delta);
        stream_->predictor->forecast().add(keyframe, std::nullopt);
    }
    stream_->interpolator.add(std::move(whole));
    stream_->interpolator.add(std::move(keyframe));
    send({protocol::StateReceived{tick}});
    status_ = ClientStatus::kPlaying;
    if (statistics_.bytes_to_join == 0) {
        statistics_.join_ms = 1000 * protocol::in_seconds(now - started_);
        statistics_.bytes_to_join = statistics_.bytes_received;
    }
    stream_->interpolator.show(stream_->clock.tick());
}

void Connection::handle_change(protocol::ByteView bytes) {
    if (!stream_) {
        throw InputError("a change came before the state");
    }
    if (stream_->mismatched) {
        return;
    }
    try {
        protocol::StructureChange change = stream_->changes.decode(bytes, structure_);
        structure_.apply(change.delta);
        if (protocol::short_checksum(structure_) == change.checksum) {
            stream_->newest_change = change.tick;
            if (stream_->predictor) {
                stream_->predictor->forecast().add(change.tick, change.delta);
            }
            stream_->interpolator.add(std::move(change));
            return;
        }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): against the wrong records, a change may not decode
    }
    stream_->mismatched = true;
    ++statistics_.structure_mismatches;
    send({protocol::Mismatch{stream_->newest_change}});
}

void Connection::send(const protocol::ClientMessage& message) {
    link_.send_message(protocol::share(write_message(message)));
}

protocol::Link::Frame Connection::input_frame(Time now) {
    if (!input_) {
        return {};
    }
    for (const auto& [change, delivered] : link_.take_frame_fates()) {
        if (delivered) {
            input_->on_delivered(change);
        }
    }
    return input_->update(wanted_input_, seen_tick_, tick(), now);
}

void Connection::flush(const protocol::Link::Frame& frame, Time now) {
    link_.flush(now, frame, [this](protocol::ByteView packet) { netcode_.send_payload(packet); });
}

void Connection::end(const std::string& reason) {
    if (std::exchange(status_, ClientStatus::kEnded) != ClientStatus::kEnded) {
        end_reason_ = reason;
        netcode_.disconnect();
    }
}

}  // namespace crumple::client
