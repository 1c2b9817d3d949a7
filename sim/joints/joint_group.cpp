#include "sim/joints/joint_group.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

using RowKind = RowLayout::Kind;

// A joint is a stiff, damped spring (Softness). Its compliance is this share of the inverse mass of its load. Any less,
// and two joints that hold one body would strain against each other over a rounding error.
constexpr Number kGive = 0.03_number;
// It aims to close this share of an error in each substep, but no more than it does of kMostGroupError.
constexpr Number kClosing = 0.25_number;
constexpr Number kMostGroupError = 0.4_number;
// Ends that are further apart are drawn together as if they were this near.
constexpr Offset kWidestGap{2'000_m, 2'000_m, 2'000_m};

void add_impulse(JointImpulses& sum, const JointAxis& axis, Number impulse) {
    if (axis.is_angular) {
        sum.angular += along(axis.direction, in_units<AngularImpulse>(impulse));
    } else {
        sum.linear += along(axis.direction, in_units<Impulse>(impulse));
    }
}

// The mean speed of an arm's end over a substep, beyond its speed along the tangent. With t for half of the turn and c
// for that speed, it is (sin t / t)^2 t x c + (sin 2t / 2t - 1) c.
FineVector swerve_of(const FineVector& spin, const FineVector& arm, Number substep) {
    const FineVector turn = spin * substep.times_power_of_two(-1);
    // The series below is good up to here.
    const Fine square = std::min(dot(turn, turn), Fine::one());
    const auto series = [&](Ratio first, Ratio second) {
        return square * (square * Fine::of(second) - Fine::of(first));
    };
    const FineVector tangent = cross(spin, arm);
    return cross(turn, tangent) * (Fine::one() + series(Ratio::of(1, 3), Ratio::of(2, 45))) +
           tangent * series(Ratio::of(2, 3), Ratio::of(2, 15));
}

}  // namespace

void JointGroup::assign(std::span<const std::uint32_t> places, const JointPlan& plan, const SolverBodies& bodies,
                        std::span<std::uint32_t> member_of) {
    joints_.clear();
    dynamic_bodies_.clear();
    rows_.members.clear();
    can_break_ = false;
    const auto member_for = [&](std::uint32_t index) {
        if (index == 0 || member_of[index] != kNoMember) return member_of[index];
        rows_.members.push_back({index, bodies.bodies[index]->build.scale, bodies.locks[index]});
        if (index >= bodies.first_dynamic) dynamic_bodies_.push_back(index);
        return member_of[index] = static_cast<std::uint32_t>(rows_.members.size() - 1);
    };
    for (const std::uint32_t place : places) {
        const PlannedJoint& joint = plan.joints()[place];
        Entry& entry = joints_.emplace_back(Entry{place});
        for (std::size_t end = 0; end < 2; ++end) {
            entry.members[end] = member_for(joint.ends[end].body);
            entry.members[2 + end] = joint.partner == PlannedJoint::kNone
                                         ? kNoMember
                                         : member_for(plan.joints()[joint.partner].ends[end].body);
        }
        if (joint.reeved_by != PlannedJoint::kNone)
            entry.reeved_by = static_cast<std::uint32_t>(std::ranges::find(places, joint.reeved_by) - places.begin());
        can_break_ = can_break_ || joint.joint->can_break();
    }
    for (const GroupRows::Member& member : rows_.members) member_of[member.index] = kNoMember;
    strains_.resize(rows_.members.size());
    weigh_loads(plan, bodies);
}

