#pragma once

#include <optional>

#include "crumple/client_types.h"
#include "sim/world/settings.h"
#include "sim/world/structure.h"

namespace crumple::client {

/// Runs a cloth for each flag, of which the server knows only the definition.
class Flags {
public:
    Flags() = default;
    Flags(const sim::WorldSettings& settings, bool enabled);

    /// Ignores other kinds of entity. Throws InputError for a flag that cannot be made.
    void add(const sim::EntityRecord& entity);
    void remove(sim::EntityId entity);
    void advance_to(double seconds);

    std::span<const Flag> all() const { return flags_; }

private:
    struct Simulation {
        Cloth cloth;
        ClothFrame frame;
        ClothWeather weather;
    };

    bool enabled_ = false;
    std::array<float, 3> gravity_{};
    std::optional<double> seconds_;
    /// In the same order.
    std::vector<Flag> flags_;
    std::vector<Simulation> simulations_;
};

}  // namespace crumple::client
