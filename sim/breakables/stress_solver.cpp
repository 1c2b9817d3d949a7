#include "sim/breakables/stress_solver.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

using stress::BondSpring;
using stress::SixVector;
using stress::Symmetric;
using stress::Triple;
using stress::Word;

constexpr int kMostIterations = 150;
// The error as a share of the energy: where a structure of kManyNodes or more stops, and what will do after the last
// iteration. The first leaves the greatest stresses of a building within a tenth. The energy is a sum over all bonds,
// and in a slender member the error gathers in the few at its root. So a smaller structure, which can afford to, goes
// much further.
constexpr Number kWantedError = Number::of(1, 2'000);
constexpr int kManyNodes = 800;
constexpr Number kTolerableError = Number::of(1, 4);
// As a share of the stiffest bond.
constexpr Number kLeastStiffness = Number::scaled(1, -20);
// Rigid pieces much wider than they are thick lock together when a plate bends, since their edges are not in line. So a
// structure bends as if it were at least 2/7 as thick as its mean bond is long. Stress still comes from its real shape.
constexpr int kMostSlenderness = 150;

// size * v v^T.
Symmetric outer_square(const Triple& v, Word size) {
    const Triple w = v * size;
    return {product(v.x, w.x), product(v.y, w.y), product(v.z, w.z),
            product(v.x, w.y), product(v.x, w.z), product(v.y, w.z)};
}

Symmetric about_axis(const Direction& axis, Number size) {
    const auto part = [](Ratio value) { return stress::shifted({value.raw}, stress::kCoefficientBits - 30); };
    return outer_square({part(axis.x), part(axis.y), part(axis.z)}, stress::coefficient_of(size));
}

// How a spring at the end of an arm resists a turn: k (|r|^2 - r r^T).
Symmetric about_arm(const Triple& arm, Word stiffness) {
    const Symmetric m = outer_square(arm, stiffness);
    return {m.yy + m.zz, m.xx + m.zz, m.xx + m.yy, Word{} - m.xy, Word{} - m.xz, Word{} - m.yz};
}

// By cofactors. A little is added to the diagonal, so that rounding leaves it positive definite.
Symmetric inverse_of(const Symmetric& m) {
    using stress::number_of;
    const Number extra = number_of(m.xx + m.yy + m.zz).times_power_of_two(-12);
    const Vec3<Number> x{number_of(m.xx) + extra, number_of(m.xy), number_of(m.xz)};
    const Vec3<Number> y{x.y, number_of(m.yy) + extra, number_of(m.yz)};
    const Vec3<Number> z{x.z, y.z, number_of(m.zz) + extra};
    const Vec3<Number> first = cross(y, z);
    const Vec3<Number> second = cross(z, x);
    const Number scale = Number::scaled(1, std::int64_t{2} * stress::kCoefficientBits) / dot(x, first);
    const auto entry = [&](Number cofactor) { return stress::word_of(cofactor * scale); };
    return {entry(first.x), entry(second.y), entry(x.x * y.y - x.y * x.y),
            entry(first.y), entry(first.z),  entry(second.z)};
}

Number inner_product(std::span<const SixVector> a, std::span<const SixVector> b) {
    Int128 sum;
    for (std::size_t node = 0; node < a.size(); ++node) {
        const std::array<Word, 6> left = a[node].words();
        const std::array<Word, 6> right = b[node].words();
        for (std::size_t i = 0; i < 6; ++i) sum = sum + multiply_exactly(left[i].raw, right[i].raw);
    }
    return Number::scaled(sum.high, 64) + Number::scaled(static_cast<std::int64_t>(sum.low >> 1), 1);
}

// Multiplies by a number of any size up to 2^29.
class Multiplier {
public:
    explicit Multiplier(Number factor)
        : bits_(std::clamp(-factor.exponent(), 1, 63)), digits_(stress::word_of(factor.times_power_of_two(bits_))) {}

    SixVector operator()(const SixVector& six) const { return {times(six.linear), times(six.angular)}; }

private:
    Triple times(const Triple& v) const {
        return {product(v.x, digits_, bits_), product(v.y, digits_, bits_), product(v.z, digits_, bits_)};
    }

    int bits_;
    Word digits_;
};

// The least power of two that is above the value.
template <class D>
int power_above(Wide<D> value) {
    return value.exponent() + 30;
}

}  // namespace

StressSolver::StressSolver(Framework framework) : framework_(std::move(framework)) {
    CRUMPLE_ASSERT(!framework_.bonds.empty());
}

