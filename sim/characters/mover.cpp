#include "sim/characters/mover.h"

#include <optional>
#include <span>
#include <utility>

#include "sim/math/assert.h"
#include "sim/math/vec3.h"

namespace crumple::sim {
namespace {

// The points whose dot product with `normal` is at least `offset`.
struct HalfSpace {
    Direction normal;
    Length offset;

    Length shortfall(const Offset& point) const { return offset - dot(point, normal); }
};

constexpr Length kOnBoundary = 0.00001_m;

// Moves the point along a line until it is on the boundary. False if the two are all but parallel.
bool move_onto(const HalfSpace& space, const Direction& line, Offset& point) {
    const Ratio rate = dot(line, space.normal);
    if (abs(rate) < 0.005_ratio) return false;
    point += along(line, to<Length>(std::clamp(space.shortfall(point) / rate, wide(-100_m), wide(100_m))));
    return true;
}

// The point nearest to `target` that is in all of them, unless they leave no room. Being exact, it gives one answer in
// a corner of any angle, where pushing out of each in turn would jitter.
// If the answer for the earlier ones is outside the next, the new answer is on that one's boundary.
std::optional<Offset> nearest_inside(std::span<const HalfSpace> spaces, const Offset& target) {
    Offset point = target;
    const auto is_outside = [&](const HalfSpace& space) { return space.shortfall(point) > kOnBoundary; };
    for (std::size_t first = 0; first < spaces.size(); ++first) {
        const HalfSpace& plane = spaces[first];
        if (!is_outside(plane)) continue;
        const Offset on_plane = target + along(plane.normal, plane.shortfall(target));
        point = on_plane;
        for (std::size_t second = 0; second < first; ++second) {
            if (!is_outside(spaces[second])) continue;
            const Direction crease = direction_of(cross(plane.normal, spaces[second].normal));
            point = on_plane;
            if (!move_onto(spaces[second], cross(crease, plane.normal), point)) return std::nullopt;
            for (const HalfSpace& third : spaces.first(second)) {
                if (is_outside(third) && !move_onto(third, crease, point)) return std::nullopt;
            }
        }
    }
    return point;
}

// Rounding must not turn away a step that is exactly at its limit.
constexpr Length kStepMargin = 0.001_m;
// A contact whose normal is more level than this only grazes a figure that moves straight down.
constexpr Ratio kGrazing = 0.05_ratio;
constexpr Length kResting = 0.00002_m;
// Bounds how often one answer is worked out again, because a fine mesh has shown another triangle.
constexpr int kMostReveals = 12;

// The tangent planes of the obstacles that have been in a move's way.
class Walls {
public:
    explicit Walls(const Offset& target) : target_(target) {}

    // Once it is full, the wall that the target is least behind makes room. If that one matters, it comes back.
    void set(std::size_t obstacle, const HalfSpace& space) {
        auto index = static_cast<std::size_t>(std::ranges::find(obstacles_, obstacle) - obstacles_.begin());
        if (index == kMostWalls) {
            const auto depth = [this](const HalfSpace& wall) { return wall.shortfall(target_); };
            index = static_cast<std::size_t>(std::ranges::min_element(spaces_, {}, depth) - spaces_.begin());
        } else if (index == obstacles_.size()) {
            obstacles_.push_back({});
            spaces_.push_back({});
        }
        obstacles_[index] = obstacle;
        spaces_[index] = space;
    }

    std::optional<Offset> nearest_clear_place() const { return nearest_inside(spaces_, target_); }

private:
    static constexpr std::size_t kMostWalls = 16;