void JointGroup::weigh_loads(const JointPlan& plan, const SolverBodies& bodies) {
    const auto size_of = [&](std::uint32_t body) {
        return bodies.bodies[body]->build.radius + largest_component(plan.body(body).reach);
    };
    Mass whole, heaviest;
    Length span;
    for (const std::uint32_t body : dynamic_bodies_) {
        whole += 1_number / bodies.inverse_masses[body];
        heaviest = std::max(heaviest, 1_number / bodies.inverse_masses[body]);
        span += size_of(body);
    }
    is_anchored_ = std::ranges::any_of(joints_, [&](const Entry& entry) {
        const auto& [first, second] = plan.joints()[entry.place].ends;
        return std::min(first.body, second.body) < bodies.first_dynamic;
    });
    for (Entry& entry : joints_) {
        const PlannedJoint& joint = plan.joints()[entry.place];
        // Where nothing is fixed, the heaviest body is what the others hang on.
        entry.load = is_anchored_ ? whole : std::max(whole - heaviest, heaviest.times_power_of_two(-28));
        entry.lever = span;
        for (const PlannedEnd& end : joint.ends) {
            if (end.body < bodies.first_dynamic || !plan.body(end.body).is_leaf) continue;
            const Mass mass = 1_number / bodies.inverse_masses[end.body];
            if (mass > entry.load * 1.001_number || joint.partner != PlannedJoint::kNone) continue;
            entry.load = mass;
            entry.lever = size_of(end.body);
        }
    }
}

JointConfiguration JointGroup::configuration_of(const PlannedJoint& joint, const Setting& setting) const {
    JointConfiguration configuration;
    Vec3<Coordinate> offset = setting.rotors.offset_across(joint);
    for (std::size_t end = 0; end < 2; ++end) {
        const auto& [body, arm, frame] = joint.ends[end];
        configuration.frames[end] = frame;
        if (body == 0) continue;
        configuration.arms[end] = rotate(setting.rotors.rotation(body), arm);
        configuration.frames[end] = setting.rotors.rotation(body) * frame;
        offset += to<Coordinate>(setting.view.bodies().movements[body].linear) * (end == 0 ? -1 : 1);
    }
    const Offset gap = to<Length>(offset) + configuration.arms[1] - configuration.arms[0];
    configuration.gap = lowest(highest(gap, -kWidestGap), kWidestGap);
    const BuiltJoint& built = *joint.joint;
    configuration.length =
        built.rules.length + Length{std::int64_t{built.winding.raw} * substeps_ / setting.view.timing().substep_rate()};
    // A slider bears on its rail where it is now.
    if (built.rules.kind == JointKind::kSlider) configuration.arms[0] += configuration.gap;
    return configuration;
}

void JointGroup::lay_out_rows(const Setting& setting) {
    layouts_.clear();
    for (Entry& entry : joints_) {
        const auto stand = [&](std::uint32_t place, std::size_t side) {
            const PlannedJoint& joint = setting.plan.joints()[place];
            const StandingJoint standing{*joint.joint, configuration_of(joint, setting)};
            for (std::size_t end = 0; end < 2; ++end)
                entry.arms[2 * side + end] = FineVector::of(standing.configuration.arms[end]);
            entry.spans[side] =
                is_tether(joint.joint->rules.kind) ? std::max(length(standing.configuration.gap), 0.02_m) : Length{};
            return standing;
        };
        std::optional<StandingJoint> partner;
        if (const std::uint32_t place = setting.plan.joints()[entry.place].partner; place != PlannedJoint::kNone)
            partner.emplace(stand(place, 1));
        LayoutContext context{partner ? &*partner : nullptr, entry.reeved_by != kNoMember, entry.slip, entry.mark};
        entry.first_row = static_cast<std::uint32_t>(layouts_.size());
        lay_out(stand(entry.place, 0), context, layouts_);
        entry.end_row = static_cast<std::uint32_t>(layouts_.size());
        entry.mark = context.mark;
        if (rows_.rows.size() < layouts_.size()) rows_.rows.resize(layouts_.size());
        for (std::size_t row = entry.first_row; row < entry.end_row; ++row)
            fill_terms(entry, layouts_[row], rows_.rows[row]);
    }
    rows_.rows.resize(layouts_.size());
}

void JointGroup::fill_terms(const Entry& entry, const RowLayout& layout, GroupRows::Row& row) const {
    row.terms.clear();
    const auto add = [&](std::size_t end, const JointAxis& axis, const FineVector& direction) {
        if (entry.members[end] == kNoMember) return;
        row.add(entry.members[end],
                axis.is_angular ? FineScrew{{}, direction} : FineScrew{direction, cross(entry.arms[end], direction)});
    };
    const FineVector own = FineVector::of(layout.axis.direction);
    add(0, layout.axis, -own);
    add(1, layout.axis, own);
    if (layout.partner_share == Number{}) return;
    const FineVector other = FineVector::of(layout.partner_axis.direction) * layout.partner_share;
    add(2, layout.partner_axis, -other);
    add(3, layout.partner_axis, other);
}

