#include "client/prediction/predicted_pieces.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "client/scene/archetype.h"
#include "client/scene/shown_scene.h"
#include "sim/math/limits.h"

namespace crumple::client {
namespace {

using Guide = PieceFlight::Guide;

/// Of one entity. What else comes off waits for the server.
constexpr std::size_t kMostPredictedPieces = 256;
/// Most pieces have landed by then.
constexpr double kSecondsPiecesAreKept = 1.5;
constexpr std::size_t kMostPiecesKept = 16;
/// The server's picture is never this far behind its records.
constexpr double kLongestCoastSeconds = 0.6;

/// The bodies of predicted pieces have the slots beyond those of any world.
constexpr auto kFirstPieceSlot = static_cast<std::uint32_t>(sim::limits::kBodies);
constexpr std::uint32_t kPieceSlots = 1U << 15U;
static_assert(kFirstPieceSlot + kPieceSlots < 1U << sim::kBodySlotBits);

sim::Offset centre_of_groups(const sim::Blueprint& blueprint, std::span<const sim::GroupIndex> groups) {
    Box bounds;
    for (const sim::GroupIndex group : groups) bounds.include(solid_bounds(blueprint, group));
    return bounds.empty() ? sim::Offset{} : protocol::fixed_vector<sim::Length>(to_array(bounds.centre()));
}

/// What is left with only the groups that `stays` accepts. An open pane goes with the group that it was set in.
template <class Stays>
sim::PiecesRecord record_with(sim::PiecesRecord record, const sim::Blueprint& blueprint, const Stays& stays) {
    const auto goes = [&](sim::GroupIndex group) { return group >= blueprint.size() || !stays(group); };
    std::erase_if(record.pieces, goes);
    std::erase_if(record.damaged, goes);
    std::erase_if(record.waiting, goes);
    std::erase_if(record.panes, [&](const sim::PaneRecord& pane) {
        return goes(pane.open && pane.group < blueprint.size() ? blueprint.group(pane.group).parent : pane.group);
    });
    return record;
}

template <std::size_t kSize>
std::array<std::int32_t, kSize> in_debris_steps(const auto& values, double step) {
    std::array<std::int32_t, kSize> steps{};
    for (std::size_t i = 0; i < kSize; ++i) steps[i] = static_cast<std::int32_t>(std::llround(values[i] / step));
    return steps;
}

}  // namespace

/// One frame's work on one entity.
class PredictedPieces::Pass {
public:
    Pass(const Context& context, sim::EntityId entity, const sim::Blueprint& blueprint, Wreck& wreck,
         std::uint32_t& rows_made)
        : context_(context),
          scene_(context.scene),
          entity_(entity),
          blueprint_(blueprint),
          wreck_(wreck),
          rows_made_(rows_made) {}

    void run() {
        find_hosts();
        follow_panes();
        take_new_pieces();
        for (std::size_t index = 0; index < wreck_.pieces.size(); ++index) split(index);
        std::vector<Piece> flying;
        for (Piece& piece : wreck_.pieces) {
            if (move(piece)) {
                flying.push_back(std::move(piece));
            } else {
                scene_.erase(piece.row);
            }
        }
        wreck_.pieces = std::move(flying);
        write_bodies();
    }

private:
    sim::BodyId newest_host(sim::GroupIndex group) const {
        return context_.forecast.carriers().find(entity_, group, context_.structure);
    }

    sim::PiecesRecord pieces_of(const sim::BodyRecord& record) const {
        if (record.pieces) return *record.pieces;
        sim::PiecesRecord whole{.pieces = std::vector<sim::GroupIndex>(blueprint_.size())};
        std::iota(whole.pieces.begin(), whole.pieces.end(), sim::GroupIndex{0});
        return whole;
    }

    void find_hosts() {
        hosts_.assign(blueprint_.size(), sim::BodyId::kNone);
        for (const sim::BodyId id : scene_.bodies_of(entity_)) {
            if (slot_of(id) >= kFirstPieceSlot || !can_be_moved(scene_.find_body(id))) continue;
            const sim::BodyRecord& record = *scene_.unamended(id);
            if (!record.pieces) {
                std::ranges::fill(hosts_, id);
                continue;
            }
            for (const sim::GroupIndex group : record.pieces->pieces) {
                if (group < hosts_.size()) hosts_[group] = id;
            }
        }
        foreseen_.assign(blueprint_.size(), nullptr);
        for (const sim::LoosePiece& loose : context_.damage.pieces) {
            if (loose.entity != entity_) continue;
            for (const sim::GroupIndex group : loose.groups) {
                if (group < foreseen_.size()) foreseen_[group] = &loose;
            }
        }
    }

