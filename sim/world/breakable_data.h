// What breakables add to assets, entities, events and structure.
#pragma once

#include <variant>
#include <vector>

#include "sim/dynamics/body_def.h"
#include "sim/world/ids.h"

namespace crumple::sim {

struct BreakableType {
    std::vector<HullDef> pieces;

    CRUMPLE_FIELDS(BreakableType, pieces)
};

struct BreakableDef {
    AssetId type{};

    CRUMPLE_FIELDS(BreakableDef, type)
};

struct BreakEvent {
    static constexpr std::string_view kEventType = "break";
    EntityId entity = EntityId::kNone;
    WorldPoint point;

    CRUMPLE_FIELDS(BreakEvent, entity, point)
};

using BreakableEvent = std::variant<BreakEvent>;

/// What a client knows of a body that is made of a breakable's pieces.
struct PiecesRecord {
    std::vector<PartIndex> pieces;

    CRUMPLE_FIELDS(PiecesRecord, pieces)
};

}  // namespace crumple::sim