void JointGroup::load_impulses(const Setting& setting) {
    for (const Entry& entry : joints_) {
        const BuiltJoint& joint = *setting.plan.joints()[entry.place].joint;
        const JointImpulses& stored = joint.impulses;
        const Number strength = joint.drive_strength() * number_of(setting.view.timing().substep());
        for (std::size_t index = entry.first_row; index < entry.end_row; ++index) {
            const RowLayout& layout = layouts_[index];
            Number& impulse = rows_.rows[index].impulse;
            if (layout.part != RowLayout::kNoPart) {
                impulse = stored.parts[layout.part];
            } else {
                impulse = layout.axis.is_angular ? number_of(dot(stored.angular, layout.axis.direction))
                                                 : number_of(dot(stored.linear, layout.axis.direction));
            }
            if (layout.kind == RowKind::kDrive || layout.kind == RowKind::kServo)
                impulse = std::clamp(impulse, -strength, strength);
            if (layout.kind == RowKind::kLowLimit) impulse = std::max(impulse, Number{});
            if (layout.kind == RowKind::kHighLimit) impulse = std::min(impulse, Number{});
        }
    }
}

void JointGroup::find_pulls(const JointPlan& plan) {
    for (Strain& strain : strains_) {
        strain.pull = {};
        strain.tether_stiffness = {};
    }
    for (const Entry& entry : joints_) {
        Number pull;
        for (std::size_t row = entry.first_row; row < entry.end_row; ++row) {
            if (!layouts_[row].axis.is_angular) pull = std::max(pull, abs(rows_.rows[row].impulse));
        }
        const BuiltJoint& joint = *plan.joints()[entry.place].joint;
        for (std::size_t end = 0; end < 4; ++end) {
            if (entry.members[end] == kNoMember || (end >= 2 && !is_tether(joint.rules.kind))) continue;
            Strain& strain = strains_[entry.members[end]];
            const Impulse own = in_units<Impulse>(end < 2 ? pull : pull * joint.coupling->ratio);
            strain.pull += own;
            if (entry.spans[end / 2] > Length{}) strain.tether_stiffness += own / entry.spans[end / 2] * 1_s;
        }
    }
}

std::optional<JointGroup::Heft> JointGroup::heft_for_pull(std::size_t member, const Setting& setting) const {
    const std::uint32_t index = rows_.members[member].index;
    const PlannedBody& planned = setting.plan.body(index);
    if (!planned.is_in_one_group || !planned.may_quiver) return std::nullopt;
    const SolverBodies& bodies = setting.view.bodies();
    const Duration substep = setting.view.timing().substep();
    const Strain& strain = strains_[member];
    // A taut tether resists a move across it with its tension over its length.
    const Number quiver = strain.tether_stiffness * bodies.inverse_masses[index] * (substep / 1_s);
    return Heft{
        steadied_inverse_inertia(*bodies.bodies[index], planned, bodies.inverse_masses[index], strain.pull, substep),
        quiver > 1_number ? 1_number / quiver : 1_number};
}

bool JointGroup::needs_steadying(const Setting& setting) {
    find_pulls(setting.plan);
    for (std::size_t member = 0; member < strains_.size(); ++member) {
        const std::optional<Heft> wanted = heft_for_pull(member, setting);
        if (!wanted) continue;
        const Heft& now = strains_[member].heft;
        const Vec3<InverseInertia> twice = wanted->inverse_inertia * 2;
        if (wanted->push_share * 2 < now.push_share || highest(twice, now.inverse_inertia) != twice) return true;
    }
    return false;
}

