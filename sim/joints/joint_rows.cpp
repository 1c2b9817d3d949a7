#include "sim/joints/joint_rows.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// A larger error is corrected no faster than this one, at about 30 m/s.
constexpr Fine kMostError = Fine::of(0.4_m);

}  // namespace

JointRows::JointRows(Block block, int lever_power, RowSoftness firmness, int substep_rate)
    : block_(block),
      block_unit_(Fine::one().shifted(block == Block::kOrientation ? lever_power : 0)),
      row_unit_(Fine::one().shifted(block == Block::kPoint ? lever_power : 0)),
      firmness_(firmness),
      substep_rate_{Fine::one().raw * substep_rate},
      substep_{Fine::one().raw / substep_rate} {
    CRUMPLE_ASSERT(substep_rate > 0 && firmness.scale > Fine{} && firmness.scale <= Fine::one());
}

const FineVector& JointRows::block_part(const JointScrew& screw) const {
    return block_ == Block::kPoint ? screw.linear : screw.angular;
}

const FineVector& JointRows::row_part(const JointScrew& screw) const {
    return block_ == Block::kPoint ? screw.angular : screw.linear;
}

JointScrew JointRows::screw_of(const FineVector& of_block, const FineVector& of_rows) const {
    return block_ == Block::kPoint ? JointScrew{of_block, of_rows} : JointScrew{of_rows, of_block};
}

void JointRows::begin(const JointResponse& response, const FineVector& block_error) {
    rows_.clear();
    const bool holds_point = block_ == Block::kPoint;
    row_response_ = holds_point ? response.angular : response.linear;
    if (block_ == Block::kNone) return;

    block_error_ = block_error * block_unit_;
    block_divisor_ = FineMatrixDivisor(holds_point ? response.linear : response.angular);
    block_effect_ = holds_point ? response.mixed : response.mixed.transposed();
    const FineMatrix reactions{-block_effect_.x / block_divisor_, -block_effect_.y / block_divisor_,
                               -block_effect_.z / block_divisor_};
    reaction_ = reactions.transposed();
    row_response_ = row_response_ +
                    FineMatrix{block_effect_ * reactions.x, block_effect_ * reactions.y, block_effect_ * reactions.z};
}

Fine JointRows::response_along(const Direction& axis) const {
    return dot(FineVector::of(axis), row_response_ * FineVector::of(axis));
}

JointRows::Row JointRows::make_row(Row::Kind kind, std::size_t slot, const Direction& axis) const {
    CRUMPLE_ASSERT(slot < kSlots);
    // Later rows are made independent of the locks.
    CRUMPLE_ASSERT(kind != Row::Kind::kLock || rows_.empty() || rows_[rows_.size() - 1].kind == Row::Kind::kLock);
    const FineVector unit = FineVector::of(axis);
    Row row{.axis = unit, .push = unit, .change = row_response_ * unit};
    for (const Row& locked : rows_) {
        if (locked.kind != Row::Kind::kLock) break;
        const Fine overlap = dot(locked.change, unit) / locked.divisor;
        row.push = row.push - locked.push * overlap;
        row.change = row.change - locked.change * overlap;
    }
    row.response = dot(unit, row.change);
    row.divisor = FineDivisor(row.response);
    row.kind = kind;
    row.slot = static_cast<std::uint8_t>(slot);
    row.impulse = kind == Row::Kind::kLock ? dot(row.change, row_part(impulse)) / row.divisor : parts[slot];
    return row;
}

void JointRows::lock(const Direction& axis, Fine error) {
    Row row = make_row(Row::Kind::kLock, 0, axis);
    row.error = error * row_unit_;
    rows_.push_back(row);
}

void JointRows::drive(std::size_t slot, const Direction& axis, Drive drive) {
    CRUMPLE_ASSERT(slot < kFirstLimit && drive.bound >= Fine{});
    Row row = make_row(drive.spring ? Row::Kind::kSpring : Row::Kind::kDrive, slot, axis);
    row.error = drive.error * row_unit_;
    row.speed = drive.speed * row_unit_;
    row.bound = drive.bound;
    row.softness = drive.spring.value_or(RowSoftness{});
    rows_.push_back(row);
}

void JointRows::limit(std::size_t slot, const Direction& axis, const Gaps& gaps) {
    CRUMPLE_ASSERT(kFirstLimit + slot < kSlots);
    Row row = make_row(Row::Kind::kLimit, kFirstLimit + slot, axis);
    row.error = gaps.below * row_unit_;
    row.gap_above = gaps.above * row_unit_;
    row.speed = gaps.speed * row_unit_;
    rows_.push_back(row);
}

