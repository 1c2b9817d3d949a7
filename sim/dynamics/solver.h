#pragma once

#include <span>
#include <vector>

#include "sim/dynamics/colouring.h"
#include "sim/dynamics/contact_hook.h"
#include "sim/dynamics/stage.h"

namespace crumple::sim {

/// Works out one tick's velocities and movements in arrays of its own, so that a round can be dropped.
class Solver {
public:
    Solver(Stage& stage, Simd simd);

    void solve(std::span<Pair* const> pairs, ContactHook& hook, std::span<SubstepConstraint* const> constraints);

    /// The watched contacts that pushed.
    std::span<const SolvedContact> solved_contacts();
    /// Keeps the round's impulses and separations in the manifolds, and lists its hits.
    void keep_contacts(std::vector<Hit>& hits);

    SolverBodies& bodies() { return bodies_; }
    std::span<const ContactEntry> contacts() const { return contacts_; }

private:
    struct Watched {
        ContactInfo info;
        ContactRules rules;
        std::uint32_t contact;
    };

    void list_contacts(std::span<Pair* const> pairs, ContactHook& hook);
    void fill_batch(std::size_t index);
    void fill_lane(ContactBatch& batch, std::size_t lane, const ContactEntry& contact);
    void run_substeps(std::span<SubstepConstraint* const> constraints);
    void run_bodies(Kernels::BodyPass* pass);
    void run_colours(Kernels::BatchPass* pass);
    void bounce();
    Speed rebound_speed(const ContactEntry& contact, std::size_t point) const;
    void keep_batch(std::size_t index);
    Impulse impulse_of(const ContactEntry& contact) const;
    Hit describe_hit(std::span<const ContactEntry> of_one_pair) const;

    Stage& stage_;
    const Kernels& kernels_;
    KernelContext context_;
    SolverBodies bodies_;
    std::vector<ContactEntry> contacts_;
    std::vector<Watched> watched_;
    std::vector<SolvedContact> solved_;
    Colouring colouring_;
    std::vector<ContactBatch> batches_;
    /// For each contact, the speed at which it was closing if it pushed.
    std::vector<Speed> hit_speeds_;
};

}  // namespace crumple::sim
