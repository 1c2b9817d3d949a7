#include "content/vehicles/vehicle_table.h"

#include "content/reading/common_keys.h"
#include "content/vehicles/dent_table.h"
#include "content/vehicles/model_fit.h"
#include "content/vehicles/type_file.h"
#include "content/vehicles/vehicle_places.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

Keys vehicle_keys() {
    return {"type", "model", "velocity", "angular_velocity", "seat", "layers", "collides_with", "group"};
}

sim::EntityKind read_vehicle(const Field& table, SceneBuilder& builder) {
    const Field model = table["model"];
    const sim::AssetId asset = builder.asset_for("vehicle" + table["type"].fingerprint() + model.fingerprint(), [&] {
        const Document sedan{.root = {std::string("sedan")}};
        const TypeLayers layers(model && !table["type"] ? Field(sedan) : table["type"]);
        sim::VehicleType type = read_vehicle_type(layers, bool{model}, builder);
        if (model) fit_to_model(model, layers, type, builder);
        read_places(layers, bool{model}, type);
        warn_if_rigid(table["type"], type.dents, type.shape, builder);
        return sim::Asset{std::move(type)};
    });
    return sim::VehicleDef{asset, read_filter(table)};
}

namespace {

sim::Command read_drive(const Field& action, const Targets& targets) {
    constexpr Range kEitherWay{-1, 1, ""};
    sim::Drive drive{targets.of_kind<sim::VehicleDef>(action["target"])};
    sim::Controls& controls = drive.controls;
    action["throttle"].read(controls.throttle, kEitherWay);
    action["brake"].read(controls.brake, ranges::kFraction);
    action["steer"].read(controls.steer, kEitherWay);
    action["handbrake"].read(controls.handbrake);
    action["boost"].read(controls.boost);
    action["gear"].read(controls.gear, -1, sim::Gearbox::kMaxGears);
    action["clutch"].read(controls.clutch, ranges::kFraction);
    action["pitch"].read(controls.pitch, kEitherWay);
    action["roll"].read(controls.roll, kEitherWay);
    return {sim::VehicleCommand{drive}};
}

template <class Action, class... Kinds>
sim::Command read_part_action(const Field& action, const Targets& targets) {
    return {
        sim::VehicleCommand{Action{targets.of_kind<Kinds...>(action["target"]), std::string(action["part"].text())}}};
}

sim::Command read_stop_engine(const Field& action, const Targets& targets) {
    return {sim::VehicleCommand{sim::StopEngine{targets.of_kind<sim::VehicleDef>(action["target"])}}};
}

}  // namespace

std::vector<ActionTable> vehicle_actions() {
    return {
        {"drive",
         {"target", "throttle", "brake", "steer", "handbrake", "boost", "gear", "clutch", "pitch", "roll"},
         read_drive},
        {"burst_tyre", {"target", "part"}, read_part_action<sim::BurstTyre, sim::VehicleDef>},
        {"stop_engine", {"target"}, read_stop_engine},
        {"open_part", {"target", "part"}, read_part_action<sim::OpenPart, sim::VehicleDef, sim::BodyDef>},
        {"remove_part", {"target", "part"}, read_part_action<sim::RemovePart, sim::VehicleDef, sim::BodyDef>},
    };
}

}  // namespace crumple::content