// A body that is made harder to turn keeps its angular momentum, so that this takes energy away rather than adds it.
void JointGroup::steady_members(const Setting& setting, Steadying steadying) {
    find_pulls(setting.plan);
    for (std::size_t index = 0; index < strains_.size(); ++index) {
        std::optional<Heft> wanted = heft_for_pull(index, setting);
        if (!wanted) continue;
        GroupRows::Member& member = rows_.members[index];
        Heft& now = strains_[index].heft;
        if (steadying == Steadying::kRaise)
            wanted = {lowest(wanted->inverse_inertia, now.inverse_inertia),
                      std::min(wanted->push_share, now.push_share)};
        const bool is_locked = !setting.view.bodies().bodies[member.index]->traits.locked_rotation.empty();
        for (int axis = 0; axis < 3 && steadying != Steadying::kResume && !is_locked; ++axis) {
            if (wanted->inverse_inertia[axis] >= now.inverse_inertia[axis]) continue;
            const FineVector about = FineVector::of(basis_of(setting.rotors.rotation(member.index))[axis]);
            const Number lost = 1_number - wanted->inverse_inertia[axis] / now.inverse_inertia[axis];
            member.velocity.angular = member.velocity.angular - about * (dot(member.velocity.angular, about) * lost);
        }
        now = *wanted;
    }
}

void JointGroup::weigh_rows(const Setting& setting) {
    const SolverBodies& bodies = setting.view.bodies();
    const Number substep = number_of(setting.view.timing().substep());
    for (std::size_t index = 0; index < strains_.size(); ++index) {
        GroupRows::Member& member = rows_.members[index];
        member.weigh(*bodies.bodies[member.index], bodies.inverse_masses[member.index], strains_[index].heft.push_share,
                     basis_of(setting.rotors.rotation(member.index)), strains_[index].heft.inverse_inertia);
    }
    for (const Entry& entry : joints_) {
        const BuiltJoint& joint = *setting.plan.joints()[entry.place].joint;
        const Number linear = kGive / number_of(entry.load);
        const Number angular = linear / number_of(wide(entry.lever) * entry.lever);
        for (std::size_t index = entry.first_row; index < entry.end_row; ++index) {
            const RowLayout& layout = layouts_[index];
            GroupRows::Row& row = rows_.rows[index];
            rows_.find_response(row);
            row.compliance = layout.axis.is_angular ? angular : linear;
            if (layout.kind == RowKind::kServo && entry.servo_responses[layout.part] > Number{}) {
                row.compliance =
                    entry.servo_responses[layout.part] * joint.servo->impulse_scale / joint.servo->mass_scale;
            } else if (layout.kind == RowKind::kSpring && row.response > Number{}) {
                // A Softness looks a whole substep ahead, which is stable but damps. Only a stiff spring needs that.
                const Number stiffness = number_of(joint.rules.stiffness) * row.response * substep * substep;
                const Number firmness =
                    number_of(joint.rules.damping) * row.response * substep + stiffness * std::min(stiffness, 1_number);
                row.compliance = row.response / std::max(firmness, Number::scaled(1, -20));
            }
        }
    }
    rows_.normalise();
}

// A servo's frequency is that of its own joint alone, whose inertia is what is left once its locks are held.
void JointGroup::find_servo_responses(const Setting& setting) {
    first_rows_.clear();
    for (const Entry& entry : joints_) first_rows_.resize(entry.end_row, entry.first_row);
    rows_.assemble(first_rows_);
    BoundedSystem& system = rows_.system();
    for (std::uint8_t part = 0; part < 3; ++part) {
        const auto is_servo = [&](std::size_t row) {
            return layouts_[row].kind == RowKind::kServo && layouts_[row].part == part;
        };
        for (std::size_t row = 0; row < layouts_.size(); ++row)
            system.unknowns()[row].is_free = is_servo(row) || layouts_[row].part == RowLayout::kNoPart;
        system.factor();
        for (Entry& entry : joints_) {
            for (std::size_t index = entry.first_row; index < entry.end_row; ++index) {
                const GroupRows::Row& row = rows_.rows[index];
                if (!is_servo(index)) continue;
                const Number response = system.pivot(index) * row.norm * row.norm;
                entry.servo_responses[part] = std::max(response - row.compliance, response / 2);
            }
        }
    }
    weigh_rows(setting);
}

