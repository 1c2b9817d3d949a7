#pragma once

#include "protocol/bytes.h"
#include "protocol/replication/debris.h"
#include "protocol/replication/difference_coder.h"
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

/// One end of a run of changes. It learns from each what the next is likely to hold, so the other end must read them
/// all, in order, from one that starts afresh.
class ChangeCoder {
public:
    /// A changed record costs only its differences from the one in `before`, and a new one those from a twin or its
    /// neighbour.
    Bytes encode(StructureChange change, const sim::Structure& before);
    /// Throws InputError. With another `before` than the encoder's, it may also return nonsense, which the checksum
    /// shows.
    StructureChange decode(ByteView bytes, const sim::Structure& before);
    /// The next change that it encodes needs none of the earlier ones.
    void start_afresh() { models_.clear(); }

private:
    void code(RangeCoder& range_coder, StructureChange& change, const sim::Structure& before);
    /// A body of the same part, mass and pivot, as the same piece of another such wall has; or kNone.
    sim::BodyId find_twin(const sim::BodyRecord& record, const sim::Structure& before);

    /// The encoder's alone: by a hash of those three, the last new body that had no twin.
    std::vector<sim::BodyId> twins_;
    DifferenceCoder::Models models_;
    sim::Tick last_tick_ = 0;
};

}  // namespace crumple::protocol
