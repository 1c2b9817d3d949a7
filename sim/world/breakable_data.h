// What breakables add to assets, entities, commands, events and structure.
#pragma once

#include <variant>
#include <vector>

#include "sim/dynamics/body_def.h"
#include "sim/fragments/breakable_type.h"
#include "sim/world/ids.h"

namespace crumple::sim {

struct BreakableDef {
    /// A BreakableType.
    AssetId type{};
    /// With none, it is a dynamic body from the start.
    Anchors anchors = {.bottom = true};

    CRUMPLE_FIELDS(BreakableDef, type, anchors)
};

/// Groups have come off as a body of their own.
struct BreakEvent {
    static constexpr std::string_view kEventType = "break";
    EntityId entity = EntityId::kNone;
    /// The new body's centre of mass.
    WorldPoint point;
    BodyId body = BodyId::kNone;

    CRUMPLE_FIELDS(BreakEvent, entity, point, body)
};

using BreakableEvent = std::variant<BreakEvent>;

/// What a client knows of a body that is made of a breakable's groups. The body of an untouched breakable has no such
/// record: it carries them all.
struct PiecesRecord {
    /// The groups with children that it carries, in order.
    std::vector<GroupIndex> pieces;

    CRUMPLE_FIELDS(PiecesRecord, pieces)
};

}  // namespace crumple::sim