void JointGroup::prepare(const Setting& setting) {
    substeps_ = 0;
    for (Entry& entry : joints_) {
        const BuiltJoint& joint = *setting.plan.joints()[entry.place].joint;
        entry.mark = joint.mark();
        entry.slip = joint.slip;
        entry.servo_responses = {};
        entry.spent = {};
        entry.is_broken = false;
    }
    for (std::size_t index = 0; index < strains_.size(); ++index)
        strains_[index] = {.heft = {setting.rotors.inverse_inertia(rows_.members[index].index)}};
    lay_out_rows(setting);
    load_impulses(setting);
    steady_members(setting, Steadying::kResume);
    weigh_rows(setting);
    if (std::ranges::count(layouts_, RowKind::kServo, &RowLayout::kind) > 0) find_servo_responses(setting);
    rows_.assemble();
    const bool is_whole = setting.plan.body(dynamic_bodies_.front()).is_in_one_group;
    guard_.begin(std::span(dynamic_bodies_).first(is_whole ? dynamic_bodies_.size() : 0), is_anchored_,
                 setting.view.bodies(), setting.rotors);
}

void JointGroup::warm_start(const Setting& setting) {
    if (substeps_ > 0) {
        for (Entry& entry : joints_) {
            const JointImpulses last = impulses_of(entry);
            entry.spent.linear += last.linear;
            entry.spent.angular += last.angular;
        }
    }
    SolverBodies& bodies = setting.view.bodies();
    rows_.read_velocities(bodies);
    for (std::size_t index = 0; index < strains_.size(); ++index)
        strains_[index].spin = rows_.members[index].velocity.angular;
    rows_.apply(rows_.rows, 1_number);
    // The impulses of a jerk, or those for other masses, may be more than a Speed can hold. It starts afresh then.
    const auto is_too_fast = [](const GroupRows::Member& member) {
        const Fine spin = member.velocity.angular.largest().shifted(member.scale);
        return std::max(member.velocity.linear.largest(), spin) > Fine::of(limits::kSpeed * 2);
    };
    if (std::ranges::any_of(rows_.members, is_too_fast)) {
        for (GroupRows::Row& row : rows_.rows) row.impulse = {};
    } else {
        rows_.write_velocities(bodies);
    }
    guard_.note_own(bodies);
}

void JointGroup::after_move(const Setting& setting) {
    ++substeps_;
    guard_.note_others(setting.view.bodies());
    guard_.note_move();
    for (Entry& entry : joints_) {
        const std::size_t last = entry.end_row - 1;
        if (layouts_[last].kind != RowKind::kLock || layouts_[last].part != BuiltJoint::kGearPart) continue;
        rows_.read_velocities(setting.view.bodies());
        // Teeth that are forced this far apart have jumped.
        entry.slip += rows_.speed_of(rows_.rows[last]) * number_of(setting.view.timing().substep());
        entry.slip = std::clamp(entry.slip, -1_number, 1_number);
    }
}

void JointGroup::aim(const Setting& setting) {
    guard_.note_others(setting.view.bodies());
    rows_.read_velocities(setting.view.bodies());
    lay_out_rows(setting);
    steady_members(setting, Steadying::kFollow);
    rows_.write_velocities(setting.view.bodies());
    guard_.note_own(setting.view.bodies());
    weigh_rows(setting);
    rows_.assemble();
}

// For the joint and for its partner: what turning adds to the speed of the second end from the first, over the move.
std::array<FineVector, 2> JointGroup::swerves_of(const Entry& entry, Number substep) const {
    std::array<FineVector, 2> swerves;
    for (std::size_t end = 0; end < 4; ++end) {
        if (entry.members[end] == kNoMember) continue;
        const FineVector swerve = swerve_of(strains_[entry.members[end]].spin, entry.arms[end], substep);
        swerves[end / 2] = end % 2 == 0 ? swerves[end / 2] - swerve : swerves[end / 2] + swerve;
    }
    return swerves;
}