    void follow_panes() {
        const auto& open = context_.damage.open_panes;
        for (auto pane = open.lower_bound({entity_, 0}); pane != open.end() && pane->first.first == entity_; ++pane) {
            wreck_.panes.try_emplace(pane->first.second, pane->second);
        }
        std::erase_if(wreck_.panes, [&](const auto& entry) {
            const sim::GroupIndex group = entry.first;
            return group >= hosts_.size() || hosts_[group] == sim::BodyId::kNone ||
                   (!open.contains({entity_, group}) && newest_host(group) != sim::BodyId::kNone);
        });
    }

    // A body that is shown as it is in the forecast needs no piece: the Predictor moves it.
    void take_new_pieces() {
        std::vector<bool> is_taken(blueprint_.size());
        for (Piece& piece : wreck_.pieces) {
            for (const sim::GroupIndex group : piece.groups) is_taken[group] = true;
        }
        std::map<std::pair<sim::BodyId, std::ptrdiff_t>, std::vector<sim::GroupIndex>> fresh;
        for (std::size_t group = 0; group < foreseen_.size(); ++group) {
            const sim::LoosePiece* loose = foreseen_[group];
            const sim::BodyId host = hosts_[group];
            if (loose != nullptr && loose->was_hit && !is_taken[group] && host != sim::BodyId::kNone &&
                host != loose->body) {
                fresh[{host, loose - context_.damage.pieces.data()}].push_back(static_cast<sim::GroupIndex>(group));
            }
        }
        for (auto& [source, groups] : fresh) {
            if (wreck_.pieces.size() >= kMostPredictedPieces) return;
            const sim::Offset centre = centre_of_groups(blueprint_, groups);
            wreck_.pieces.push_back({std::move(groups), centre, PieceFlight(course_of(source.first, centre))});
        }
    }

    /// Moves the groups that go another way than its first to a piece at the end of the list.
    void split(std::size_t index) {
        Piece& piece = wreck_.pieces[index];
        const auto way_of = [this](sim::GroupIndex group) {
            return std::tuple(hosts_[group], foreseen_[group], newest_host(group));
        };
        const auto first = way_of(piece.groups.front());
        const auto others =
            std::ranges::stable_partition(piece.groups, [&](sim::GroupIndex group) { return way_of(group) == first; });
        if (others.empty()) return;
        Piece rest = piece;
        rest.row = sim::BodyId::kNone;
        rest.groups.assign(others.begin(), others.end());
        piece.groups.erase(others.begin(), others.end());
        for (Piece* part : {&piece, &rest}) {
            const sim::Offset centre = centre_of_groups(blueprint_, part->groups);
            part->flight = part->flight.part_at(centre - std::exchange(part->centre, centre));
        }
        wreck_.pieces.push_back(std::move(rest));
    }

    Course course_of(sim::BodyId host, const sim::Offset& centre) const {
        const Body& body = *scene_.find_body(host);
        return Course{origin_pose_of(body), body.velocity, body.angular_velocity}.shifted(centre);
    }

    Course course_of(const sim::LoosePiece& loose, const sim::Offset& centre) const {
        const auto& [pose, velocity, spin] = loose.placement;
        const double ahead = (context_.tick - static_cast<double>(loose.tick)) / scene_.settings().tick_rate;
        const Course course = Course{pose, floats(velocity), floats(spin)}.shifted(centre);
        // Only debris is ever behind the frame.
        return (ahead > 0 ? course.level(up_) : course).after(ahead);
    }