std::size_t StressSolver::step() {
    CRUMPLE_ASSERT(!is_done());
    switch (stage_) {
        case Stage::kSprings:
            stage_ = Stage::kNodes;
            return make_springs();
        case Stage::kNodes:
            stage_ = Stage::kAssembly;
            return make_nodes();
        case Stage::kAssembly:
            stage_ = Stage::kFactor;
            return coarse_->assemble(springs_);
        case Stage::kFactor: {
            const std::size_t work = coarse_->factor_some();
            if (coarse_->is_factored()) stage_ = Stage::kLoads;
            return work;
        }
        case Stage::kLoads:
            stage_ = Stage::kIterations;
            return apply_loads();
        default:
            return iterate();
    }
}

Triple StressSolver::in_units(const Offset& offset) const {
    const int bits = stress::kCoefficientBits - Length::kFractionBits - length_scale_;
    return {stress::shifted({offset.x.raw}, bits), stress::shifted({offset.y.raw}, bits),
            stress::shifted({offset.z.raw}, bits)};
}

std::size_t StressSolver::make_springs() {
    Length total;
    Length reach;
    Area area;
    Wide<Dimension<0, 4, 0>> second_moment;
    for (const Framework::Bond& bond : framework_.bonds) {
        total += bond.length;
        area += bond.section.area;
        second_moment += bond.section.area * bond.section.minor_spread;
        reach = std::max(reach, largest_component(bond.section.centre - framework_.bonds[0].section.centre));
    }
    const Length mean = std::max(total / static_cast<int>(framework_.bonds.size()), 0.001_m);
    length_scale_ = power_above(wide(std::max(mean, reach / 256)));
    const Area least_spread = wide(mean) * mean / kMostSlenderness;
    const Number thickening = least_spread * area / second_moment;
    const auto thickened = [&](Area spread) { return std::max(spread, std::min(spread * thickening, least_spread)); };
    const Wide<Dimension<0, -2, 0>> per_unit_area =
        Wide<Dimension<0, -2, 0>>::scaled(1, -2 * std::int64_t{length_scale_});

    std::vector<Wide<Metres>> stiffnesses;
    stiffnesses.reserve(framework_.bonds.size());
    for (const Framework::Bond& bond : framework_.bonds)
        stiffnesses.push_back(bond.section.area * bond.modulus / std::max(bond.length, mean / 8));
    const auto per_stiffest = 1_number / *std::ranges::max_element(stiffnesses);

    const auto ground = static_cast<std::uint32_t>(framework_.nodes.size());
    springs_.reserve(framework_.bonds.size());
    for (const Framework::Bond& bond : framework_.bonds) {
        CRUMPLE_ASSERT(bond.a != bond.b);
        const Section& section = bond.section;
        const Number stiffness = std::max(stiffnesses[springs_.size()] * per_stiffest, kLeastStiffness);
        const auto arm = [&](std::uint32_t node) {
            return node == Framework::kGround ? Triple{} : in_units(section.centre - framework_.nodes[node].point);
        };
        // It twists as easily as it bends the easy way, as a plate does. So only the hard way differs from the rest.
        const Number easy = stiffness * thickened(section.minor_spread) * per_unit_area;
        const Number hard = stiffness * thickened(section.major_spread) * per_unit_area;
        const Word all_ways = stress::coefficient_of(easy) + Word{4};
        springs_.push_back({std::min(bond.a, ground), std::min(bond.b, ground), arm(bond.a), arm(bond.b),
                            stress::coefficient_of(stiffness),
                            Symmetric{all_ways, all_ways, all_ways} + about_axis(section.minor_axis(), hard - easy)});
    }
    return 100 * springs_.size();
}

// About the centre of its springs' stiffness, a node's shift and its turn do not affect each other. Its 6 x 6 block is
// then one number and a 3 x 3 matrix.
std::size_t StressSolver::make_nodes() {
    const std::size_t count = framework_.nodes.size();
    shifts_.resize(count + 1);
    compliances_.resize(count + 1);
    for (const BondSpring& spring : springs_) {
        for (const auto& [node, arm] : {std::pair(spring.a, spring.arm_a), {spring.b, spring.arm_b}}) {
            compliances_[node].linear = compliances_[node].linear + spring.stiffness;
            shifts_[node] = shifts_[node] + arm * spring.stiffness;
        }
    }
    std::vector<Triple> places(count + 1);
    for (std::size_t node = 0; node < count; ++node) {
        Word& linear = compliances_[node].linear;
        linear = stress::word_of(Number::scaled(1, std::int64_t{2} * stress::kCoefficientBits) / number_of(linear));
        shifts_[node] = shifts_[node] * linear;
        places[node] = in_units(framework_.nodes[node].point) + shifts_[node];
    }
    for (BondSpring& spring : springs_) {
        for (const auto& [node, arm] : {std::pair(spring.a, &spring.arm_a), {spring.b, &spring.arm_b}}) {
            *arm = *arm - shifts_[node];
            Symmetric& angular = compliances_[node].angular;
            angular = angular + spring.turning_stiffness + about_arm(*arm, spring.stiffness);
        }
    }
    coarse_.emplace(places, springs_);
    for (std::size_t node = 0; node <= count; ++node) {
        Compliance& own = compliances_[node];
        own = coarse_->holds(node) ? Compliance{own.linear, inverse_of(own.angular)} : Compliance{};
    }
    for (std::vector<SixVector>* list : {&motions_, &residuals_, &directions_, &scratch_}) list->resize(count + 1);
    return 60 * springs_.size() + 200 * count;
}

