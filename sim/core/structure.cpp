#include "sim/core/structure.h"

#include "sim/math/assert.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

// The checksum is the sum of the records' hashes, so a change costs only as much as the records that it touches.
template <class Key, class Record>
void erase_record(std::map<Key, Record>& records, const Key& key, std::uint64_t& checksum) {
    const auto found = records.find(key);
    if (found == records.end()) return;
    checksum -= hash_of(found->second);
    records.erase(found);
}

template <class Key, class Record>
const Record& put_record(std::map<Key, Record>& records, const Key& key, const Record& record,
                         std::uint64_t& checksum) {
    erase_record(records, key, checksum);
    checksum += hash_of(record);
    CRUMPLE_ASSERT(!records.contains(key));
    return records.emplace(key, record).first->second;
}

template <class Key, class Record>
std::vector<Record> values_of(const std::map<Key, Record>& records) {
    std::vector<Record> values;
    values.reserve(records.size());
    for (const auto& [key, record] : records) values.push_back(record);
    return values;
}

}  // namespace

bool StructureDelta::empty() const {
    const reflection::Type& type = reflection::type_of<StructureDelta>();
    return equal(type, this, type.defaults);
}

std::uint64_t Structure::find_checksum() const {
    std::uint64_t sum = 0;
    for (const auto& [id, record] : entities_) sum += hash_of(record);
    for (const auto& [id, record] : bodies_) sum += hash_of(record);
    for (const auto& [key, record] : data_) sum += hash_of(record);
    for (const auto& [id, record] : joints_) sum += hash_of(record);
    return gravity_ ? sum + hash_of(*gravity_) : sum;
}

StructureDelta Structure::whole() const {
    return {.entities = values_of(entities_),
            .bodies = values_of(bodies_),
            .data = values_of(data_),
            .joints = values_of(joints_),
            .gravity = gravity_};
}

void Structure::apply(const StructureDelta& delta) {
    for (const EntityRecord& entity : delta.entities) put(entity);
    for (const BodyRecord& body : delta.bodies) put(body);
    for (const DataRecord& item : delta.data) put(item);
    for (const JointRecord& joint : delta.joints) put(joint);
    if (delta.gravity) set_gravity(*delta.gravity);
    for (const BodyId id : delta.removed_bodies) erase(id);
    for (const EntityId id : delta.removed_entities) erase(id);
}

const EntityRecord& Structure::put(const EntityRecord& entity) {
    return put_record(entities_, entity.id, entity, checksum_);
}
const BodyRecord& Structure::put(const BodyRecord& body) { return put_record(bodies_, body.id, body, checksum_); }
void Structure::put(const JointRecord& joint) { put_record(joints_, joint.entity, joint, checksum_); }
void Structure::erase(BodyId body) { erase_record(bodies_, body, checksum_); }

void Structure::set_gravity(const Vec3<Acceleration>& gravity) {
    checksum_ += hash_of(gravity) - (gravity_ ? hash_of(*gravity_) : 0);
    gravity_ = gravity;
}

void Structure::erase(EntityId entity) {
    erase_record(entities_, entity, checksum_);
    erase_record(joints_, entity, checksum_);
}

void Structure::put(const DataRecord& item) {
    if (item.value.empty()) {
        erase_record(data_, item.key, checksum_);
    } else {
        put_record(data_, item.key, item, checksum_);
    }
}

std::string Structure::name_of(const BodyRecord& body) const {
    const auto entity = entities_.find(body.entity);
    const std::string name = entity == entities_.end() ? std::string{} : entity->second.def.name;
    return body.part.empty() ? name : name + "/" + body.part;
}

}  // namespace crumple::sim
