#include "sim/joints/group_rows.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// The largest value of a solve is brought to about 2 to this power, which leaves room for an ill-conditioned matrix.
constexpr int kWorkingPower = -5;

Fine overlap_of(const GroupRows::Row& a, const GroupRows::Row& b) {
    Fine::Products sum{};
    for (const GroupRows::Term& first : a.terms) {
        for (const GroupRows::Term& second : b.terms) {
            if (first.member != second.member) continue;
            sum = sum + products_of(first.weighted.linear, second.weighted.linear) +
                  products_of(first.weighted.angular, second.weighted.angular);
        }
    }
    return Fine::of_products(sum);
}

// The power of two that takes a value of this size to the working size.
int working_shift(Number largest) { return kWorkingPower - (largest.exponent() + 30); }

}  // namespace

// A lock about e takes out of C whatever gives a spin about e: with g = C^T e, it leaves C (1 - g g^T / g^2).
void GroupRows::Member::weigh(const Body& body, InverseMass inverse_mass, Number push_share, const Basis& axes,
                              const Vec3<InverseInertia>& inverse_inertia) {
    if (!body.is_dynamic()) return;
    const Number root = square_root(number_of(inverse_mass));
    push_root = push_share == 1_number ? root : root * square_root(push_share);
    spin_root = root.times_power_of_two(-scale);
    for (int axis = 0; axis < 3; ++axis)
        columns[axis] = FineVector::of(axes[axis]) * Fine::of(square_root(wide(inverse_inertia[axis])));
    for (int locked = 0; locked < 3; ++locked) {
        if (!body.traits.locked_rotation.has(locked)) continue;
        const FineVector g{columns[0][locked], columns[1][locked], columns[2][locked]};
        const FineVector spin = (columns[0] * g.x + columns[1] * g.y + columns[2] * g.z) * (1_number / g.square());
        for (int axis = 0; axis < 3; ++axis) {
            columns[axis] = columns[axis] - spin * g[axis];
            columns[axis][locked] = {};
        }
    }
}

void GroupRows::Row::add(std::uint32_t member, const FineScrew& measure) {
    for (Term& term : terms) {
        if (term.member != member) continue;
        term.measure = {term.measure.linear + measure.linear, term.measure.angular + measure.angular};
        return;
    }
    terms.push_back({member, measure});
}

void GroupRows::read_velocities(const SolverBodies& bodies) {
    for (Member& member : members) {
        const Screw<Speed>& velocity = bodies.velocities[member.index];
        member.velocity = {FineVector::of(velocity.linear), FineVector::of(velocity.angular, -member.scale)};
    }
}

Speed GroupRows::write_velocities(SolverBodies& bodies) const {
    Speed change;
    for (const Member& member : members) {
        if (member.index < bodies.first_dynamic) continue;
        Screw<Speed>& velocity = bodies.velocities[member.index];
        const Velocity linear = member.velocity.linear.velocity();
        const Velocity angular = member.velocity.angular.velocity(member.scale);
        change = std::max(change, largest_component(linear - velocity.linear));
        velocity.linear = linear;
        velocity.angular = angular;
    }
    return change;
}

Number GroupRows::speed_of(const Row& row) const {
    Fine::Products sum{};
    for (const Term& term : row.terms) {
        const FineScrew& velocity = members[term.member].velocity;
        sum = sum + products_of(term.measure.linear, velocity.linear) +
              products_of(term.measure.angular, velocity.angular);
    }
    return Fine::of_products(sum).number();
}

void GroupRows::find_response(Row& row) const {
    row.response = {};
    for (Term& term : row.terms) {
        const Member& member = members[term.member];
        term.weighted.linear = term.measure.linear;
        for (int axis = 0; axis < 3; ++axis) {
            if (member.locks.has(axis)) term.weighted.linear[axis] = {};
            term.weighted.angular[axis] = dot(member.columns[axis], term.measure.angular);
        }
        row.response += term.weighted.linear.square() * member.push_root * member.push_root +
                        term.weighted.angular.square() * member.spin_root * member.spin_root;
    }
}

