// Pieces of scenes for the tests of joints, and readings of what they do.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/prediction/partial_world.h"
#include "tests/content/breakables/site.h"
#include "tests/sim/support/real.h"

namespace crumple::content {

inline constexpr double kGravity = 9.81;
inline constexpr double kPi = std::numbers::pi;
inline constexpr const char* kWeightless = "[world]\ngravity = [0, 0, 0]\n";

inline std::string body(std::string_view name, std::string_view shape, double mass, Vec3d at,
                        std::string_view keys = "") {
    return fmt::format("[[body]]\nname = '{}'\nshape.{}\nmass = {}\nposition = [{}, {}, {}]\n{}\n", name, shape, mass,
                       at.x, at.y, at.z, keys);
}

inline std::string joint(std::string_view type, std::string_view on, std::string_view keys,
                         std::string_view name = "joint") {
    return fmt::format("[[joint]]\nname = '{}'\ntype = '{}'\nbody = '{}'\n{}\n", name, type, on, keys);
}

/// A direction in a body's frame, as it points now.
inline Vec3d pointing(const Site& site, std::string_view name, Vec3d local) {
    const auto [x, y, z] =
        sim::test::rotated(site.world.motion(site.body(name).id).pose.rotation, {local.x, local.y, local.z});
    return {x, y, z};
}

inline Vec3d spin(const Site& site, std::string_view name) {
    return to_double(site.world.motion(site.body(name).id).angular_velocity);
}

inline double degrees_about_y(const Site& site, std::string_view name) {
    const Vec3d x = pointing(site, name, {1, 0, 0});
    return std::atan2(-x.z, x.x) * 180 / kPi;
}

inline const sim::JointRecord& record_of(const Site& site, std::string_view name = "joint") {
    return site.world.structure().joints().at(site.world.find_entity(name).value());
}

/// Between a joint's ends, worked out as a client would.
inline double gap_of(const Site& site, const sim::JointRecord& record) {
    const auto place = [&](const sim::JointEndRecord& end) {
        if (end.body == sim::BodyId::kNone) return to_double(end.point);
        const sim::Offset pivot = site.world.structure().bodies().at(end.body).pivot;
        return to_double(site.world.motion(end.body).pose.to_world(end.point - pivot));
    };
    return length(place(record.ends[1]) - place(record.ends[0]));
}

inline double widest_gap(const Site& site) {
    double widest = 0;
    for (const auto& [entity, record] : site.world.structure().joints())
        widest = std::max(widest, gap_of(site, record));
    return widest;
}

/// Level, so that it falls and whips.
inline std::string chain(int links, double last_mass, std::string_view keys = "") {
    std::string text;
    for (int link = 0; link < links; ++link) {
        text += body(fmt::format("link{}", link), "capsule = [0.05, 0.3]", link + 1 == links ? last_mass : 1,
                     {0.2 + 0.4 * link, 20, 0}, "rotation = [0, 0, 90]") +
                joint("ball", fmt::format("link{}", link),
                      fmt::format("position = [{}, 20, 0]\n{}\n{}", 0.4 * link,
                                  link > 0 ? fmt::format("to = 'link{}'", link - 1) : "", keys),
                      fmt::format("joint{}", link));
    }
    return text;
}

/// The furthest that a client's prediction of the whole scene strays from the world in this many ticks.
inline double prediction_error(Site& site, int ticks) {
    const sim::World& world = site.world;
    sim::PartialWorld partial(world.settings());
    partial.take_assets(world.assets());
    std::vector<sim::ImportedBody> bodies;
    for (const auto& [id, record] : world.structure().bodies()) {
        const sim::BodyMotion motion = world.motion(id);
        bodies.push_back({id, {motion.pose, motion.velocity, motion.angular_velocity}});
    }
    partial.rewind(world.tick(), world.structure(), bodies);
    for (int tick = 0; tick < ticks; ++tick) {
        site.step();
        partial.step({});
    }
    double error = 0;
    for (const auto& [id, record] : world.structure().bodies()) {
        const sim::WorldPoint foreseen = partial.motion(id).value().pose.to_world(record.pivot);
        error = std::max(error, length(to_double(foreseen) - site.position(record)));
    }
    return error;
}

/// The mean time between a reading's rises through zero.
template <class Read>
double period_of(Site& site, double seconds, const Read& read) {
    const double rate = site.scene.settings.tick_rate;
    std::vector<double> rises;
    double last = read();
    for (int tick = 0; tick < seconds * rate; ++tick) {
        site.step();
        const double now = read();
        if (last < 0 && now >= 0) rises.push_back((tick - last / (now - last)) / rate);
        last = now;
    }
    return rises.size() < 2 ? 0 : (rises.back() - rises.front()) / static_cast<double>(rises.size() - 1);
}

}  // namespace crumple::content
