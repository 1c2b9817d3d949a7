#include "sim/world/structure.h"

#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

// The checksum is the sum of the records' hashes, so a change costs only as much as the records that it touches.
template <class Key, class Record>
void erase(std::map<Key, Record>& records, const Key& key, std::uint64_t& checksum) {
    const auto found = records.find(key);
    if (found == records.end()) return;
    checksum -= hash_of(found->second);
    records.erase(found);
}

template <class Key, class Record>
void put(std::map<Key, Record>& records, const Key& key, const Record& record, std::uint64_t& checksum) {
    erase(records, key, checksum);
    records.emplace(key, record);
    checksum += hash_of(record);
}

template <class Key, class Record>
std::vector<Record> values_of(const std::map<Key, Record>& records) {
    std::vector<Record> values;
    values.reserve(records.size());
    for (const auto& [key, record] : records) values.push_back(record);
    return values;
}

}  // namespace

StructureDelta Structure::whole() const {
    return {.entities = values_of(entities_), .bodies = values_of(bodies_), .data = values_of(data_)};
}

void Structure::apply(const StructureDelta& delta) {
    for (const EntityRecord& entity : delta.entities) put(entities_, entity.id, entity, checksum_);
    for (const BodyRecord& body : delta.bodies) put(bodies_, body.id, body, checksum_);
    for (const DataRecord& item : delta.data) {
        if (item.value.empty()) {
            erase(data_, item.key, checksum_);
        } else {
            put(data_, item.key, item, checksum_);
        }
    }
    for (const BodyId id : delta.removed_bodies) erase(bodies_, id, checksum_);
    for (const EntityId id : delta.removed_entities) erase(entities_, id, checksum_);
}

std::string Structure::name_of(const BodyRecord& body) const {
    const auto entity = entities_.find(body.entity);
    const std::string name = entity == entities_.end() ? std::string{} : entity->second.def.name;
    return body.part.empty() ? name : name + "/" + body.part;
}

}  // namespace crumple::sim