    /// Returns false once it has gone, or can be given back.
    bool move(Piece& piece) const {
        const sim::GroupIndex group = piece.groups.front();
        const sim::BodyId host = hosts_[group];
        const sim::BodyId newest = newest_host(group);
        if (host == sim::BodyId::kNone && (newest == sim::BodyId::kNone || piece.row == sim::BodyId::kNone))
            return false;
        const bool has_new_host = std::exchange(piece.host, host) != host;
        const Body* body = scene_.find_body(host);
        const sim::LoosePiece* loose = foreseen_[group];
        PieceFlight& flight = piece.flight;
        piece.age += context_.seconds;

        // What merely lies in the forecast is left to the server: whatever holds it up may not have been imported.
        if (loose != nullptr && (loose->was_hit || loose->body != host || body == nullptr || !body->at_rest)) {
            flight.follow(Guide::kForecast, course_of(*loose, piece.centre), context_.has_rewound, context_.seconds,
                          up_);
            return body == nullptr || loose->body != host || !flight.is_at(course_of(host, piece.centre).pose);
        }
        const bool was_ahead = flight.guide() == Guide::kForecast || flight.guide() == Guide::kCoasting;
        if ((body == nullptr || (host != newest && was_ahead)) && piece.seconds_coasted < kLongestCoastSeconds) {
            piece.seconds_coasted += context_.seconds;
            flight.coast(context_.seconds, up_);
            return true;
        }
        if (body == nullptr) return false;
        const Course course = course_of(host, piece.centre);
        flight.follow(body->is_static ? Guide::kFixedBody : Guide::kLooseBody, course, has_new_host, context_.seconds,
                      up_);
        return !flight.is_at(course.pose);
    }

    /// With the panes that are foreseen to open.
    sim::PiecesRecord opened(const sim::BodyRecord& host) const {
        sim::PiecesRecord record = pieces_of(host);
        for (const auto& [group, pane] : wreck_.panes) {
            if (hosts_[group] != host.id) continue;
            std::erase(record.pieces, group);
            std::erase(record.damaged, group);
            std::erase_if(record.panes, [gone = group](const sim::PaneRecord& other) { return other.group == gone; });
            record.panes.push_back(pane);
        }
        std::ranges::sort(record.panes, {}, &sim::PaneRecord::group);
        return record;
    }

    bool is_all_of_host(const Piece& piece) const {
        const sim::BodyRecord* host = scene_.unamended(piece.host);
        return host != nullptr && host->motion == sim::Motion::kDynamic && host->pieces &&
               host->pieces->pieces == piece.groups;
    }

    void write_bodies() {
        std::map<sim::BodyId, std::vector<Piece*>> by_host;
        for (const auto& [group, pane] : wreck_.panes) by_host[hosts_[group]];
        for (Piece& piece : wreck_.pieces) {
            if (is_all_of_host(piece)) {
                scene_.erase(std::exchange(piece.row, sim::BodyId::kNone));
            } else if (piece.host != sim::BodyId::kNone) {
                by_host[piece.host].push_back(&piece);
            }
        }
        for (const sim::BodyId host : std::exchange(wreck_.amended, {})) {
            if (!by_host.contains(host)) scene_.restore(host);
        }
        for (const auto& [host, pieces] : by_host) divide(*scene_.unamended(host), pieces);
        for (const Piece& piece : wreck_.pieces) place(piece);
    }

    void divide(sim::BodyRecord host, const std::vector<Piece*>& pieces) {
        sim::PiecesRecord all = opened(host);
        std::vector<const Piece*> taker(blueprint_.size());
        for (const Piece* piece : pieces) {
            for (const sim::GroupIndex group : piece->groups) taker[group] = piece;
        }
        std::vector<sim::GroupIndex> groups = std::exchange(all.pieces, {});
        for (Piece* piece : pieces) {
            sim::PiecesRecord own =
                record_with(all, blueprint_, [&](sim::GroupIndex group) { return taker[group] == piece; });
            own.pieces = piece->groups;
            std::erase_if(own.pieces, [this](sim::GroupIndex group) { return wreck_.panes.contains(group); });
            put_row(*piece, std::move(own));
        }
        all.pieces = std::move(groups);
        host.pieces =
            record_with(std::move(all), blueprint_, [&](sim::GroupIndex group) { return taker[group] == nullptr; });
        scene_.amend(host);
        wreck_.amended.insert(host.id);
    }