void JointGroup::aim_rows(const Setting& setting, SolvePass pass) {
    const Number substep = number_of(setting.view.timing().substep());
    const Number rate = Number::of(setting.view.timing().substep_rate());
    const bool is_biased = pass == SolvePass::kBiased;
    for (const Entry& entry : joints_) {
        const BuiltJoint& joint = *setting.plan.joints()[entry.place].joint;
        const std::array<FineVector, 2> swerves = is_biased ? swerves_of(entry, substep) : std::array<FineVector, 2>{};
        const auto swerve_along = [&](const JointAxis& axis, std::size_t side) {
            if (axis.is_angular || !is_biased) return Number{};
            const FineVector direction = FineVector::of(axis.direction);
            const Number of_arms = dot(swerves[side], direction).number();
            if (entry.spans[side] == Length{}) return of_arms;
            // A move across a tether lengthens it too.
            FineVector speed;
            for (const std::size_t end : {2 * side, 2 * side + 1}) {
                speed = -speed;
                if (entry.members[end] == kNoMember) continue;
                const FineScrew& velocity = rows_.members[entry.members[end]].velocity;
                speed = speed + velocity.linear + cross(strains_[entry.members[end]].spin, entry.arms[end]);
            }
            const Number across = cross(speed, direction).square();
            return of_arms + std::min(across * substep / number_of(entry.spans[side] * 2), square_root(across) / 2);
        };
        for (std::size_t index = entry.first_row; index < entry.end_row; ++index) {
            const RowLayout& layout = layouts_[index];
            GroupRows::Row& row = rows_.rows[index];
            const bool is_springy = layout.kind >= RowKind::kServo;
            row.low = row.high = row.impulse;
            row.excess = {};
            if (entry.is_broken || (is_springy && !is_biased)) continue;

            row.excess = rows_.speed_of(row) - layout.speed;
            const bool is_drive = layout.kind == RowKind::kDrive || layout.kind == RowKind::kServo;
            const Number bound = is_drive ? joint.drive_strength() * substep : Number::largest();
            row.low = std::min(layout.kind == RowKind::kLowLimit ? Number{} : -bound, row.impulse);
            row.high = std::max(layout.kind == RowKind::kHighLimit ? Number{} : bound, row.impulse);
            if (layout.kind == RowKind::kDrive) continue;
            const Number yielding = row.compliance * row.impulse;
            if (layout.kind == RowKind::kServo) {
                row.excess += number_of(joint.servo->bias_rate) * layout.error + yielding;
                continue;
            }
            if (layout.kind == RowKind::kSpring) {
                row.excess +=
                    row.compliance * (row.impulse + number_of(joint.rules.stiffness) * layout.error * substep);
                continue;
            }
            row.excess += swerve_along(layout.axis, 0);
            if (layout.partner_share != Number{})
                row.excess += swerve_along(layout.partner_axis, 1) * layout.partner_share;
            const bool is_open =
                layout.kind != RowKind::kLock &&
                (layout.kind == RowKind::kLowLimit ? layout.error > Number{} : layout.error < Number{});
            if (is_open) {
                row.excess += layout.error * rate;
            } else if (is_biased) {
                // What a load stretches comes on top, or there would be a load that it could not hold at all.
                const Number most = kClosing * kMostGroupError * rate + abs(yielding);
                row.excess += std::clamp(kClosing * layout.error * rate, -most, most) + yielding;
            }
        }
    }
}

JointImpulses JointGroup::impulses_of(const Entry& entry) const {
    JointImpulses sum;
    for (std::size_t row = entry.first_row; row < entry.end_row; ++row) {
        const Number impulse = rows_.rows[row].impulse;
        if (impulse == Number{}) continue;
        add_impulse(sum, layouts_[row].axis, impulse);
        if (layouts_[row].part != RowLayout::kNoPart) sum.parts[layouts_[row].part] += impulse;
    }
    if (entry.reeved_by != kNoMember) {
        const std::size_t row = joints_[entry.reeved_by].end_row - 1;
        add_impulse(sum, layouts_[row].partner_axis, rows_.rows[row].impulse * layouts_[row].partner_share);
    }
    return sum;
}

