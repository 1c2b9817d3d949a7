#pragma once

#include <optional>

#include "sim/dynamics/constraint.h"
#include "sim/joints/body_coupling.h"
#include "sim/math/inline_vector.h"

namespace crumple::sim {

/// A Softness for speeds that an impulse changes one for one: the impulse is -(scale * speed + gain * error).
struct RowSoftness {
    Fine scale = Fine::one();
    Fine gain;

    static RowSoftness of(const Softness& softness) {
        return {Fine::of(softness.mass_scale), Fine::of(softness.mass_scale * softness.bias_rate)};
    }
};

/// What a joint forbids, as its bodies stand now, and the impulses that enforce it.
///
/// Most joints hold either their point or their orientation wholly: that is the block. Rows then act along axes of the
/// other kind, each in a way that leaves the block and the locked rows undisturbed. So one pass solves what a lone
/// joint holds exactly, however long its arms, and a motor or limit feels the true inertia about its axis.
class JointRows {
public:
    enum class Block : std::uint8_t { kPoint, kOrientation, kNone };
    /// Where a row keeps its impulse from one layout to the next: three drives, then two limits.
    static constexpr std::size_t kSlots = 5;
    static constexpr std::size_t kFirstLimit = 3;
    /// The gap to a limit that is not there.
    static constexpr Fine kNoLimit = Fine::one().shifted(12);

    /// A motor, friction or a spring.
    struct Drive {
        /// The most that it pushes in a substep, as a JointScrew counts it.
        Fine bound;
        Fine speed;
        Fine error;
        /// Without it, it keeps up the speed. A spring acts once in a substep.
        std::optional<RowSoftness> spring;
    };

    /// How far it can move each way, and how fast both limits move.
    struct Gaps {
        Fine below = kNoLimit;
        Fine above = kNoLimit;
        Fine speed;
    };

    JointRows(Block block, int lever_power, RowSoftness firmness, int substep_rate);

    /// A layout is begin(), the locks, the other rows, and end(). Its errors, gaps and speeds are in SI units.
    void begin(const JointResponse& response, const FineVector& block_error);
    void lock(const Direction& axis, Fine error);
    void drive(std::size_t slot, const Direction& axis, Drive drive);
    void limit(std::size_t slot, const Direction& axis, const Gaps& gaps);
    void end();
    /// The speed along an axis that an impulse along it gives, during a layout without locks.
    Fine response_along(const Direction& axis) const;

    /// Keeps the layout after a small movement.
    void move(const JointScrew& moved);
    /// Returns the impulse to apply now, and adds it to `impulse`.
    JointScrew solve(const JointScrew& speed, SolvePass pass);
    bool is_at_a_limit() const { return parts[kFirstLimit] != Fine{} || parts[kFirstLimit + 1] != Fine{}; }
    /// Whether the first drive moves the way that it wants to.
    bool makes_way(const JointScrew& speed) const;

    /// All in this substep so far, and the slots' parts of it.
    JointScrew impulse;
    std::array<Fine, kSlots> parts{};

private:
    struct Row {
        enum class Kind : std::uint8_t { kLock, kDrive, kSpring, kLimit };

        /// It measures along `axis`, and pushes along `push`, which changes the speeds by `change`.
        FineVector axis;
        FineVector push;
        FineVector change;
        Fine response;
        FineDivisor divisor;
        Fine impulse;
        /// A limit's `error` is the gap below.
        Fine error;
        Fine gap_above;
        Fine speed;
        Fine bound;
        RowSoftness softness;
        Kind kind = Kind::kLock;
        std::uint8_t slot = 0;
    };

    Row make_row(Row::Kind kind, std::size_t slot, const Direction& axis) const;
    Fine wanted_by(const Row& row, Fine free_speed, SolvePass pass) const;
    Fine against_limit(Fine gap, Fine opening_speed, Fine load, SolvePass pass) const;
    Fine most_error(Fine load) const;
    const FineVector& block_part(const JointScrew& screw) const;
    const FineVector& row_part(const JointScrew& screw) const;
    JointScrew screw_of(const FineVector& of_block, const FineVector& of_rows) const;

    Block block_;
    /// What takes the block's and the rows' SI units to those of a JointScrew.
    Fine block_unit_;
    Fine row_unit_;
    RowSoftness firmness_;
    Fine substep_rate_;
    Fine substep_;

    FineMatrixDivisor block_divisor_;
    FineVector block_error_;
    /// What the block would take if there were no rows.
    FineVector block_impulse_;
    /// The rows' speeds that the block's impulse gives, and the block's impulse that keeps it still against theirs.
    FineMatrix block_effect_;
    FineMatrix reaction_;
    /// With the block held.
    FineMatrix row_response_;
    InlineVector<Row, kSlots> rows_;
};

}  // namespace crumple::sim
