#include "protocol/replication/structure_change.h"

#include <utility>

#include "crumple/error.h"
#include "protocol/replication/difference_coder.h"
#include "protocol/replication/motion_sample.h"

namespace crumple::protocol {
namespace {

template <class Record, class Key>
void code_records(DifferenceCoder& coder, std::vector<Record>& records, Key Record::* key,
                  const std::map<Key, Record>& known, DifferenceCoder::Path path) {
    Record neighbour;
    coder.code_list(records, path, [&](std::size_t i) -> const Record& {
        Key& own_key = records[i].*key;
        coder.code(own_key, i == 0 ? Key{} : records[i - 1].*key, DifferenceCoder::branch(path, 0));
        if (const auto old = known.find(own_key); old != known.end()) {
            return old->second;
        }
        if (i > 0) {
            neighbour = records[i - 1];
        }
        neighbour.*key = own_key;
        return neighbour;
    });
}

void code_change(RangeCoder& range_coder, StructureChange& change, const sim::Structure& before) {
    DifferenceCoder coder(range_coder);
    const auto path = [](std::uint64_t index) { return DifferenceCoder::branch(0, index); };
    coder.code(change.tick, sim::Tick{0}, path(0));
    change.checksum = static_cast<std::uint32_t>(range_coder.bits(32, change.checksum));

    // The lists of records are taken out, so that whatever else a delta holds is coded without being named here.
    sim::StructureDelta& delta = change.delta;
    auto entities = std::exchange(delta.entities, {});
    auto bodies = std::exchange(delta.bodies, {});
    auto data = std::exchange(delta.data, {});
    auto joints = std::exchange(delta.joints, {});
    coder.code(delta, {}, path(1));
    code_records(coder, delta.entities = std::move(entities), &sim::EntityRecord::id, before.entities(), path(2));
    code_records(coder, delta.bodies = std::move(bodies), &sim::BodyRecord::id, before.bodies(), path(3));
    code_records(coder, delta.data = std::move(data), &sim::DataRecord::key, before.data(), path(4));
    coder.code(change.debris, {}, path(5));
    code_records(coder, delta.joints = std::move(joints), &sim::JointRecord::entity, before.joints(), path(40));
}

}  // namespace

Bytes encode_change(StructureChange change, const sim::Structure& before) {
    RangeCoder coder;
    code_change(coder, change, before);
    return coder.finish();
}

StructureChange decode_change(ByteView bytes, const sim::Structure& before) {
    RangeCoder coder(bytes);
    StructureChange change;
    code_change(coder, change, before);
    if (change.tick < 0 || change.tick > kMaxTick) {
        throw InputError("a change has an impossible tick");
    }
    return change;
}

}  // namespace crumple::protocol
