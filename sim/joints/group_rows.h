// The rows of a JointGroup as a matrix, and the bodies that they push.
//
// A row's speed is J v, and its impulse p changes the velocities by W J^T p, where W is the inverse mass. With W = C
// C^T, a compliance c and n^2 = |C^T J^T|^2 + c, take the row as G = C^T J^T / n and its impulse as x = n p. Impulses
// then change the speeds by the matrix G^T G + c / n^2, which has 1 all along its diagonal whatever the masses and
// sizes.
#pragma once

#include <span>
#include <vector>

#include "sim/dynamics/solver_bodies.h"
#include "sim/joints/bounded_system.h"
#include "sim/math/inline_vector.h"

namespace crumple::sim {

/// Something linear and its angular counterpart.
struct FineScrew {
    FineVector linear;
    FineVector angular;
};

class GroupRows {
public:
    struct Member {
        /// A solver index.
        std::uint32_t index = 0;
        int scale = 0;
        AxisSet locks;
        /// In m/s and rad/s.
        FineScrew velocity;
        /// C is `push_root` for a push, and for a torque it is `spin_root` times the matrix with these columns.
        Number push_root;
        Number spin_root;
        std::array<FineVector, 3> columns;

        /// Takes it as having this mass and inertia. `axes` are its principal ones.
        void weigh(const Body& body, InverseMass inverse_mass, Number push_share, const Basis& axes,
                   const Vec3<InverseInertia>& inverse_inertia);
    };

    /// What a row does to one member.
    struct Term {
        std::uint32_t member = 0;
        /// Of J, in SI units, and of G.
        FineScrew measure;
        FineScrew weighted;
    };

    /// Its numbers are in SI units.
    struct Row {
        InlineVector<Term, 4> terms;
        /// J W J^T, n, and 1 / n.
        Number response;
        Number norm;
        Number inverse_norm;
        Number compliance;
        Number impulse;
        /// For solve(): how much too fast it is, and the bounds on its impulse.
        Number excess;
        Number low;
        Number high;

        void add(std::uint32_t member, const FineScrew& measure);
    };

    std::vector<Member> members;
    std::vector<Row> rows;

    void read_velocities(const SolverBodies& bodies);
    /// Returns about how much a speed has changed.
    Speed write_velocities(SolverBodies& bodies) const;
    Number speed_of(const Row& row) const;

    /// After a change of its terms or their members. It leaves the compliance to be set.
    void find_response(Row& row) const;
    /// After all rows have their compliances.
    void normalise();
    /// Each row meets those from its entry in `first_rows` on, or by default all that share a member with it.
    void assemble(std::span<const std::uint32_t> first_rows = {});
    BoundedSystem& system() { return system_; }

    /// Changes the rows' impulses, and the members' velocities by that.
    void solve();
    /// Changes the velocities by this share of some rows' impulses.
    void apply(std::span<const Row> some, Number share);

private:
    void push(const Row& row, Fine value);
    void take_pushes(Number unit);

    BoundedSystem system_;
    /// For each member: the sum of G x, and its first row.
    std::vector<FineScrew> pushes_;
    std::vector<std::uint32_t> first_rows_;
};

}  // namespace crumple::sim
