#include "sim/characters/character_build.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

SharedConvex upright_capsule(const Figure& figure, Length inset) {
    const Length radius = std::max(figure.radius - inset, 0.02_m);
    const Length spine = figure.height - figure.radius * 2;
    return make_convex(spine < 0.001_m ? ConvexDef{SphereDef{radius}} : ConvexDef{CapsuleDef{radius, spine}},
                       {.origin = {{}, figure.height / 2, {}}});
}

}  // namespace

CharacterBuild::CharacterBuild(const CharacterType& type) : CharacterType(type) {
    validate(type);
    // Rounding must not turn away a slope that is exactly at the limit.
    const SineCosine slope = sine_cosine(max_slope + 0.002_rad);
    least_upness = slope.cosine;
    CRUMPLE_ASSERT(least_upness > Ratio{});
    steepest_rise = slope.sine / slope.cosine;
    for (std::size_t index = 0; index < spaces_.size(); ++index) {
        const Figure outline = figure(static_cast<Posture>(index));
        spaces_[index] = upright_capsule(outline, {});
        solids_[index] = std::make_shared<const Shape>(std::vector<ShapeChild>{{upright_capsule(outline, skin_width)}});
    }
}

}  // namespace crumple::sim
