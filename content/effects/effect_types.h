// Fabrics, rope types and glass types. Each key holds a built-in name, the name of one of the scene's own, or a table.
#pragma once

#include "content/reading/field.h"
#include "protocol/effects/effect_set.h"

namespace crumple::content {

/// `root` is the scene. An absent key gives the default.
protocol::FabricDef read_fabric(const Field& key, const Field& root);
protocol::RopeTypeDef read_rope_type(const Field& key, const Field& root);
protocol::GlassDef read_glass_type(const Field& key, const Field& root);

/// The scene's `wind` and `gusts`. One that is absent stays as it is.
void read_weather(const Field& root, sim::Velocity& wind, sim::Number& gusts);
void read_wind(const Field& key, sim::Velocity& wind);

/// Reads all of the scene's own, so that a mistake shows even in one that nothing uses.
void check_effect_types(const Field& root);

}  // namespace crumple::content
