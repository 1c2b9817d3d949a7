// The run-time tables of the plain data, and the members of its large variants, compiled once.
#include "sim/core/assets.h"
#include "sim/core/command.h"
#include "sim/core/event.h"
#include "sim/core/settings.h"
#include "sim/core/structure.h"

namespace crumple::sim {
CRUMPLE_DEFINE_VARIANT(CommandAction);
CRUMPLE_DEFINE_VARIANT(EventContent);
}  // namespace crumple::sim

CRUMPLE_DEFINE_BOXED(crumple::sim::ShapeDef);
CRUMPLE_DEFINE_BOXED(crumple::sim::EffectsAsset);
CRUMPLE_DEFINE_BOXED(crumple::sim::BodyDef);
CRUMPLE_DEFINE_BOXED(crumple::sim::BreakableDef);
CRUMPLE_DEFINE_BOXED(crumple::sim::VehicleDef);
CRUMPLE_DEFINE_BOXED(crumple::sim::FlagDef);
CRUMPLE_DEFINE_BOXED(crumple::sim::JointDef);
CRUMPLE_DEFINE_BOXED(crumple::sim::WaterDef);
CRUMPLE_DEFINE_BOXED(crumple::sim::CharacterDef);
CRUMPLE_DEFINE_BOXED(crumple::sim::EffectDef);

CRUMPLE_DEFINE_TYPE(crumple::sim::Asset);
CRUMPLE_DEFINE_TYPE(crumple::sim::EntityDef);
CRUMPLE_DEFINE_TYPE(crumple::sim::DentProfile);
CRUMPLE_DEFINE_TYPE(crumple::sim::JointRules);
CRUMPLE_DEFINE_TYPE(crumple::sim::JointRecord);
CRUMPLE_DEFINE_TYPE(crumple::sim::Command);
CRUMPLE_DEFINE_TYPE(crumple::sim::Event);
CRUMPLE_DEFINE_TYPE(crumple::sim::WorldSettings);
CRUMPLE_DEFINE_TYPE(crumple::sim::EntityRecord);
CRUMPLE_DEFINE_TYPE(crumple::sim::BodyRecord);
CRUMPLE_DEFINE_TYPE(crumple::sim::DataRecord);
CRUMPLE_DEFINE_TYPE(crumple::sim::StructureDelta);
CRUMPLE_DEFINE_TYPE(crumple::sim::BodyMotion);