void JointRows::end() {
    FineVector of_rows;
    parts = {};
    for (const Row& row : rows_) {
        of_rows = of_rows + row.push * row.impulse;
        if (row.kind != Row::Kind::kLock) parts[row.slot] = row.impulse;
    }
    const FineVector of_block = block_ == Block::kNone ? FineVector{} : block_part(impulse);
    block_impulse_ = of_block - reaction_ * of_rows;
    impulse = screw_of(of_block, of_rows);
}

void JointRows::move(const JointScrew& moved) {
    block_error_ = block_error_ + block_part(moved);
    for (Row& row : rows_) {
        if (row.kind == Row::Kind::kDrive) continue;
        const Fine distance = dot(row.axis, row_part(moved));
        row.error = row.error + distance;
        row.gap_above = row.gap_above - distance;
    }
}

// What a load stretches comes on top, or there would be a load that the joint could not hold at all.
Fine JointRows::most_error(Fine load) const { return kMostError + abs(load) * substep_; }

// The change of speed that a limit asks for. It pushes only if that is positive.
inline Fine JointRows::against_limit(Fine gap, Fine opening_speed, Fine load, SolvePass pass) const {
    if (gap > Fine{}) return -(opening_speed + gap * substep_rate_);
    if (pass == SolvePass::kRelax) return -opening_speed;
    return -(firmness_.scale * opening_speed + firmness_.gain * std::max(gap, -most_error(load)));
}

// The row's whole impulse, given the speed that there would be without any of it.
inline Fine JointRows::wanted_by(const Row& row, Fine free_speed, SolvePass pass) const {
    switch (row.kind) {
        case Row::Kind::kLock:
            if (pass == SolvePass::kRelax) return -free_speed / row.divisor;
            return -(firmness_.scale * free_speed + firmness_.gain * within(row.error, most_error(row.impulse))) /
                   row.divisor;
        case Row::Kind::kDrive:
            return within(-free_speed / row.divisor, row.bound);
        case Row::Kind::kSpring:
            return within(-(row.softness.scale * free_speed + row.softness.gain * row.error) / row.divisor, row.bound);
        case Row::Kind::kLimit:
            break;
    }
    if (const Fine up = against_limit(row.error, free_speed, row.impulse, pass); up > Fine{}) return up / row.divisor;
    if (const Fine down = against_limit(row.gap_above, -free_speed, row.impulse, pass); down > Fine{})
        return -(down / row.divisor);
    return {};
}

JointScrew JointRows::solve(const JointScrew& speed, SolvePass pass) {
    FineVector of_block;
    FineVector row_speed = row_part(speed);
    if (block_ != Block::kNone) {
        if (pass == SolvePass::kRelax) {
            of_block = -block_part(speed) / block_divisor_;
        } else {
            const FineVector bias = within(block_error_, most_error(block_impulse_.largest())) * firmness_.gain;
            of_block = -(block_part(speed) * firmness_.scale + bias) / block_divisor_ -
                       block_impulse_ * (Fine::one() - firmness_.scale);
        }
        block_impulse_ = block_impulse_ + of_block;
        row_speed = row_speed + block_effect_ * of_block;
    }

    FineVector of_rows;
    for (Row& row : rows_) {
        if (row.kind == Row::Kind::kSpring && pass == SolvePass::kRelax) continue;
        const Fine free_speed = dot(row.axis, row_speed) - row.speed - row.response * row.impulse;
        const Fine wanted = wanted_by(row, free_speed, pass);
        const Fine added = wanted - row.impulse;
        if (added == Fine{}) continue;
        row.impulse = wanted;
        if (row.kind != Row::Kind::kLock) parts[row.slot] = wanted;
        of_rows = of_rows + row.push * added;
        row_speed = row_speed + row.change * added;
    }

    const JointScrew added = screw_of(of_block + reaction_ * of_rows, of_rows);
    impulse = {impulse.linear + added.linear, impulse.angular + added.angular};
    return added;
}

bool JointRows::makes_way(const JointScrew& speed) const {
    constexpr Fine kCreep = Fine::of(0.0002_mps);
    const Row* row = std::ranges::find(rows_, Row::Kind::kDrive, &Row::kind);
    if (row == rows_.end() || row->speed == Fine{}) return false;
    const Fine now = dot(row->axis, row_part(speed));
    return (row->speed > Fine{} ? now : -now) > std::min(kCreep, abs(row->speed).shifted(-1));
}

}  // namespace crumple::sim
