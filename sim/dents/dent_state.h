// What a snapshot holds of dents.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/core/dent_data.h"
#include "sim/dents/lattice.h"
#include "sim/dynamics/body_def.h"
#include "sim/math/reflection.h"

namespace crumple::sim {

/// All that a body's collision is built from, apart from its type.
struct ShapeRecipe {
    Lattice lattice;
    PartSet cut_out = 0;
    /// It has only a few blocks, to be quick enough for the middle of a crash.
    bool is_rough = false;

    CRUMPLE_FIELDS(ShapeRecipe, lattice, cut_out, is_rough)
};

/// The fastest blow of a crash that is going on. The metal gives some of it back once the two have stopped.
struct Blow {
    BodyId by = BodyId::kNone;
    Speed speed;
    /// Where the struck place began.
    Offset rest;

    CRUMPLE_FIELDS(Blow, by, speed, rest)
};

struct DentState {
    BodyId body = BodyId::kNone;
    Lattice lattice;
    ShapeRecipe built;
    /// It lands at the start of the next step.
    std::optional<ShapeRecipe> building;
    /// The first ticks for another build and another DentRecord.
    Tick next_build = 0;
    Tick next_record = 0;
    bool record_is_due = false;
    /// How long it has been under more load than the metal bears (see count_press), and the ticks in a row in a crash.
    std::int32_t pressed_ticks = 0;
    std::int32_t crash_ticks = 0;
    /// Depth that no event has told of yet.
    Length unreported;
    /// Of each zone, or none before the first dent.
    std::vector<std::uint8_t> levels;
    PartSet unlatched = 0;
    /// Or shattered.
    PartSet torn = 0;
    /// Those of both sets that have been given their bodies.
    PartSet released = 0;
    /// For each part, the depth of its dents when it last latched again, or 0. Empty until one has.
    std::vector<Length> latched_at;
    /// As in DentRecord.
    std::uint32_t lost_wheels = 0;
    PartSet cracked = 0;
    std::uint32_t burst_tyres = 0;
    bool engine_stopped = false;
    /// For each part, the damage that shots have done to it. Empty until one has.
    std::vector<Tuning> shot_damage;
    /// `lattice` without its folds and its bow. It has no offsets unless the profile makes those.
    Lattice pressed;
    Blow blow;

    CRUMPLE_FIELDS(DentState, body, lattice, built, building, next_build, next_record, record_is_due, pressed_ticks,
                   crash_ticks, unreported, levels, unlatched, torn, released, latched_at, lost_wheels, cracked,
                   burst_tyres, engine_stopped, shot_damage, pressed, blow)
};

/// A part or wheel that is a body of its own.
struct LoosePart {
    BodyId body = BodyId::kNone;
    HullDef hull;

    CRUMPLE_FIELDS(LoosePart, body, hull)
};

/// An open part as revisions before 5 stored it, with no joint. Restoring gives it one.
struct OpenHinge {
    static constexpr std::size_t kRows = 7;

    BodyId part = BodyId::kNone;
    BodyId owner = BodyId::kNone;
    /// Where the dents had moved it when it opened.
    PartHinge hinge;
    /// In the last substep.
    std::array<Impulse, kRows> impulses{};

    CRUMPLE_FIELDS(OpenHinge, part, owner, hinge, impulses)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::DentState);
