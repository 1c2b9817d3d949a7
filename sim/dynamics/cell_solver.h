#pragma once

#include <span>
#include <vector>

#include "sim/dynamics/cells.h"
#include "sim/dynamics/colouring.h"

namespace crumple::sim {

/// What the cells of a round have in common.
struct Round {
    BodyManager& manager;
    const Kernels& kernels;
    KernelContext context;
    SolverBodies bodies;
    RoundContacts contacts;

    SolverView view() { return {bodies, manager.bodies, manager.timing, {kernels, context, manager.workers}}; }
};

/// Takes one cell at a time through its substeps, and leaves the outcome of each contact in the round.
class alignas(64) CellSolver {
public:
    /// Without workers, it does all of a cell on the thread that calls it.
    CellSolver(Round& round, WorkerPool* workers) : round_(round), workers_(workers) {}

    void prepare(const Cell& cell);
    void run_substeps(std::span<SubstepConstraint* const> constraints);
    void finish();

private:
    template <class Work>
    void share(std::size_t count, std::size_t grain, const Work& work) {
        if (workers_ == nullptr) return work(std::size_t{0}, count, 0);
        workers_->for_ranges(count, grain, work);
    }

    void prefetch_manifolds(std::size_t batch) const;
    void fill_batch(std::size_t index);
    void fill_lane(ContactBatch& batch, std::size_t lane, const ContactEntry& contact);
    void fill_surface(ContactBatch& batch, std::size_t lane, const ContactEntry& contact) const;
    void run_bodies(Kernels::BodyPass* Kernels::* pass);
    void run_colours(Kernels::BatchPass* pass);
    void settle(SubstepConstraint& constraint, SolverView& view);
    void bounce();
    Speed rebound_speed(std::size_t index, std::size_t lane, std::size_t point) const;
    void write_outcomes(std::size_t index);

    Round& round_;
    WorkerPool* workers_;
    KernelContext context_{};
    Cell cell_;
    Colouring colouring_;
    std::vector<ContactBatch> batches_;
    /// By solver index. It is all zeros but within settle().
    std::vector<std::uint8_t> disturbed_;
};

}  // namespace crumple::sim
