// Keys that mean the same in many tables.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "content/reading/field.h"
#include "sim/dynamics/body_def.h"

namespace crumple::content {

class SceneBuilder;

/// On one entity.
inline constexpr std::size_t kMaxTags = 64;

/// position, rotation, velocity and angular_velocity, each zero if it is absent.
sim::Placement read_placement(const Field& table);

/// friction, restitution and surface, each as in `defaults` if it is absent.
sim::Material read_material(const Field& table, SceneBuilder& builder, const sim::Material& defaults = {});

/// layers, collides_with and group.
sim::Filter read_filter(const Field& table);

/// Sets a bit for each number in a list of layers, unless the list is absent.
void read_layers(const Field& list, std::uint32_t& bits);

/// A list of names, or one alone. None if it is absent.
std::vector<std::string> read_tags(const Field& tags);

/// [red, green, blue], each from 0 to 255, or "#rrggbb".
std::array<std::uint8_t, 3> read_colour(const Field& colour);

}  // namespace crumple::content