    Offset target_;
    InlineVector<std::size_t, kMostWalls> obstacles_;
    InlineVector<HalfSpace, kMostWalls> spaces_;
};

Offset raised(const Offset& point, Length height) { return {point.x, point.y + height, point.z}; }
Polar<Ratio> level_part(const Direction& normal) { return polar(Direction{normal.x, {}, normal.z}); }

}  // namespace

bool is_light(const Body& body, const CharacterBuild& type) {
    return body.is_dynamic() && body.mass.mass * 4 < type.mass;
}

bool Mover::is_walkable(const Obstacle& obstacle, const Direction& normal) const {
    return normal.y >= type_.least_upness && obstacle.body->traits.source != Source::kCharacter;
}

bool Mover::is_clear(const Offset& feet, Length tolerance) {
    neighbourhood_.reveal(feet);
    return std::ranges::all_of(neighbourhood_.obstacles(), [&](Obstacle& obstacle) {
        return neighbourhood_.is_surely_clear(obstacle, feet, tolerance);
    });
}

Offset Mover::way_out(const Offset& feet) {
    neighbourhood_.reveal(feet);
    Offset way = way_out_of_known(feet);
    for (int count = 0; count < kMostReveals && neighbourhood_.reveal(feet + way); ++count)
        way = way_out_of_known(feet);
    return way;
}

Offset Mover::way_out_of_known(const Offset& feet) {
    InlineVector<HalfSpace, 16> spaces;
    HalfSpace deepest;
    for (Obstacle& obstacle : neighbourhood_.obstacles()) {
        const Axis gap = neighbourhood_.gap(obstacle, feet);
        if (gap.distance > kTolerance) continue;
        // Among more than these, the next tick finds what is left.
        spaces.push_back_or_drop({gap.normal, -gap.distance});
        if (-gap.distance > deepest.offset) deepest = {gap.normal, -gap.distance};
    }
    return nearest_inside(spaces, {}).value_or(along(deepest.normal, deepest.offset));
}

void Mover::tolerate_overlaps(const Offset& feet) {
    CRUMPLE_ASSERT(longest_move() > Length{});
    neighbourhood_.allow_depths(feet, kTolerance);
}

// Each obstacle that has been in the way stands as its tangent plane, which is renewed until the result is clear.
template <class Choose>
std::optional<Offset> Mover::push_out(const Offset& from, const Offset& target, const Choose& choose) {
    constexpr int kMostRounds = 6;
    Walls walls(target);
    Offset feet = target;
    int reveals = 0;
    for (int round = 0; round < kMostRounds + std::min(reveals, kMostReveals); ++round) {
        if (neighbourhood_.reveal(feet)) ++reveals;
        bool is_pushed = false;
        for (Obstacle& obstacle : neighbourhood_.obstacles()) {
            if (neighbourhood_.is_surely_clear(obstacle, feet, kTolerance)) continue;
            Axis gap = neighbourhood_.gap(obstacle, feet);
            const Push push = choose(obstacle, feet, gap);
            if (push == Push::kNone) continue;
            const Polar<Ratio> level = level_part(gap.normal);
            if (push == Push::kLevel && level.length > kGrazing) {
                if (obstacle.body->is_dynamic())
                    bumps_.push_back({obstacle.body, neighbourhood_.touching_point(feet, gap), -level.direction});
                gap = {to<Length>(gap.distance / level.length), level.direction};
            }
            walls.set(static_cast<std::size_t>(&obstacle - neighbourhood_.obstacles().data()),
                      {gap.normal, dot(feet, gap.normal) - gap.distance});
            is_pushed = true;
        }
        if (!is_pushed) return feet;
        const std::optional<Offset> nearest = walls.nearest_clear_place();
        // The start is clear, so a place that is much further off is not on this side of the obstacles.
        if (!nearest || length(*nearest - target) > length(target - from) * 2 + 0.01_m) return std::nullopt;
        feet = *nearest;
    }
    return std::nullopt;
}

Offset Mover::slide(const Offset& feet, const Offset& move) {
    return push_out(feet, feet + move, [](const Obstacle&, const Offset&, const Axis&) { return Push::kAlongNormal; })
        .value_or(feet);
}

Offset Mover::drift(const Offset& feet, const Offset& move) {
    const auto choose = [&](const Obstacle& obstacle, const Offset&, const Axis& gap) {
        return is_walkable(obstacle, gap.normal) ? Push::kAlongNormal : Push::kLevel;
    };
    return push_out(feet, feet + move, choose).value_or(feet);
}

std::optional<Foothold> Mover::glide(const Offset& move) {
    const Length run = component_sum(move);
    if (neighbourhood_.has_fine_mesh() || run > longest_move() * 7 / 5) return std::nullopt;
    const Length most_rise = to<Length>(run * type_.steepest_rise) + kResting;
    std::optional<Foothold> best;
    const Obstacle* bearer = nullptr;
    for (const Obstacle& obstacle : neighbourhood_.obstacles()) {
        const std::optional<Plane> face = neighbourhood_.face_under(obstacle, move, type_.least_upness);
        if (!face) continue;
        const Length height = neighbourhood_.height_over(*face, move);
        // On level ground rounding must not make it creep.
        const Offset feet = abs(height) <= kResting ? move : raised(move, -height);
        if (abs(feet.y) > most_rise || (best && feet.y <= best->feet.y)) continue;
        best = {feet, obstacle.body, neighbourhood_.touching_point(feet, {{}, face->normal}).y};
        bearer = &obstacle;
    }
    const auto is_in_the_way = [&](Obstacle& obstacle) {
        return &obstacle != bearer && !neighbourhood_.is_surely_clear(obstacle, best->feet, kTolerance);
    };
    return best && std::ranges::none_of(neighbourhood_.obstacles(), is_in_the_way) ? best : std::nullopt;
}

Foothold Mover::stride(const Foothold& from, const Offset& move) {
    const Length run = length(move);
    // A step or slope with no headroom over it is a wall.
    for (const bool may_climb : {true, false}) {
        if (const auto result = step_to(from, from.feet + move, run, may_climb)) return *result;
    }
    return from;
}

std::optional<Foothold> Mover::step_to(const Foothold& from, const Offset& target, Length run, bool may_climb) {
    const auto choose = [&](const Obstacle& obstacle, const Offset& feet, const Axis& gap) {
        return may_climb && floor_at(obstacle, feet, gap, from.floor) ? Push::kNone : Push::kLevel;
    };
    // Going up or down can bring it against a leaning wall, and going round that onto other ground.
    constexpr int kMostRounds = 4;
    Offset feet = target;
    for (int round = 0; round < kMostRounds; ++round) {
        const std::optional<Offset> beside_walls = push_out({from.feet.x, feet.y, from.feet.z}, feet, choose);
        if (!beside_walls) break;
        const Foothold result = settle(from, *beside_walls, run);
        if (is_clear(result.feet)) return result;
        if (result.feet == feet) break;
        feet = result.feet;
    }
    return std::nullopt;
}

// It tries a short way first, since a figure that is deep in a fine mesh is the most work to search around.
bool Mover::reveal_below(const Offset& feet, Length depth) {
    if (!neighbourhood_.has_fine_mesh()) return false;
    for (Length drop = longest_move() / 16;; drop += std::min(drop * 3, longest_move())) {
        if (neighbourhood_.reveal(raised(feet, -std::min(drop, depth)))) return true;
        if (drop >= depth) return false;
    }
}

Foothold Mover::settle(const Foothold& from, const Offset& feet, Length run) {
    const Length reach = type_.step_height + kStepMargin + to<Length>(run * type_.steepest_rise);
    for (int count = 0;; ++count) {
        const Rest rest = highest_rest(from, feet, reach);
        if (count < kMostReveals && (rest.best.ground != nullptr ? neighbourhood_.reveal(rest.best.feet)
                                                                 : reveal_below(feet, feet.y - from.feet.y + reach)))
            continue;
        const Foothold& best = rest.best;
        // The ground is down the side of something too steep to stand on.
        const bool descends = best.feet.y < from.feet.y - kTolerance;
        if (descends && rest.steep && *rest.steep > best.feet.y + to<Length>(run * type_.steepest_rise) + 0.01_m)
            return {feet};
        // It rolls down over the edge of a step, but drops off that of a cliff.
        if (rest.is_perched && descends && !has_ground_under(best.feet, reach)) {
            return {{feet.x, std::max(feet.y, best.feet.y), feet.z}};
        }
        return best;
    }
}

Mover::Rest Mover::highest_rest(const Foothold& from, const Offset& feet, Length reach) {
    Foothold best{feet};
    bool is_perched = false;
    std::optional<Length> steep_rest;
    for (Obstacle& obstacle : neighbourhood_.obstacles()) {
        const bool lifts = neighbourhood_.gap(obstacle, feet).distance < -kTolerance;
        const Offset top = lifts ? Offset{feet.x, std::max(from.feet.y, from.floor) + reach, feet.z} : feet;
        const auto rest = rest_on(obstacle, top, best.ground != nullptr ? best.feet.y : from.feet.y - reach);
        if (!rest || (best.ground != nullptr && rest->y <= best.feet.y)) continue;
        const Axis gap = neighbourhood_.gap(obstacle, *rest);
        if (const std::optional<Length> floor = floor_at(obstacle, *rest, gap, from.floor)) {
            best = {*rest, obstacle.body, *floor};
            is_perched = !is_walkable(obstacle, gap.normal);
        } else if (!lifts) {
            steep_rest = std::max(steep_rest.value_or(rest->y), rest->y);
        }
    }
    return {best, is_perched, steep_rest};
}

bool Mover::has_ground_under(const Offset& feet, Length depth) {
    const Length radius = neighbourhood_.radius();
    return neighbourhood_.is_over_anything(raised(feet, radius), radius * 2 + depth);
}

// Steps down to each separating plane in turn, so it never steps past the surface.
std::optional<Offset> Mover::rest_on(Obstacle& obstacle, Offset top, Length bottom) {
    constexpr int kMostSteps = 16;
    for (int step = 0; step < kMostSteps; ++step) {
        const Axis gap = neighbourhood_.gap(obstacle, top);
        if (gap.normal.y < kGrazing || gap.distance < -kTolerance) return std::nullopt;
        if (gap.distance <= kResting) return top;
        if (gap.distance > (top.y - bottom) * gap.normal.y + kResting) return std::nullopt;
        top.y -= to<Length>(gap.distance / gap.normal.y);
    }
    return top;
}

std::optional<Length> Mover::floor_at(const Obstacle& obstacle, const Offset& feet, const Axis& gap,
                                      Length floor) const {
    if (gap.normal.y < -0.01_ratio) return std::nullopt;
    const Offset point = neighbourhood_.touching_point(feet, gap);
    const Length ceiling = floor + type_.step_height + kStepMargin;
    const bool walkable = is_walkable(obstacle, gap.normal);
    if (walkable && point.y <= ceiling) return point.y;

    // The normal at an edge says nothing of the surface behind it, so look there from above.
    constexpr Length kInset = 0.002_m;
    const Polar<Ratio> level = level_part(gap.normal);
    const auto surface_behind = [&](Length inset, Length top) {
        const Offset place = point - along(level.direction, inset);
        return Neighbourhood::look_down(obstacle, {place.x, top, place.z}, top - point.y + kInset * 2);
    };
    if (walkable) {
        // Higher than a step, it must be a slope's own face.
        const auto face = surface_behind({}, point.y + kInset);
        return face && dot(face->normal, gap.normal) > 0.9999_ratio ? std::optional(point.y) : std::nullopt;
    }
    if (point.y > ceiling || level.length < kGrazing) return std::nullopt;
    const auto is_tread = [&](const std::optional<ShapeHit>& hit) {
        const Length highest = is_light(*obstacle.body, type_) ? floor + type_.step_height / 2 : ceiling;
        // The top of a brick or piece within a wall is no tread.
        return hit && is_walkable(obstacle, hit->normal) && hit->point.y <= highest &&
               hit->point.y <= point.y + type_.step_height &&
               !neighbourhood_.is_buried(raised(hit->point, kInset), *obstacle.body);
    };
    // Hanging on an edge does not raise the floor, or any ledge would be a rung.
    if (is_tread(surface_behind(kInset, ceiling + kInset))) {
        return gap.normal.y > 0.7_ratio ? point.y : std::min(floor, point.y);
    }
    // A steep face that ends within a step's height, as on a bevelled kerb or a log.
    const Length run = to<Length>((ceiling - point.y) * (gap.normal.y / level.length));
    if (run > kInset && is_tread(surface_behind(run + kInset, ceiling + kInset))) return floor;
    return std::nullopt;
}

std::optional<Foothold> Mover::land(const Offset& feet, Length depth) {
    std::optional<Foothold> best = land_on_known(feet, depth);
    for (int count = 0; count < kMostReveals && neighbourhood_.reveal(best ? best->feet : raised(feet, -depth));
         ++count)
        best = land_on_known(feet, depth);
    return best && is_clear(best->feet) ? best : std::nullopt;
}

std::optional<Foothold> Mover::land_on_known(const Offset& feet, Length depth) {
    std::optional<Foothold> best;
    for (Obstacle& obstacle : neighbourhood_.obstacles()) {
        const std::optional<Offset> rest = rest_on(obstacle, feet, best ? best->feet.y : feet.y - depth);
        if (!rest) continue;
        const Axis gap = neighbourhood_.gap(obstacle, *rest);
        if (is_walkable(obstacle, gap.normal))
            best = {*rest, obstacle.body, neighbourhood_.touching_point(*rest, gap).y};
    }
    return best;
}

const Body* Mover::touched_below(const Offset& feet) {
    neighbourhood_.reveal(feet);
    for (Obstacle& obstacle : neighbourhood_.obstacles()) {
        const Axis gap = neighbourhood_.gap(obstacle, feet);
        if (gap.distance < Neighbourhood::kTouchingGap && gap.normal.y > Ratio{}) return obstacle.body;
    }
    return nullptr;
}

}  // namespace crumple::sim