// What a joint could not hold is handed back at once, so that a striker pays only for its strength.
bool JointGroup::break_weakest(const Setting& setting) {
    Entry* weakest = nullptr;
    Number held = 1_number;
    for (Entry& entry : joints_) {
        const BuiltJoint& joint = *setting.plan.joints()[entry.place].joint;
        if (entry.is_broken || !joint.can_break()) continue;
        const Number share = joint.share_held(entry.spent, impulses_of(entry), setting.view.timing().tick());
        if (share < held) weakest = &entry;
        held = std::min(held, share);
    }
    if (weakest == nullptr) return false;
    weakest->spent.linear += impulses_of(*weakest).linear * held;
    for (Entry* entry : {weakest, weakest->reeved_by == kNoMember ? weakest : &joints_[weakest->reeved_by]}) {
        const auto rows = std::span(rows_.rows).subspan(entry->first_row, entry->end_row - entry->first_row);
        rows_.apply(rows, held - 1_number);
        for (GroupRows::Row& row : rows) row.impulse = {};
        entry->is_broken = true;
    }
    return true;
}

// From above: each impulse that can do work, times the greatest speed that it can have acted at.
Energy JointGroup::supplied_work(const Setting& setting) const {
    // Gaps are rounded, and a load that rises by such a step has had work done on it.
    const Number rounding = number_of(Length{1}) * setting.view.timing().substep_rate();
    Number work;
    for (std::size_t index = 0; index < layouts_.size(); ++index) {
        const GroupRows::Row& row = rows_.rows[index];
        const RowLayout& layout = layouts_[index];
        if (row.impulse == Number{}) continue;
        Number speed = abs(layout.speed) + (layout.axis.is_angular ? Number{} : rounding);
        if (layout.kind >= RowKind::kServo) speed += abs(rows_.speed_of(row)) + abs(row.impulse) * row.response;
        for (const GroupRows::Term& term : row.terms) {
            const GroupRows::Member& member = rows_.members[term.member];
            if (member.index >= setting.view.bodies().first_dynamic) continue;
            speed += abs(dot(term.measure.linear, member.velocity.linear) +
                         dot(term.measure.angular, member.velocity.angular))
                         .number();
        }
        work += abs(row.impulse) * speed * 2;
    }
    return in_units<Energy>(work);
}

Speed JointGroup::solve(const Setting& setting, SolvePass pass) {
    constexpr int kMostRetries = 3;
    guard_.note_others(setting.view.bodies());
    rows_.read_velocities(setting.view.bodies());
    aim_rows(setting, pass);
    rows_.solve();
    // A chain that is jerked taut must be steadied for the pull that it gets now.
    for (int retry = 0; retry < kMostRetries && pass == SolvePass::kBiased; ++retry) {
        if (!needs_steadying(setting)) break;
        rows_.apply(rows_.rows, -1_number);
        steady_members(setting, Steadying::kRaise);
        for (std::size_t index = 0; index < strains_.size(); ++index)
            strains_[index].spin = rows_.members[index].velocity.angular;
        for (GroupRows::Row& row : rows_.rows) row.impulse = {};
        weigh_rows(setting);
        rows_.assemble();
        aim_rows(setting, pass);
        rows_.solve();
    }
    while (can_break_ && break_weakest(setting)) {
        aim_rows(setting, pass);
        rows_.solve();
    }
    const Speed change = rows_.write_velocities(setting.view.bodies());
    pass == SolvePass::kBiased ? guard_.note_own(setting.view.bodies())
                               : guard_.settle(supplied_work(setting), setting.view.bodies());
    return change;
}

JointOutcome JointGroup::outcome(std::size_t joint, const Setting& setting) const {
    const Entry& entry = joints_[joint];
    const PlannedJoint& planned = setting.plan.joints()[entry.place];
    const BuiltJoint& built = *planned.joint;
    JointOutcome outcome{impulses_of(entry),
                         Lean::kNone,
                         entry.slip,
                         {.joint = built.id, .owner = built.owner, .broke = entry.is_broken}};
    outcome.load.impulse = entry.spent.linear + outcome.impulses.linear;
    if (built.rules.limits && built.holds_point()) outcome.lean = built.lean_at(entry.mark);
    if (built.rules.kind == JointKind::kHinge) outcome.load.turn_before = setting.rotors.first_turn(planned);
    for (std::size_t row = entry.first_row; row < entry.end_row && !entry.is_broken; ++row) {
        if (layouts_[row].kind == RowKind::kDrive && makes_way(layouts_[row].speed, rows_.speed_of(rows_.rows[row])))
            outcome.load.is_driving = true;
    }
    return outcome;
}

}  // namespace crumple::sim
