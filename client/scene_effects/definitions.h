// From baked integers to what the solvers take.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "client/effects/cloth/cloth_model.h"
#include "client/effects/glass/pane.h"
#include "client/effects/rope/strand.h"
#include "client/view/floats.h"
#include "protocol/effects/effect_set.h"
#include "sim/math/aabb.h"
#include "sim/math/pose.h"

namespace crumple::client {

template <class T>
float float_of(T value) {
    return static_cast<float>(protocol::real(value));
}

template <class T>
Float4 float4_of(const sim::Vec3<T>& v) {
    return to_float4(floats(v));
}

/// Any four numbers give a rotation.
inline Float4 unit_rotation(const std::array<float, 4>& numbers) {
    const Float4 turn = load4(numbers.data());
    const float size = std::sqrt(dot4(turn, turn));
    return size > 1e-6F ? turn / size : kNoRotation;
}

inline Frame frame_of(const sim::Pose& pose) {
    return {protocol::real(pose.position), unit_rotation(floats(pose.rotation))};
}
inline Box box_of(const sim::Aabb& box) { return {float4_of(box.low), float4_of(box.high)}; }
inline Colour opaque(const std::array<std::uint8_t, 3>& rgb) { return {rgb[0], rgb[1], rgb[2], 255}; }

/// These throw InputError for a value that is outside its range.
ClothRecipe recipe_of(const protocol::ClothDef& def);
RopeType rope_type_of(const protocol::RopeTypeDef& def);
GlassType glass_type_of(const protocol::GlassDef& def);

/// An effects asset, decoded and checked, which every entity that has it shares.
struct EffectKit {
    EffectKit() = default;
    /// Throws InputError.
    explicit EffectKit(protocol::EffectSet given);

    /// The scene's choice for the pane so named, or else `otherwise`.
    GlassType glass_for(std::string_view pane, const protocol::GlassDef& otherwise) const;
    ClothWeather weather(Float4 gravity) const { return {to_array(gravity), floats(set.wind), float_of(set.gusts)}; }

    protocol::EffectSet set;
    /// One for each of its cloths.
    std::vector<std::shared_ptr<const ClothModel>> cloths;
};

}  // namespace crumple::client
