#pragma once

#include "sim/breakables/breakable_edit.h"

namespace crumple::sim {

/// Breaking inside the solve. A contact may push only as hard as the bonds behind it hold. Where one needs more, the
/// striker pays that much, the body splits, and the tick is solved again with the pieces free to move.
class BreakableContacts {
public:
    explicit BreakableContacts(BreakableStore& store) : store_(store) {}

    void adjust(const ContactInfo& contact, ContactRules& rules);
    bool after_solve(std::span<const SolvedContact> contacts, int round);
    void after_step(std::span<const SolvedContact> contacts);
    /// Lets the joints of the last step pull pieces off.
    void bear_joints();

private:
    /// A contact as one of its bodies, which is a breakable's, feels it.
    struct Blow {
        BodyId struck;
        BodyId striker;
        WorldPoint point;
        /// The way that the struck body is pushed.
        Direction direction;
        Push push;
        /// What the striker's impulse counts for.
        Tuning scale;
        /// The striker is a vehicle that this group cannot slow.
        bool is_free = false;
        /// The most that the contact may push, if anything can give way.
        std::optional<Impulse> cap;
    };

    struct Failure {
        Blow blow;
        Hold hold;
        /// In the type's frame.
        Offset point;
        /// The impulse that would stop the two closing.
        Impulse momentum;
        Cause cause;
    };

    std::optional<Blow> blow_on(const ContactInfo& contact, bool on_b);
    std::vector<Failure> find_failures(std::span<const SolvedContact> contacts);
    Impulse momentum_of(const Blow& blow) const;
    Cause cause_of(const Blow& blow) const;
    void pay_for(std::span<const Failure> failures);
    void break_at(std::vector<Failure> failures);
    void bear_joint(const JointLoad& load, std::size_t end);
    void wear_and_damage(const SolvedContact& contact, const Blow& blow);

    BreakableStore& store_;
    /// Those of the round that counted. They break when the step ends.
    std::vector<Failure> deferred_;
};

}  // namespace crumple::sim
