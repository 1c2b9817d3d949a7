#include "content/vehicles/craft_keys.h"

#include "content/vehicles/settings.h"

namespace crumple::content {
namespace {

void read_gear(const Field& table, sim::Tracks& tracks) {
    read_settings(table, {}, Setting{"steering_speed", tracks.steering_speed},
                  Setting{"steering_force", tracks.steering_force});
}

void read_gear(const Field& table, sim::FlightAssist& assist) {
    read_settings(table, {}, Setting{"speed", assist.speed}, Setting{"climb", assist.climb},
                  Setting{"bank", assist.bank});
}

void read_gear(const Field& table, sim::Foil& foil) {
    read_settings(table, {"medium", "mirrored"}, Setting{"position", foil.position}, Setting{"area", foil.area},
                  Setting{"tilt", foil.tilt}, Setting{"incidence", foil.incidence},
                  Setting{"aspect_ratio", foil.aspect_ratio}, Setting{"stall", foil.stall}, Setting{"drag", foil.drag},
                  Setting{"pitch", foil.pitch}, Setting{"roll", foil.roll}, Setting{"steer", foil.steer});
}

void read_gear(const Field& table, sim::Propeller& propeller) {
    read_settings(table, {"medium", "mirrored"}, Setting{"position", propeller.position},
                  Setting{"thrust", propeller.thrust}, Setting{"top_speed", propeller.top_speed},
                  Setting{"reverse", propeller.reverse}, Setting{"steer", propeller.steer});
}

sim::Foil mirrored(sim::Foil foil) {
    foil.position.x = -foil.position.x;
    for (sim::Angle* angle : {&foil.tilt, &foil.roll, &foil.steer}) *angle = -*angle;
    return foil;
}

sim::Propeller mirrored(sim::Propeller propeller) {
    propeller.position.x = -propeller.position.x;
    return propeller;
}

// A table changes what the base has. True keeps it or takes the defaults, and false removes it.
template <class Gear>
void read_optional_gear(const Field& field, std::optional<Gear>& gear) {
    if (!field) return;
    if (field.is<bool>() && !field.boolean()) return gear.reset();
    if (!gear) gear.emplace();
    if (!field.is<bool>()) read_gear(field, *gear);
}

template <class Gear>
void read_gear_list(const Field& list, std::vector<Gear>& items) {
    if (!list) return;
    items.clear();
    for (const Field& table : list.items()) {
        Gear item;
        read_gear(table, item);
        table["medium"].read(item.medium, {"air", "water"});
        // Here, since twins put the type's list out of step with the file's.
        check_settings(table, [&] { validate(item); });
        items.push_back(item);
        if (table["mirrored"] && table["mirrored"].boolean()) items.push_back(mirrored(item));
    }
}

}  // namespace

void read_craft(const Field& root, sim::VehicleType& type) {
    read_optional_gear(root["tracks"], type.tracks);
    read_optional_gear(root["flight_assist"], type.flight_assist);
    read_gear_list(root["foil"], type.foils);
    read_gear_list(root["propeller"], type.propellers);
    read_settings(root["water"], {"drag"}, Setting{"buoyancy", type.water.buoyancy});
    root["water"]["drag"].read(type.water.drag, kAnyNumber);
}

}  // namespace crumple::content
