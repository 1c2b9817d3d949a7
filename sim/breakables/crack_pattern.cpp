#include "sim/breakables/crack_pattern.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "sim/math/hash.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim::glass {

std::int64_t whole_root(std::int64_t square) {
    std::int64_t root = 0;
    for (std::int64_t bit = std::int64_t{1} << 30; bit > 0; bit /= 2) {
        if ((root + bit) * (root + bit) <= square) root += bit;
    }
    return root;
}

std::int64_t area_of(const Cell& cell) {
    std::int64_t twice = 0;
    for (std::size_t i = 2; i < cell.size(); ++i) {
        twice += turn_of(cell[i - 1].point - cell[0].point, cell[i].point - cell[0].point);
    }
    return twice / 2;
}

PanePoint middle_of(const Cell& cell) {
    PanePoint sum;
    for (const CellCorner& corner : cell) sum = sum + corner.point;
    return sum.scaled(1, std::max<std::int64_t>(1, std::ssize(cell)));
}

bool encloses(const Cell& cell, PanePoint point) {
    for (std::size_t i = 0; i < cell.size(); ++i) {
        if (turn_of(cell[(i + 1) % cell.size()].point - cell[i].point, point - cell[i].point) < 0) return false;
    }
    return !cell.empty();
}

CellHalves cut(const Cell& cell, PanePoint through, PanePoint direction) {
    constexpr std::int64_t kLongestDirection = 1 << 13;
    while (std::max(std::abs(direction.x), std::abs(direction.y)) > kLongestDirection) {
        direction = direction.scaled(1, 2);
    }
    CellHalves halves;
    for (std::size_t i = 0; i < cell.size(); ++i) {
        const CellCorner& corner = cell[i];
        const PanePoint next = cell[(i + 1) % cell.size()].point;
        const std::int64_t here = turn_of(direction, corner.point - through);
        const std::int64_t there = turn_of(direction, next - through);
        Cell& own = here >= 0 ? halves.left : halves.right;
        Cell& other = here >= 0 ? halves.right : halves.left;
        own.push_back(corner);
        if ((here >= 0) == (there >= 0)) continue;
        const PanePoint crossing = corner.point + (next - corner.point).scaled(here, here - there);
        own.push_back({crossing, CellCorner::kCrack});
        other.push_back({crossing, corner.side});
    }
    for (Cell* half : {&halves.left, &halves.right}) {
        if (area_of(*half) <= 0) half->clear();
    }
    return halves;
}

namespace {

constexpr std::int64_t kSpokeLength = 1 << 13;
constexpr std::int64_t kThousand = 1000;

PanePoint spoke_at(std::int64_t thousandths, std::int64_t per_turn) {
    const auto [sine, cosine] = sine_cosine(Angle{2 * kPi.raw * thousandths / (kThousand * per_turn)});
    return PanePoint{cosine.raw, sine.raw}.scaled(kSpokeLength, Ratio::one().raw);
}

}  // namespace

CrackPattern::CrackPattern(const Cell& outline, const CrackRules& rules, std::uint64_t seed)
    : outline_(outline), rules_(rules), size_(whole_root(area_of(outline))), random_{seed}, shards_{{outline}} {
    constexpr std::int64_t kMostShardsAcross = 11;
    constexpr std::int64_t kSmallestShard = kPaneUnitsPerMetre / 100;
    rules_.shard_size = std::max({std::min(rules.shard_size, size_ / 2), size_ / kMostShardsAcross, kSmallestShard});
    rules_.hold =
        std::min(rules.hold * rules_.shard_size / std::max<std::int64_t>(1, rules.shard_size), size_ * 3 / 10);
}

PanePoint CrackPattern::onto_pane(PanePoint point) const {
    const PanePoint middle = middle_of(outline_);
    point = {std::clamp(point.x, -kPaneReach, kPaneReach), std::clamp(point.y, -kPaneReach, kPaneReach)};
    while (point != middle && !encloses(outline_, point)) point = middle + (point - middle).scaled(7, 8);
    return point;
}

