#pragma once

#include <vector>

#include "sim/dynamics/contact_hook.h"
#include "sim/dynamics/pair.h"
#include "sim/dynamics/surfaces.h"

namespace crumple::sim {

/// One manifold in one round of solving.
struct ContactEntry {
    static constexpr std::uint32_t kUnwatched = 0xffffffff;
    static constexpr std::uint32_t kPlain = 0xffffffff;

    Pair* pair = nullptr;
    Manifold* manifold = nullptr;
    /// SolverIndex.
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    /// Its place among the contacts that the hook sees.
    std::uint32_t watched = kUnwatched;
    /// Its place among the SurfaceContacts.
    std::uint32_t surface = kPlain;
    /// As its pair had it.
    bool was_hit = false;
    bool is_conveyed = false;
};

struct WatchedContact {
    ContactInfo info;
    ContactRules rules;
    std::uint32_t contact = 0;
};

/// What a round made of a contact. Its manifold gets this only if the round counts.
struct alignas(64) ContactOutcome {
    std::array<Displacement, kMaxContactPoints> separations;
    std::array<Speed, kMaxContactPoints> impulses;
    Speed tangent_impulse;
    Speed bitangent_impulse;
    Speed twist_impulse;
    /// Of its deepest point, at the start of the tick.
    Displacement first_separation;
    /// Over all points and substeps.
    Fixed<Speed::Dim, std::int64_t, Speed::kFractionBits> total_impulse;
    /// At which it was closing, if it pushed.
    Speed hit_speed;
};

/// All contacts of a round. Those of one pair are next to each other.
struct RoundContacts {
    std::vector<ContactEntry> entries;
    std::vector<WatchedContact> watched;
    std::vector<SurfaceContact> surfaces;
    /// For each entry.
    std::vector<ContactOutcome> outcomes;
};

}  // namespace crumple::sim
