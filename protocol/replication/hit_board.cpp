#include "protocol/replication/hit_board.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "sim/math/hash.h"
#include "sim/world/world.h"

namespace crumple::protocol {
namespace {

constexpr double kHitCellSize = 2;
constexpr unsigned kHitCellBits = 4;
constexpr double kLeastEarshot = 60;
/// Within this, nearer is no louder.
constexpr double kEarRadius = 5;
/// A shot matters to whoever it passes this near.
constexpr double kNearShot = 40;
/// A piece of this many kilograms is a part of a building coming down.
constexpr float kHeavyPiece = 5'000;
/// What matters counts as this much louder, when there is not room for every detail.
constexpr double kFavourOfSure = 4;

/// Roughly the joules that make its sound.
float energy_of(const Hit& hit) {
    switch (hit.kind) {
        case Hit::Kind::kContact:
            return hit.impulse * hit.speed;
        case Hit::Kind::kBreak:
            return 1e3F + 30 * hit.amount;
        case Hit::Kind::kCollapse:
            return 1e5F + 300 * hit.amount;
        case Hit::Kind::kExplosion:
            return 2e7F + 100 * hit.impulse * hit.amount * hit.amount;
        case Hit::Kind::kShot:
            return 2e6F;
        case Hit::Kind::kLanding:
            return 80 * hit.speed * hit.speed;
        default:
            return 1e4F;
    }
}

/// In open air it would go with the square root. Other noise hides what is far, so it goes with the fourth: 60 m for a
/// crate that falls, 170 m for a crash, 300 m for a shot, and over 500 m for a blast or a falling house.
double earshot_of(float energy) { return std::max(kLeastEarshot, 8.0 * std::sqrt(std::sqrt(energy))); }

bool matters_to_all(const Hit& hit) {
    switch (hit.kind) {
        case Hit::Kind::kBreak:
            return hit.amount >= kHeavyPiece;
        case Hit::Kind::kContact:
        case Hit::Kind::kDent:
        case Hit::Kind::kShot:
        case Hit::Kind::kStrain:
        case Hit::Kind::kLanding:
            return false;
        default:
            return true;
    }
}

double distance_to_shot(const Hit& shot, const std::array<double, 3>& point) {
    double along = 0;
    double length_squared = 1e-9;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double path = shot.point[axis] - shot.from[axis];
        along += path * (point[axis] - shot.from[axis]);
        length_squared += path * path;
    }
    const double share = std::clamp(along / length_squared, 0.0, 1.0);
    const auto gap = [&](std::size_t axis) {
        return std::lerp(shot.from[axis], shot.point[axis], share) - point[axis];
    };
    return std::hypot(gap(0), gap(1), gap(2));
}

}  // namespace

struct HitBoard::Choice {
    /// How loud it is to the listener.
    double loudness = 0;
    std::uint32_t node = 0;
    bool is_sure = false;

    auto operator<=>(const Choice&) const = default;
};

void HitBoard::observe(const sim::World& world, bool ends_frame) {
    finder_.find(world, gathered_);
    if (!ends_frame) return;
    arrange(std::exchange(gathered_, {}), [&all = world.structure().entities()](sim::EntityId entity) {
        const auto found = all.find(entity);
        return found != all.end() &&
               (found->second.def.kind.holds<sim::VehicleDef>() || found->second.def.kind.holds<sim::CharacterDef>());
    });
}

void HitBoard::arrange(std::vector<Hit> hits, const std::function<bool(sim::EntityId)>& is_actor) {
    hits_ = std::move(hits);
    std::vector<Key> keys;
    keys.reserve(hits_.size());
    for (const Hit& hit : hits_) {
        Key& key = keys.emplace_back(Key{.hit = static_cast<std::uint32_t>(keys.size())});
        std::array<std::int64_t, 3> cube{};
        for (unsigned axis = 0; axis < 3; ++axis) {
            // The ground is seldom far from 0, and should not lie between two cubes.
            const double middle = axis == 1 ? 0.25 * (1U << kHitCellBits) : 0;
            const auto cell = static_cast<std::int64_t>(std::floor(hit.point[axis] / kHitCellSize + middle));
            cube[axis] = cell >> kHitCellBits;
            for (unsigned bit = 0; bit < kHitCellBits; ++bit) {
                key.cell |= static_cast<std::uint32_t>(cell >> bit & 1) << (3 * bit + axis);
            }
        }
        const auto actor = [&](int side) {
            return is_actor(hit.entities[side]) ? hit.entities[side] : sim::EntityId::kNone;
        };
        const auto surface = [&](int side) { return hit.surfaces[side].value_or(sim::SurfaceId{0xffff}); };
        const bool stays_apart = hit.kind == Hit::Kind::kExplosion || hit.kind == Hit::Kind::kCollapse;
        const std::uint64_t hash = sim::hash_of(cube, actor(0), actor(1), surface(0), surface(1), hit.cause, hit.name,
                                                matters_to_all(hit), stays_apart ? key.hit : 0U);
        // In order of kind, a list codes better.
        key.likeness = static_cast<std::uint64_t>(hit.kind) << 56U | hash >> 8U;
    }
    std::ranges::sort(keys);
    nodes_.clear();
    roots_.clear();
    for (auto first = keys.begin(); first != keys.end();) {
        const auto end =
            std::find_if(first, keys.end(), [&](const Key& key) { return key.likeness != first->likeness; });
        roots_.push_back(build({first, end}));
        first = end;
    }
}

