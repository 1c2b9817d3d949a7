#include "protocol/schemas/published.h"

#include "protocol/assets/asset_pack.h"
#include "protocol/assets/type_file.h"
#include "protocol/codec/schema.h"
#include "protocol/effects/effect_set.h"
#include "protocol/log/records.h"
#include "protocol/replication/messages.h"
#include "sim/world/scene.h"
#include "sim/world/snapshot.h"

namespace crumple::protocol {

std::string published_schema() {
    constexpr auto kRoots = std::to_array<TypeLink>({
        type_of<sim::Scene>,
        type_of<sim::Asset>,
        type_of<EffectSet>,
        type_of<sim::Snapshot>,
        type_of<Look>,
        type_of<AssetPack>,
        type_of<TypeFile>,
        type_of<LogHeader>,
        type_of<LogAssets>,
        type_of<LogCheckpoint>,
        type_of<LogTicks>,
        type_of<CommandSteps>,
        type_of<TrackSteps>,
        type_of<ClientMessage>,
        type_of<ServerMessage>,
    });
    return "// Printed by `crumple schema` from the C++ structs. Do not edit it. See docs/reference/formats.md.\n" +
           print_schema(kRoots);
}

}  // namespace crumple::protocol