void StressSolver::set_residuals() {
    const auto scaled = [](const auto& vector, int power) {
        const auto part = [power](auto value) {
            return stress::word_of(Number::scaled(value.mantissa(), value.exponent() - power));
        };
        return Triple{part(vector.x), part(vector.y), part(vector.z)};
    };
    for (std::size_t node = 0; node < framework_.nodes.size(); ++node) {
        if (!coarse_->holds(node)) continue;
        const Wrench& load = framework_.nodes[node].load;
        residuals_[node] =
            load_from({scaled(load.force, force_scale_), scaled(load.moment, force_scale_ + length_scale_)},
                      Triple{} - shifts_[node]);
    }
}

// How far the structure gives is not known ahead. A trial with small numbers tells, and so how large they may be.
std::size_t StressSolver::apply_loads() {
    constexpr int kTrialBits = 24;
    constexpr int kWorkingBits = 48;
    Force total;
    for (const Framework::Node& node : framework_.nodes)
        total +=
            component_sum(node.load.force) + component_sum(node.load.moment) / Wide<Metres>::scaled(1, length_scale_);
    force_scale_ = power_above(total) - kTrialBits;
    set_residuals();
    std::size_t work = precondition();
    std::uint64_t largest = std::uint64_t{1} << kTrialBits;
    for (const SixVector& motion : scratch_) {
        for (const Word word : motion.words()) largest |= magnitude(word.raw);
    }
    force_scale_ -= std::max(kWorkingBits - 64 + std::countl_zero(largest), 0);
    set_residuals();
    work += precondition();
    directions_ = scratch_;
    error_ = inner_product(residuals_, scratch_);
    if (error_ == Number{}) stage_ = Stage::kSolved;
    return work + 100 * framework_.nodes.size();
}

std::size_t StressSolver::precondition() {
    for (std::size_t node = 0; node < residuals_.size(); ++node) {
        scratch_[node] = {residuals_[node].linear * compliances_[node].linear,
                          compliances_[node].angular * residuals_[node].angular};
    }
    return 12 * residuals_.size() + coarse_->add_motion(residuals_, scratch_);
}

std::size_t StressSolver::iterate() {
    std::ranges::fill(scratch_, SixVector{});
    for (const BondSpring& spring : springs_) {
        const SixVector load = spring.load(directions_[spring.a], directions_[spring.b]);
        scratch_[spring.a] = scratch_[spring.a] - load_from(load, spring.arm_a);
        scratch_[spring.b] = scratch_[spring.b] + load_from(load, spring.arm_b);
    }
    const Number curvature = inner_product(directions_, scratch_);
    const Multiplier stride(error_ / curvature);
    energy_ += error_ * error_ / curvature;
    for (std::size_t node = 0; node < framework_.nodes.size(); ++node) {
        motions_[node] = motions_[node] + stride(directions_[node]);
        residuals_[node] = residuals_[node] - stride(scratch_[node]);
    }
    const std::size_t work = precondition() + 50 * springs_.size() + 40 * motions_.size();
    const Number error = inner_product(residuals_, scratch_);
    const Multiplier keep(error / error_);
    for (std::size_t node = 0; node < framework_.nodes.size(); ++node)
        directions_[node] = scratch_[node] + keep(directions_[node]);
    error_ = error;

    const bool is_last = ++iterations_ == kMostIterations || curvature <= Number{} || error < Number{};
    const Number size = Number::of(std::ssize(framework_.nodes), kManyNodes);
    const Number wanted = kWantedError * std::clamp(size * size * size * size, 0.0025_number, 1_number);
    if (curvature > Number{} && abs(error) <= energy_ * (is_last ? kTolerableError : wanted)) {
        stage_ = Stage::kSolved;
    } else if (is_last) {
        stage_ = Stage::kFailed;
    }
    return work;
}

Wrench StressSolver::wrench_in(std::size_t bond) const {
    CRUMPLE_ASSERT(is_solved());
    const BondSpring& spring = springs_[bond];
    const auto [force, moment] = spring.load(motions_[spring.a], motions_[spring.b]);
    const auto newtons = [&](Word word) { return Force::scaled(word.raw, force_scale_); };
    const auto newton_metres = [&](Word word) { return Torque::scaled(word.raw, force_scale_ + length_scale_); };
    return {{newtons(force.x), newtons(force.y), newtons(force.z)},
            {newton_metres(moment.x), newton_metres(moment.y), newton_metres(moment.z)}};
}

}  // namespace crumple::sim
