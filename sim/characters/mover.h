#pragma once

#include <optional>
#include <vector>

#include "sim/characters/character_build.h"
#include "sim/characters/neighbourhood.h"

namespace crumple::sim {

/// Where a figure stands.
struct Foothold {
    Offset feet;
    const Body* ground = nullptr;
    /// The level that the next step is measured from.
    Length floor;
};

/// Something that stopped a level move.
struct Bump {
    const Body* body = nullptr;
    Offset point;
    /// Level, and into the body.
    Direction direction;
};

/// The geometry of walking. Each move is at most longest_move(), so that the figure's axis never crosses a surface: it
/// goes to the place asked for, and from there to the nearest one that is clear.
class Mover {
public:
    /// Overlaps up to this count as touching.
    static constexpr Length kTolerance = 0.0001_m;

    Mover(Neighbourhood& neighbourhood, const CharacterBuild& type) : neighbourhood_(neighbourhood), type_(type) {}

    Length longest_move() const { return neighbourhood_.radius() / 2; }
    bool is_clear(const Offset& feet, Length tolerance = kTolerance);
    /// The shortest way out of all overlaps, or of the deepest if there is none.
    Offset way_out(const Offset& feet);
    /// From here on, whatever overlaps the figure at this place may stay as deep, but get no deeper.
    void tolerate_overlaps(const Offset& feet);

    /// In any direction, along whatever is in the way.
    Offset slide(const Offset& feet, const Offset& move);
    /// Level, through the air. Only ground that it could stand on lifts it.
    Offset drift(const Offset& feet, const Offset& move);
    /// Level, up and down steps and slopes. The result has no ground if it has walked off an edge.
    Foothold stride(const Foothold& from, const Offset& move);
    /// What stride() gives on open ground, at a small part of its cost, and with no need of a clear start. Nothing
    /// unless the figure ends on the inside of a face that a slope could have led it to, and clear of all else.
    std::optional<Foothold> glide(const Offset& move);
    /// On walkable ground at most this far below, if nothing else is in the way.
    std::optional<Foothold> land(const Offset& feet, Length depth);
    /// Any body that bears on the figure from below, or null.
    const Body* touched_below(const Offset& feet);

    const std::vector<Bump>& bumps() const { return bumps_; }

private:
    enum class Push : std::uint8_t { kAlongNormal, kLevel, kNone };
    struct Rest {
        /// The highest place where something bears the figure, and whether that is an edge.
        Foothold best;
        bool is_perched = false;
        /// The highest where it would meet something too steep.
        std::optional<Length> steep;
    };

    /// These three go by the obstacles that have been revealed so far.
    Offset way_out_of_known(const Offset& feet);
    Rest highest_rest(const Foothold& from, const Offset& feet, Length reach);
    std::optional<Foothold> land_on_known(const Offset& feet, Length depth);
    /// Lowers the figure by up to `depth`, until that reveals something.
    bool reveal_below(const Offset& feet, Length depth);

    template <class Choose>
    std::optional<Offset> push_out(const Offset& from, const Offset& target, const Choose& choose);
    std::optional<Foothold> step_to(const Foothold& from, const Offset& target, Length run, bool may_climb);
    Foothold settle(const Foothold& from, const Offset& feet, Length run);
    /// The highest place from `top` down to `bottom` where the figure rests on the obstacle.
    std::optional<Offset> rest_on(Obstacle& obstacle, Offset top, Length bottom);
    /// The floor that the figure would have, if this contact can bear it.
    std::optional<Length> floor_at(const Obstacle& obstacle, const Offset& feet, const Axis& gap, Length floor) const;
    bool has_ground_under(const Offset& feet, Length depth);
    bool is_walkable(const Obstacle& obstacle, const Direction& normal) const;

    Neighbourhood& neighbourhood_;
    const CharacterBuild& type_;
    std::vector<Bump> bumps_;
};

/// A body that gives way to a character's feet rather than carrying them.
bool is_light(const Body& body, const CharacterBuild& type);

}  // namespace crumple::sim
