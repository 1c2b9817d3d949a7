#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/dents/dent_hinges.h"
#include "sim/dents/dentable.h"
#include "sim/joints/joint_set.h"

namespace crumple::sim {

/// The doors, bumpers and wheels that have become bodies of their own.
class DentParts {
public:
    DentParts(WorldCore& world, JointSet& joints, DentHinges& hinges)
        : world_(world), joints_(joints), hinges_(hinges) {}

    /// Acts on what is new in this wear. A part that must first be cut out of the collision is only marked.
    void wear(Dentable& dents, const PartWear& wear);
    /// Cracks or shatters the glass at a point of the collision. Returns whether there was any.
    bool shoot_glass(Dentable& dents, const Offset& point, Tuning damage);
    /// Gives each of these parts its body, unless it has had one.
    void release(Dentable& dents, PartSet parts);
    /// Makes a body of a hull in the owner's frame, moved by `shift`, and takes its mass from the owner's.
    /// Returns kNone if the hull is too small, or the world is full.
    BodyId break_off(const Dentable& owner, const std::string& name, HullDef hull, Mass mass, const Offset& shift = {});
    /// Makes an open part one with its body again, if its latch still holds.
    void latch(Dentable& dents, const Slam& slam);
    /// Removes the entity's other bodies, and gives its main one the shape, mass and record of its type.
    void repair(const Dentable& dents);
    /// Writes the dents into the body's record.
    void publish(const Dentable& dents);

    void forget(BodyId body);
    SharedShape shape_of(BodyId body) const;
    std::vector<LoosePart> save() const;
    void restore(const std::vector<LoosePart>& saved);
    void check_invariants() const;

private:
    struct Loose {
        HullDef hull;
        SharedShape shape;
    };

    /// Gives the entities' joints on a part back to its owner, which has the same frame.
    void take_back_joints(BodyId part, BodyId owner);
    void release_part(const Dentable& dents, std::size_t index);

    WorldCore& world_;
    JointSet& joints_;
    DentHinges& hinges_;
    std::map<BodyId, Loose> loose_;
};

}  // namespace crumple::sim
