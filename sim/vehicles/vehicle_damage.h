// What dents, shots and commands do to a vehicle's wheels and engine.
#pragma once

#include <optional>
#include <string_view>

#include "sim/core/world_core.h"
#include "sim/dents/dent_parts.h"
#include "sim/vehicles/vehicle.h"

namespace crumple::sim {

/// For a name such as "wheel_1_left".
std::optional<std::size_t> wheel_named(const VehicleType& type, std::string_view name);

/// Gives a vehicle the damage that a record of its chassis shows.
void import_damage(const VehicleType& type, const DentRecord& record, VehicleState& state);
void repair_damage(VehicleState& state);

/// Harms one vehicle, tells of it, and notes in its dents what clients must know. What is already so is left alone.
class VehicleHarm {
public:
    VehicleHarm(WorldCore& world, DentParts& parts, const VehicleBuild& build, VehicleState& state, Dentable& dents)
        : world_(world), parts_(parts), build_(build), state_(state), dents_(dents) {}

    void follow_dents();
    void burst_tyre(std::size_t index);
    void tear_off_wheel(std::size_t index);
    void stop_engine();

private:
    void wear_engine();
    void wear_wheel(std::size_t index);
    EntityId entity() const { return world_.entity_of(state_.body); }

    WorldCore& world_;
    DentParts& parts_;
    const VehicleBuild& build_;
    VehicleState& state_;
    Dentable& dents_;
};

}  // namespace crumple::sim
