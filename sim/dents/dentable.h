#pragma once

#include <functional>
#include <future>
#include <memory>
#include <span>

#include "sim/collision/shape.h"
#include "sim/dents/dent_state.h"
#include "sim/dents/press.h"

namespace crumple::sim {

/// What all dentable bodies of one kind share.
struct DentType {
    /// With the world's switches applied.
    DentProfile profile;
    SharedShape shape;
    /// Of the whole body, or 0 if it is not dynamic.
    Mass mass;
};

struct PartWear {
    PartSet unlatched = 0;
    PartSet cracked = 0;
    PartSet torn = 0;
};

/// One body's dents, and the builds by which its collision follows them.
class Dentable {
public:
    Dentable(std::shared_ptr<const DentType> type, BodyId body);

    /// Throws InputError for a state that a body of this type cannot be in.
    void restore(const DentState& saved);

    const std::shared_ptr<const DentType>& type() const { return type_; }
    const DentProfile& profile() const { return type_->profile; }
    /// As last built.
    const SharedShape& shape() const { return shape_; }
    /// Undented, but without the parts that have been cut out.
    const SharedShape& cut_shape() const { return cut_shape_; }

    /// Where a point of the collision began.
    Offset rest_of(const Offset& on_collision) const { return state.built.lattice.rest_of(on_collision); }
    /// What presses alone have done, which is what wears the metal and its parts.
    const Lattice& pressed() const { return state.pressed.is_dented() ? state.pressed : state.lattice; }
    /// Returns how far the middle moved. The lattice may then be unsound until fold().
    Length press(const Press& push);
    /// This too needs fold() afterwards.
    void flatten(std::span<const Intrusion> intrusions, const Direction& normal);
    /// Gives the lattice the folds and the bow that the presses call for.
    void fold();
    DentResistance resistance(const Offset& rest, const Direction& direction) const {
        return resistance_at(profile(), pressed(), rest, direction);
    }
    /// How far the lattice is ahead of the collision there.
    Length lag(const Offset& rest, const Direction& direction) const;
    /// The energy of a hit by a body as heavy as this one, beyond that of the threshold speed.
    Energy energy_at(Speed speed) const;
    /// For a body that is not dynamic, a mass to suit its stiffness.
    Mass nominal_mass() const;

    PartSet parts_of_kind(PartKind kind) const;
    /// Those that leave a gap in the collision.
    PartSet solid_parts() const { return parts_of_kind(PartKind::kHinged) | parts_of_kind(PartKind::kBolted); }
    /// Which parts the dents have opened, cracked, and torn or shattered.
    PartWear wear() const;
    /// Takes an open part back, unless it is too bent. Only a deeper dent opens it again.
    bool latch(std::size_t index);
    /// Whether the lattice has moved far enough for a build, and whether a part waits for one.
    bool is_out_of_date() const;
    bool has_part_to_cut() const { return state.built.cut_out != parts_to_cut(); }
    /// Without a worker, the work is left to finish_build().
    void start_build(bool on_worker);
    /// The same, with few blocks and no more parts cut out.
    void start_rough_build(bool on_worker);
    /// Waits for it. shape() is the result.
    void finish_build();

    DentState state;

private:
    struct Built {
        /// Without the parts, but undented.
        SharedShape cut;
        SharedShape dented;
    };

    /// Runs what moves the pressed lattice.
    void deform(const std::function<void(Lattice&)>& move);
    PartSet parts_to_cut() const;
    void start(ShapeRecipe recipe, bool on_worker);
    std::future<Built> launch(const ShapeRecipe& recipe, std::launch policy) const;
    void take(Built built);

    std::shared_ptr<const DentType> type_;
    SharedShape cut_shape_;
    SharedShape shape_;
    std::future<Built> build_;
    bool needs_folding_ = false;
};

}  // namespace crumple::sim
