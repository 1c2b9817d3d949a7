#pragma once

#include "protocol/bytes.h"
#include "protocol/replication/debris.h"
#include "sim/core/structure.h"

namespace crumple::protocol {

/// What one tick did to the structure.
struct StructureChange {
    sim::Tick tick = 0;
    sim::StructureDelta delta;
    /// Of the structure afterwards.
    std::uint32_t checksum = 0;
    /// The pieces that it hands over to clients.
    std::vector<Debris> debris;
};

inline std::uint32_t short_checksum(const sim::Structure& structure) {
    return static_cast<std::uint32_t>(structure.checksum());
}

/// A changed record costs only its differences from the one in `before`, and a new one those from its neighbour.
Bytes encode_change(StructureChange change, const sim::Structure& before);
/// Throws InputError. With another `before` than the encoder's, it may also return nonsense, which the checksum shows.
StructureChange decode_change(ByteView bytes, const sim::Structure& before);

}  // namespace crumple::protocol
