#include "protocol/replication/structure_change.h"

#include <functional>
#include <utility>

#include "crumple/error.h"
#include "protocol/replication/motion_sample.h"
#include "sim/math/hash.h"

namespace crumple::protocol {
namespace {

constexpr std::size_t kTwinsRemembered = 1 << 14;

/// `improve(record, reference)` may code what makes a new record's reference more like it.
template <class Record, class Key>
void code_records(DifferenceCoder& coder, std::vector<Record>& records, Key Record::* key,
                  const std::map<Key, Record>& known, DifferenceCoder::Path path,
                  const std::function<void(const Record&, Record&)>& improve = {}) {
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
        if (improve) improve(records[i], neighbour);
        return neighbour;
    });
}

std::uint64_t hash_of_build(const sim::BodyRecord& record) {
    return sim::hash_of(record.part, record.mass, record.pivot);
}

void copy_build(const sim::BodyRecord& twin, sim::BodyRecord& reference) {
    reference.part = twin.part;
    reference.mass = twin.mass;
    reference.pivot = twin.pivot;
    reference.pieces.reset();
    if (twin.pieces) reference.pieces.emplace().pieces = twin.pieces->pieces;
}

}  // namespace

sim::BodyId ChangeCoder::find_twin(const sim::BodyRecord& record, const sim::Structure& before) {
    twins_.resize(kTwinsRemembered, sim::BodyId::kNone);
    const std::uint64_t build = hash_of_build(record);
    sim::BodyId& remembered = twins_[build % kTwinsRemembered];
    const auto twin = before.bodies().find(remembered);
    if (twin != before.bodies().end() && hash_of_build(twin->second) == build) return remembered;
    remembered = record.id;
    return sim::BodyId::kNone;
}

void ChangeCoder::code(RangeCoder& range_coder, StructureChange& change, const sim::Structure& before) {
    if (range_coder.bits(1, models_.empty() ? 1 : 0) != 0) {
        models_.clear();
        last_tick_ = 0;
    }
    DifferenceCoder coder(range_coder, models_);
    const auto path = [](std::uint64_t index) { return DifferenceCoder::branch(0, index); };
    coder.code(change.tick, last_tick_, path(0));
    last_tick_ = change.tick;
    change.checksum = static_cast<std::uint32_t>(range_coder.bits(32, change.checksum));

    // The lists of records are taken out, so that whatever else a delta holds is coded without being named here.
    sim::StructureDelta& delta = change.delta;
    auto entities = std::exchange(delta.entities, {});
    auto bodies = std::exchange(delta.bodies, {});
    auto data = std::exchange(delta.data, {});
    auto joints = std::exchange(delta.joints, {});
    coder.code(delta, {}, path(1));
    code_records(coder, delta.entities = std::move(entities), &sim::EntityRecord::id, before.entities(), path(2));
    sim::BodyId last_twin{};
    const auto borrow_from_twin = [&](const sim::BodyRecord& record, sim::BodyRecord& reference) {
        sim::BodyId id = range_coder.is_decoding() ? sim::BodyId::kNone : find_twin(record, before);
        bool has_twin = id != sim::BodyId::kNone;
        coder.code(has_twin, false, path(41));
        if (!has_twin) return;
        coder.code(id, last_twin, path(42));
        const auto twin = before.bodies().find(last_twin = id);
        if (twin == before.bodies().end()) throw InputError("a change names a body that there is not");
        copy_build(twin->second, reference);
    };
    code_records<sim::BodyRecord>(coder, delta.bodies = std::move(bodies), &sim::BodyRecord::id, before.bodies(),
                                  path(3), borrow_from_twin);
    code_records(coder, delta.data = std::move(data), &sim::DataRecord::key, before.data(), path(4));
    coder.code(change.debris, {}, path(5));
    code_records(coder, delta.joints = std::move(joints), &sim::JointRecord::entity, before.joints(), path(40));
}

Bytes ChangeCoder::encode(StructureChange change, const sim::Structure& before) {
    RangeCoder coder;
    code(coder, change, before);
    return coder.finish();
}

StructureChange ChangeCoder::decode(ByteView bytes, const sim::Structure& before) {
    RangeCoder coder(bytes);
    StructureChange change;
    code(coder, change, before);
    if (change.tick < 0 || change.tick > kMaxTick) {
        throw InputError("a change has an impossible tick");
    }
    return change;
}

}  // namespace crumple::protocol
