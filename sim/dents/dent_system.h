#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/core/world_core.h"
#include "sim/dents/dent_parts.h"
#include "sim/dents/dent_strikes.h"
#include "sim/dents/dentable.h"
#include "sim/math/id_map.h"

namespace crumple::sim {

/// Dents the main body of each vehicle, and of each plain body that has a profile. It comes after the systems that
/// make those bodies.
class DentSystem final : public System {
public:
    DentSystem(WorldCore& world, JointSet& joints)
        : world_(world), hinges_(world, joints), parts_(world, joints, hinges_) {}

    /// Says how the vehicles of a type dent.
    void add_vehicle_type(AssetId type, const DentProfile& profile, Mass mass);

    /// Called at the end of a step in which a body's dents have grown.
    void on_dent(std::function<void(Dentable&)> listener) { listener_ = std::move(listener); }
    /// A load that no contact carries, such as a wheel's. It acts against the hit's normal.
    void bear_wheel(const BodyHit& hit, Force load, EntityId by);
    DentParts& parts() { return parts_; }
    /// Null for a body that does not dent.
    const Dentable* dents_of(BodyId body) const {
        const Entry* entry = entries_.find(body);
        return entry == nullptr ? nullptr : &entry->dents;
    }
    /// Of a dentable body, for a command to change. What it changes is published in this step.
    Dentable& edit(BodyId body);
    /// Both throw InputError for what cannot be done. `wheels` are the target's, for the message.
    void open(const OpenPart& command, std::span<const std::string> wheels);
    void remove(const RemovePart& command, std::span<const std::string> wheels);

    /// Whether rays can pass into the body, through a shattered window.
    bool has_opening(BodyId body) const;
    std::vector<BodyId> bodies_with_openings() const;
    /// At the shape of any body, in its frame, and through its openings.
    std::optional<ShapeHit> cast_ray(const Body& body, const Segment& ray) const;

    void check_entity(const EntityDef& def) const override;
    void entity_added(EntityId entity, const EntityDef& def) override;
    void forget_body(BodyId body) override;
    void begin_step() override;
    void apply(const Command& command) override;
    bool take_shot(const Shot& shot, const BodyHit& hit, const Direction& direction) override;
    void before_step() override { hinges_.before_step(); }
    void adjust(const ContactInfo& contact, ContactRules& rules) override;
    bool after_solve(std::span<const SolvedContact> contacts, int round) override;
    void after_step(std::span<const SolvedContact> contacts) override;
    std::uint64_t hash() const override { return hash_; }
    void check_invariants() const override;
    SharedShape shape_of(BodyId body) const override;
    void export_record(BodyRecord& record) const override;
    void import_records(EntityId entity, std::span<const BodyRecord> records) override;

    std::vector<DentState> save() const;
    std::vector<LoosePart> save_parts() const { return parts_.save(); }
    void restore(const std::vector<DentState>& states, const std::vector<LoosePart>& parts,
                 std::span<const Joint> joints);
    /// Once the bodies and joints are restored.
    void adopt_hinges(std::span<const OpenHinge> hinges) { hinges_.adopt(hinges); }

private:
    struct Entry {
        Dentable dents;
        DentTally tally;
        std::uint64_t hash = 0;
    };

    struct VehicleDents {
        DentProfile profile;
        Mass mass;
        /// Made for the first vehicle, and shared by the rest.
        std::shared_ptr<const DentType> type;
    };

    std::shared_ptr<const DentType> type_for(const EntityDef& def, const SharedShape& shape);
    Entry* find(BodyId body);
    /// Null for a body that is not dentable, or whose dents are switched off.
    Entry* find_dentable(BodyId body);
    void hit(Entry& entry, const Press& push, EntityId by);
    void apply(const Impact& impact);
    void apply(const Explode& blast);
    void apply(const Repair& repair);

    /// Throws InputError unless the entity dents or has wheels.
    std::span<const BodyPart> parts_of(EntityId entity, bool has_wheels);

    void latch(const Slam& slam);
    /// Acts on what the step did to the body.
    void take_tally(Entry& entry);
    void report(Entry& entry);
    void start_builds();
    /// Wears the parts, and returns whether the collision should be built again.
    bool prepare_build(Dentable& dents);
    void start_build(Dentable& dents);
    /// Publishes what is due. Returns whether anything is still to come.
    bool settle(Entry& entry);
    void land_build(Dentable& dents);
    void rehash(Entry& entry);
    /// 0 for a body that is as it was made.
    static std::uint64_t find_hash(const Dentable& dents);

    WorldCore& world_;
    DentHinges hinges_;
    DentParts parts_;
    std::function<void(Dentable&)> listener_;
    std::map<AssetId, VehicleDents> vehicle_types_;
    IdMap<BodyId, Entry> entries_;
    /// Those that the end of the step must see.
    std::set<BodyId> busy_;
    std::vector<Strike> strikes_;
    std::uint64_t hash_ = 0;
};

}  // namespace crumple::sim
