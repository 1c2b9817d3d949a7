#include "protocol/effects/effect_set.h"

#include <algorithm>

#include "crumple/error.h"
#include "protocol/codec/flat.h"

namespace crumple::protocol {

Bytes encode_effects(const EffectSet& effects) { return encode(effects); }

EffectSet decode_effects(ByteView bytes) {
    auto effects = decode<EffectSet>(bytes);
    const auto is_too_long = [](const RopeDef& rope) { return rope.points.size() > RopeDef::kMaxPoints; };
    if (std::max(effects.cloths.size(), effects.ropes.size()) > EffectSet::kMaxOfEach ||
        std::ranges::any_of(effects.ropes, is_too_long)) {
        throw InputError("an entity has too many cloths, ropes or points on a rope");
    }
    return effects;
}

}  // namespace crumple::protocol

CRUMPLE_DEFINE_TYPE(crumple::protocol::EffectSet);