bool CrackPattern::add(GlassHit hit) {
    constexpr std::int64_t kSameSpot = kPaneUnitsPerMetre / 25;
    constexpr std::size_t kMostShards = 400;
    hit.point = onto_pane(hit.point);
    const auto is_repeated = [&](const GlassHit& earlier) {
        return earlier.is_blast == hit.is_blast && squared_length(earlier.point - hit.point) < kSameSpot * kSameSpot;
    };
    if (std::ranges::any_of(hits_, is_repeated)) return false;
    random_.state = hash_of(random_.state, hit.point.x, hit.point.y, hit.tick, hit.is_blast);

    const std::int64_t reach = rules_.shard_size * (hit.is_blast ? 3 : 2);
    std::size_t count = shards_.size();
    std::vector<Cell> cells;
    for (Shard& shard : std::exchange(shards_, {})) {
        cells.clear();
        const bool has_room = count < kMostShards;
        const PanePoint away = middle_of(shard.cell) - hit.point;
        if (hits_.empty()) {
            const std::int64_t spokes = rules_.is_web ? 9 + std::min<std::int64_t>(8, size_ / rules_.shard_size) : 7;
            crack_around(shard.cell, hit.point, static_cast<int>(spokes) + (hit.is_blast ? 5 : 0), cells);
            if (rules_.is_web && !rules_.is_reinforced) leave_teeth(cells);
        } else if (has_room && !shard.is_knocked_out && encloses(shard.cell, hit.point)) {
            crack_around(shard.cell, hit.point, 7, cells);
        } else if (has_room && !shard.is_knocked_out && rules_.is_web && squared_length(away) < reach * reach) {
            // A later crack ends at the first that it meets.
            auto [left, right] = cut(shard.cell, hit.point, away);
            cells = {std::move(left), std::move(right)};
        } else {
            cells.push_back(std::move(shard.cell));
        }
        count += std::max<std::size_t>(cells.size(), 1) - 1;
        for (Cell& cell : cells) {
            if (!cell.empty()) shards_.push_back({std::move(cell), shard.is_knocked_out, shard.has_fallen});
        }
    }
    knock_out(hit);
    hits_.push_back(hit);
    return true;
}

void CrackPattern::crack_around(const Cell& cell, PanePoint centre, int spokes, std::vector<Cell>& cells) {
    constexpr int kRings = 4;
    // For each spoke: its direction, and where each ring crosses it.
    std::vector<std::array<PanePoint, kRings + 1>> web(spokes);
    const std::int64_t first_angle = random_.below(kThousand);
    for (int i = 0; i < spokes; ++i) {
        web[i][0] = spoke_at(first_angle + i * kThousand + random_.below(kThousand * 7 / 10), spokes);
        std::int64_t radius = rules_.shard_size / 6;
        for (int ring = 1; ring <= kRings; ++ring, radius = radius * 19 / 10) {
            web[i][ring] = web[i][0].scaled(radius * (80 + random_.below(45)) / 100, kSpokeLength);
        }
    }
    for (int i = 0; i < spokes; ++i) {
        const auto& from = web[i];
        const auto& to = web[(i + 1) % spokes];
        Cell rest = cut(cut(cell, centre, from[0]).left, centre, to[0]).right;
        for (int ring = 1; ring <= kRings && rules_.is_web; ++ring) {
            // Rings have more gaps the further out they are.
            if (static_cast<int>(random_.below(2 * kRings)) < ring - 1) continue;
            auto [inner, outer] = cut(rest, centre + from[ring], to[ring] - from[ring]);
            dice(inner, centre, cells);
            rest = std::move(outer);
        }
        dice(rest, centre, cells);
    }
}

