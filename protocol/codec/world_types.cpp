#include "protocol/codec/type.h"
#include "sim/world/snapshot.h"
#include "sim/world/world.h"

namespace crumple::protocol {

template const Type& type_of<sim::Asset>();
template const Type& type_of<sim::BodyMotion>();
template const Type& type_of<sim::Command>();
template const Type& type_of<sim::Event>();
template const Type& type_of<sim::Scene>();
template const Type& type_of<sim::Snapshot>();
template const Type& type_of<sim::StructureDelta>();
template const Type& type_of<sim::WorldSettings>();

}  // namespace crumple::protocol