std::uint32_t HitBoard::build(std::span<const Key> keys) {
    Node node;
    if (keys.size() == 1) {
        const Hit& hit = hits_[keys.front().hit];
        const float energy = energy_of(hit);
        node = {keys.front().hit, hit.count, {}, true, energy, energy, hit.impulse, hit.amount, hit.point, hit.point};
    } else {
        const std::uint32_t parting_bit = std::bit_floor(keys.front().cell ^ keys.back().cell);
        const auto is_low = [parting_bit](const Key& key) { return (key.cell & parting_bit) == 0; };
        const std::size_t half =
            parting_bit == 0 ? keys.size() / 2
                             : static_cast<std::size_t>(std::ranges::partition_point(keys, is_low) - keys.begin());
        const std::array children{build(keys.first(half)), build(keys.subspan(half))};
        const Node& a = nodes_[children[0]];
        const Node& b = nodes_[children[1]];
        node = {a.loudest_energy >= b.loudest_energy ? a.loudest : b.loudest,
                a.count + b.count,
                children,
                parting_bit == 0,
                std::max(a.loudest_energy, b.loudest_energy),
                a.energy + b.energy,
                a.impulse + b.impulse,
                a.amount + b.amount};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            node.low[axis] = std::min(a.low[axis], b.low[axis]);
            node.high[axis] = std::max(a.high[axis], b.high[axis]);
        }
    }
    nodes_.push_back(node);
    return static_cast<std::uint32_t>(nodes_.size() - 1);
}

std::optional<HitBoard::Choice> HitBoard::judge(std::uint32_t index, const Listener& listener) const {
    const Node& node = nodes_[index];
    const Hit& hit = hits_[node.loudest];
    const bool is_shot = hit.kind == Hit::Kind::kShot;
    double distance = 0;
    if (const auto& ear = listener.position) {
        const auto gap = [&](std::size_t axis) {
            return std::clamp((*ear)[axis], node.low[axis], node.high[axis]) - (*ear)[axis];
        };
        distance = std::sqrt(gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2));
        if (is_shot) distance = std::min(distance, distance_to_shot(hit, *ear));
    }
    const bool is_own = std::ranges::any_of(hit.entities, [&](sim::EntityId entity) {
        return entity != sim::EntityId::kNone && (entity == listener.own[0] || entity == listener.own[1]);
    });
    const bool is_sure =
        matters_to_all(hit) || (is_own && hit.kind != Hit::Kind::kContact) || (is_shot && distance <= kNearShot);
    if (!is_own && distance > earshot_of(node.energy)) return std::nullopt;
    return Choice{(is_sure ? kFavourOfSure : 1) * std::sqrt(node.energy) / std::max(distance, kEarRadius), index,
                  is_sure};
}

Hit HitBoard::merged(const Node& node) const {
    Hit hit = hits_[node.loudest];
    hit.count = node.count;
    hit.impulse = node.impulse;
    if (hit.kind == Hit::Kind::kBreak) hit.amount = node.amount;
    return hit;
}

HeardHits HitBoard::heard_by(const Listener& listener, std::size_t room) const {
    std::vector<Choice> open;
    for (const std::uint32_t root : roots_) {
        if (const auto choice = judge(root, listener)) open.push_back(*choice);
    }
    const auto sure = static_cast<std::size_t>(std::ranges::count_if(open, &Choice::is_sure));
    room = std::min(std::max(room, sure), Hit::kMaxListed);
    if (open.size() > room) {
        const auto rank = [](const Choice& choice) { return std::pair(choice.is_sure, choice.loudness); };
        std::ranges::nth_element(open, open.begin() + static_cast<std::ptrdiff_t>(room), std::greater{}, rank);
        open.resize(room);
    }

    std::vector<Choice> chosen;
    std::ranges::make_heap(open, std::less{});
    while (!open.empty()) {
        std::ranges::pop_heap(open, std::less{});
        const Choice loudest = open.back();
        const Node& node = nodes_[loudest.node];
        const bool splits =
            open.size() + chosen.size() < room && node.children[1] != 0 && (loudest.is_sure || !node.is_one_cell);
        open.pop_back();
        const auto first = splits ? judge(node.children[0], listener) : std::nullopt;
        const auto second = splits ? judge(node.children[1], listener) : std::nullopt;
        // What is heard only in sum stays so.
        if (!first || !second) {
            chosen.push_back(loudest);
            continue;
        }
        for (const Choice& half : {*first, *second}) {
            open.push_back(half);
            std::ranges::push_heap(open, std::less{});
        }
    }

    std::ranges::sort(chosen, {}, &Choice::node);
    HeardHits heard;
    for (const Choice& choice : chosen)
        (choice.is_sure ? heard.sure : heard.others).push_back(merged(nodes_[choice.node]));
    return heard;
}

}  // namespace crumple::protocol