    void put_row(Piece& piece, sim::PiecesRecord pieces) {
        if (piece.row == sim::BodyId::kNone) piece.row = sim::BodyId{kFirstPieceSlot + rows_made_++ % kPieceSlots};
        sim::BodyRecord record{.id = piece.row,
                               .entity = entity_,
                               .part = blueprint_.name_of(piece.groups.front()),
                               .pivot = piece.centre};
        for (const sim::GroupIndex group : piece.groups) record.mass += blueprint_.node(group).moments.mass;
        record.pieces = std::move(pieces);
        const sim::BodyRecord* shown = scene_.unamended(piece.row);
        if (shown == nullptr || *shown != record) scene_.put(record);
    }

    void place(const Piece& piece) {
        const bool has_row = piece.row != sim::BodyId::kNone && scene_.find(piece.row) != nullptr;
        Body* body = has_row ? &scene_.move(piece.row) : is_all_of_host(piece) ? context_.borrow(piece.host) : nullptr;
        if (!can_be_moved(body)) return;
        const Course shown = piece.flight.shown().shifted(pivot_of(*body) - piece.centre);
        place_pivot(*body, shown.pose);
        body->velocity = shown.velocity;
        body->angular_velocity = shown.spin;
        body->at_rest = false;
        body->predicted = true;
    }

    const Context& context_;
    ShownScene& scene_;
    sim::EntityId entity_;
    const sim::Blueprint& blueprint_;
    Wreck& wreck_;
    std::uint32_t& rows_made_;
    std::array<double, 3> up_ = up_against(scene_.gravity());
    /// Both are by group.
    std::vector<sim::BodyId> hosts_;
    std::vector<const sim::LoosePiece*> foreseen_;
};

void PredictedPieces::show(const Context& context) {
    for (const sim::LoosePiece& loose : context.damage.pieces) {
        if (loose.was_hit) wrecks_.try_emplace(loose.entity);
    }
    for (const auto& [key, pane] : context.damage.open_panes) wrecks_.try_emplace(key.first);
    for (auto entry = wrecks_.begin(); entry != wrecks_.end();) {
        auto& [entity, wreck] = *entry;
        const sim::Blueprint* blueprint = context.scene.blueprint_of(entity);
        const auto is_known = [&](const Piece& piece) { return piece.groups.back() < blueprint->size(); };
        if (blueprint != nullptr && std::ranges::all_of(wreck.pieces, is_known)) {
            Pass(context, entity, *blueprint, wreck, rows_made_).run();
        } else {
            for (const Piece& piece : wreck.pieces) context.scene.erase(piece.row);
            for (const sim::BodyId host : wreck.amended) context.scene.restore(host);
            wreck = {};
        }
        entry = wreck.pieces.empty() && wreck.panes.empty() ? wrecks_.erase(entry) : std::next(entry);
    }
}

std::vector<sim::BodyId> PredictedPieces::bodies_to_keep(const Forecast& forecast,
                                                         const sim::Structure& structure) const {
    std::vector<sim::BodyId> kept;
    for (const auto& [entity, wreck] : wrecks_) {
        for (const Piece& piece : wreck.pieces) {
            const Guide guide = piece.flight.guide();
            if (piece.age > kSecondsPiecesAreKept || (guide != Guide::kForecast && guide != Guide::kCoasting)) continue;
            const sim::BodyId body = forecast.carriers().find(entity, piece.groups.front(), structure);
            if (body != sim::BodyId::kNone && kept.size() < kMostPiecesKept && std::ranges::count(kept, body) == 0)
                kept.push_back(body);
        }
    }
    return kept;
}

void PredictedPieces::hand_over(protocol::Debris& debris) const {
    const auto wreck = wrecks_.find(debris.entity);
    if (wreck == wrecks_.end() || debris.groups.empty()) return;
    for (const Piece& piece : wreck->second.pieces) {
        if (!std::ranges::binary_search(piece.groups, debris.groups.back())) continue;
        const auto [origin, velocity, spin] = piece.flight.shown().shifted(-piece.centre);
        debris.position = in_debris_steps<3>(protocol::real(origin.position), protocol::Debris::kPositionStep);
        debris.rotation = in_debris_steps<4>(floats(origin.rotation), protocol::Debris::kRotationStep);
        debris.velocity = in_debris_steps<3>(velocity, protocol::Debris::kSpeedStep);
        debris.spin = in_debris_steps<3>(spin, protocol::Debris::kSpeedStep);
    }
}

}  // namespace crumple::client