void CrackPattern::dice(const Cell& cell, PanePoint centre, std::vector<Cell>& cells) {
    if (area_of(cell) <= rules_.shard_size * rules_.shard_size) return cells.push_back(cell);
    const PanePoint middle = middle_of(cell);
    PanePoint longest;
    for (const CellCorner& corner : cell) {
        if (squared_length(corner.point - middle) > squared_length(longest)) longest = corner.point - middle;
    }
    // A web's cracks run away from the hit, and leave daggers. Blocks are cut across their length.
    const PanePoint aim = rules_.is_web && random_.below(4) != 0 ? middle - centre : PanePoint{-longest.y, longest.x};
    const std::int64_t slant = std::int64_t{random_.below(81)} - 40;
    const std::int64_t shift = std::int64_t{random_.below(31)} - 15;
    const auto [left, right] =
        cut(cell, middle + longest.scaled(shift, 100), aim + PanePoint{-aim.y, aim.x}.scaled(slant, 100));
    if (left.empty() || right.empty()) return cells.push_back(cell);
    dice(left, centre, cells);
    dice(right, centre, cells);
}

// Long shards snap near the frame, on a slant.
void CrackPattern::leave_teeth(std::vector<Cell>& cells) {
    for (const Cell& cell : std::exchange(cells, {})) {
        const auto corner =
            std::ranges::find_if(cell, [](const CellCorner& at) { return at.side != CellCorner::kCrack; });
        if (corner == cell.end() || random_.below(6) == 0) {
            cells.push_back(cell);
            continue;
        }
        const PanePoint edge = (corner + 1 == cell.end() ? cell.front() : corner[1]).point - corner->point;
        const std::int64_t grip = std::max<std::int64_t>(1, whole_root(squared_length(edge)));
        const std::int64_t deep = std::min(rules_.hold, 2 * grip) * (35 + random_.below(45)) / 100;
        const std::int64_t shallow = deep * random_.below(25) / 100;
        const bool is_deep_first = random_.below(2) == 0;
        const PanePoint inward{-edge.y, edge.x};
        const PanePoint from = corner->point + inward.scaled(is_deep_first ? deep : shallow, grip);
        const PanePoint to = corner->point + edge + inward.scaled(is_deep_first ? shallow : deep, grip);
        auto [rest, tooth] = cut(cell, from, to - from);
        cells.push_back(std::move(rest));
        cells.push_back(std::move(tooth));
    }
}

void CrackPattern::knock_out(const GlassHit& hit) {
    constexpr std::size_t kLostEachHitIfReinforced = 3;
    const std::int64_t radius = rules_.shard_size * (2 + std::ssize(hits_)) * (hit.is_blast ? 4 : 1) / 12;
    std::vector<std::pair<std::int64_t, std::size_t>> nearest;
    for (std::size_t i = 0; i < shards_.size(); ++i) {
        if (shards_[i].is_knocked_out) continue;
        nearest.emplace_back(squared_length(middle_of(shards_[i].cell) - hit.point), i);
    }
    std::ranges::sort(nearest);
    const std::size_t most = rules_.is_reinforced
                                 ? std::min(kLostEachHitIfReinforced, CrackRules::kMostLostIfReinforced - knocked_out_)
                                 : nearest.size();
    for (std::size_t i = 0; i < std::min(most, nearest.size()) && (i == 0 || nearest[i].first < radius * radius); ++i) {
        shards_[nearest[i].second].is_knocked_out = true;
        ++knocked_out_;
    }
}

bool CrackPattern::stays(const Shard& shard, bool is_open, std::uint64_t held_sides) const {
    if (shard.is_knocked_out) return false;
    if (!is_open) return true;
    if (rules_.is_reinforced) return held_sides != 0;
    const Cell& cell = shard.cell;
    for (std::size_t i = 0; i < cell.size(); ++i) {
        if (cell[i].side == CellCorner::kCrack || (held_sides >> cell[i].side & 1) == 0) continue;
        const PanePoint edge = cell[(i + 1) % cell.size()].point - cell[i].point;
        const std::int64_t grip = whole_root(squared_length(edge));
        const std::int64_t deepest = std::min(rules_.hold, 4 * grip);
        const auto is_near = [&](const CellCorner& corner) {
            return turn_of(edge, corner.point - cell[i].point) < deepest * grip;
        };
        if (std::ranges::all_of(cell, is_near)) return true;
    }
    return false;
}

}  // namespace crumple::sim::glass