void GroupRows::normalise() {
    for (Row& row : rows) {
        row.compliance = std::max(row.compliance, row.response.times_power_of_two(BoundedSystem::kLeastPivotPower));
        CRUMPLE_ASSERT(row.compliance > Number{});
        const Number square = row.response + row.compliance;
        row.inverse_norm = inverse_square_root(square);
        row.norm = square * row.inverse_norm;
        for (Term& term : row.terms) {
            const Member& member = members[term.member];
            term.weighted = {term.weighted.linear * (member.push_root * row.inverse_norm),
                             term.weighted.angular * (member.spin_root * row.inverse_norm)};
        }
    }
}

void GroupRows::assemble(std::span<const std::uint32_t> first_rows) {
    system_.clear();
    first_rows_.assign(members.size(), static_cast<std::uint32_t>(rows.size()));
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
        std::uint32_t first = index;
        for (const Term& term : rows[index].terms) {
            if (members[term.member].push_root == Number{}) continue;
            first_rows_[term.member] = std::min(first_rows_[term.member], index);
            first = std::min(first, first_rows_[term.member]);
        }
        if (!first_rows.empty()) first = first_rows[index];
        for (Fine& entry : system_.add_row(first)) entry = overlap_of(rows[index], rows[first++]);
    }
}

void GroupRows::push(const Row& row, Fine value) {
    for (const Term& term : row.terms) {
        FineScrew& sum = pushes_[term.member];
        sum = {sum.linear + term.weighted.linear * value, sum.angular + term.weighted.angular * value};
    }
}

void GroupRows::take_pushes(Number unit) {
    for (std::size_t index = 0; index < members.size(); ++index) {
        Member& member = members[index];
        const FineVector turn = pushes_[index].angular * (member.spin_root * unit);
        member.velocity = {member.velocity.linear + pushes_[index].linear * (member.push_root * unit),
                           member.velocity.angular + member.columns[0] * turn.x + member.columns[1] * turn.y +
                               member.columns[2] * turn.z};
    }
}

void GroupRows::apply(std::span<const Row> some, Number share) {
    Number largest;
    for (const Row& row : some) largest = std::max(largest, abs(row.impulse * row.norm));
    if (largest == Number{}) return;
    // Nothing is solved here, so all of a Fine can be used.
    const int shift = working_shift(largest) + 16;
    pushes_.assign(members.size(), {});
    for (const Row& row : some) {
        if (row.impulse != Number{}) push(row, Fine::of((row.impulse * row.norm).times_power_of_two(shift)));
    }
    take_pushes(share.times_power_of_two(-shift));
}

void GroupRows::solve() {
    Number largest;
    for (const Row& row : rows) {
        const bool can_yield = row.excess > Number{} ? row.impulse > row.low : row.impulse < row.high;
        if (can_yield) largest = std::max(largest, abs(row.excess * row.inverse_norm));
    }
    if (largest == Number{}) return;
    const int shift = working_shift(largest);
    const std::span<BoundedSystem::Unknown> unknowns = system_.unknowns();
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Row& row = rows[index];
        const auto room_to = [&](Number bound) {
            if (abs(bound) == Number::largest()) return bound > Number{} ? Fine::largest() : -Fine::largest();
            return Fine::of(((bound - row.impulse) * row.norm).times_power_of_two(shift));
        };
        unknowns[index] = {Fine::of((row.excess * row.inverse_norm).times_power_of_two(shift)), room_to(row.low),
                           room_to(row.high)};
    }
    system_.solve();
    pushes_.assign(members.size(), {});
    for (std::size_t index = 0; index < rows.size(); ++index) {
        Row& row = rows[index];
        const BoundedSystem::Unknown& unknown = unknowns[index];
        if (unknown.value == Fine{}) continue;
        push(row, unknown.value);
        const bool is_bounded = !unknown.is_free && abs(unknown.value) < Fine::largest();
        if (is_bounded && (unknown.value == unknown.low || unknown.value == unknown.high)) {
            row.impulse = unknown.value == unknown.low ? row.low : row.high;
        } else {
            row.impulse += (unknown.value.number() * row.inverse_norm).times_power_of_two(-shift);
            row.impulse = std::clamp(row.impulse, row.low, row.high);
        }
    }
    take_pushes(Number::scaled(1, -shift));
}

}  // namespace crumple::sim
