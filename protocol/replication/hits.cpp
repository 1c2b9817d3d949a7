#include "protocol/replication/hits.h"

#include <algorithm>
#include <cmath>

#include "crumple/error.h"
#include "protocol/codec/range_coder.h"
#include "protocol/replication/motion_sample.h"

namespace crumple::protocol {
namespace {

constexpr double kHitPointStep = 1.0 / 16;
/// Beyond any world, in those steps.
constexpr std::int64_t kFurthestHitPoint = std::int64_t{1} << 40;
/// A level l stands for 2 ^ ((l - kLevelOfOne) / kLevelsPerOctave), and 0 for 0.
constexpr int kLevelsPerOctave = 8;
constexpr int kLevelOfOne = 128;
constexpr int kHighestLevel = 511;
/// On each side of the octahedron's middle, so that the axes are exact.
constexpr int kHitNormalSteps = 15;
constexpr int kHitNormalBits = 5;
constexpr int kHitListBits = 8;

std::int64_t level_of_magnitude(float value) {
    if (!(value > 0)) return 0;
    return std::lround(std::clamp(kLevelOfOne + kLevelsPerOctave * std::log2(value), 1.0F, float{kHighestLevel}));
}

/// Unfolds the lower half of an octahedron about Y onto the corners of a square, or folds it back.
std::array<float, 2> octahedron_fold(float x, float z) {
    return {std::copysign(1 - std::abs(z), x), std::copysign(1 - std::abs(x), z)};
}

/// Codes a list, each hit against the one before. Decoding expects each to start as its default.
class HitCoder {
public:
    HitCoder(RangeCoder& coder, sim::Tick frame) : coder_(coder), frame_(frame) { last_.tick = frame; }

    void code(std::vector<Hit>& hits) {
        hits.resize(static_cast<std::size_t>(coder_.bits(kHitListBits, hits.size())));
        for (Hit& hit : hits) {
            code_source(hit);
            code_numbers(hit);
            last_ = hit;
        }
    }

private:
    /// From 0 to `most`, as its difference from `known`.
    template <class T>
    T bounded(NumberModel& model, T value, T known, std::int64_t most) {
        const auto base = static_cast<std::int64_t>(known);
        const std::int64_t step = coder_.number(model, static_cast<std::int64_t>(value) - base);
        if (step < -base || step > most - base) throw InputError("a hit has a number that is out of range");
        return static_cast<T>(base + step);
    }

    /// None is 0, and any other is one more than itself.
    template <class T>
    void code_optional(NumberModel& model, std::optional<T>& value, const std::optional<T>& known) {
        const auto number = [](const std::optional<T>& it) { return it ? static_cast<std::int64_t>(*it) + 1 : 0; };
        const std::int64_t coded = bounded(model, number(value), number(known), 0x10000);
        value = coded == 0 ? std::nullopt : std::optional(static_cast<T>(coded - 1));
    }

    void code_source(Hit& hit) {
        hit.kind = bounded(kind_, hit.kind, last_.kind, static_cast<std::int64_t>(Hit::kLastKind));
        hit.tick = frame_ - bounded<sim::Tick>(age_, frame_ - hit.tick, frame_ - last_.tick, 255);
        for (std::size_t side = 0; side < 2; ++side) {
            // kNone wraps to 0.
            const auto number = [side](const Hit& it) { return static_cast<std::uint32_t>(it.entities[side]) + 1U; };
            hit.entities[side] = sim::EntityId{bounded(entity_, number(hit), number(last_), 0xffffffff) - 1U};
            code_optional(surface_, hit.surfaces[side], last_.surfaces[side]);
        }
        hit.cause = bounded(cause_, hit.cause, last_.cause, std::ssize(Hit::kCauses) - 1);
        code_optional(group_, hit.group, last_.group);
        if (!coder_.flag(new_name_, hit.name != last_.name)) {
            hit.name = last_.name;
            return;
        }
        const std::size_t size = std::min(hit.name.size(), Hit::kMaxNameBytes);
        hit.name.resize(bounded<std::size_t>(name_size_, size, 0, Hit::kMaxNameBytes));
        for (char& byte : hit.name) byte = static_cast<char>(coder_.bits(8, static_cast<unsigned char>(byte)));
    }

    void code_numbers(Hit& hit) {
        code_point(hit.point, last_.point);
        if (hit.kind == Hit::Kind::kShot) code_point(hit.from, hit.point);
        code_magnitude(magnitudes_[0], hit.speed, last_.speed);
        code_magnitude(magnitudes_[1], hit.impulse, last_.impulse);
        code_magnitude(magnitudes_[2], hit.amount, last_.amount);
        code_normal(hit.normal);
        hit.count = 1 + bounded<std::uint32_t>(count_, hit.count - 1, 0, 0xfffffffe);
    }

    void code_point(std::array<double, 3>& point, const std::array<double, 3>& known) {
        const auto steps = [](double metres) { return kFurthestHitPoint + std::llround(metres / kHitPointStep); };
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto coded = bounded<std::int64_t>(axis == 1 ? height_ : place_, steps(point[axis]),
                                                     steps(known[axis]), 2 * kFurthestHitPoint);
            point[axis] = static_cast<double>(coded - kFurthestHitPoint) * kHitPointStep;
        }
    }

    void code_magnitude(NumberModel& model, float& value, float known) {
        const std::int64_t level = bounded(model, level_of_magnitude(value), level_of_magnitude(known), kHighestLevel);
        value = level == 0 ? 0 : std::exp2(static_cast<float>(level - kLevelOfOne) / kLevelsPerOctave);
    }

    void code_normal(std::array<float, 3>& normal) {
        const float size = std::abs(normal[0]) + std::abs(normal[1]) + std::abs(normal[2]);
        if (!coder_.flag(has_normal_, size > 0)) return;
        std::array<float, 2> flat{};
        if (size > 0) flat = {normal[0] / size, normal[2] / size};
        if (normal[1] < 0) flat = octahedron_fold(flat[0], flat[1]);
        for (float& part : flat) {
            const auto steps = static_cast<std::uint64_t>(std::lround((part + 1) * kHitNormalSteps));
            part = std::min(static_cast<float>(coder_.bits(kHitNormalBits, steps)) / kHitNormalSteps - 1, 1.0F);
        }
        const float up = 1 - std::abs(flat[0]) - std::abs(flat[1]);
        if (up < 0) flat = octahedron_fold(flat[0], flat[1]);
        const float length = std::hypot(flat[0], up, flat[1]);
        normal = {flat[0] / length, up / length, flat[1] / length};
    }

    RangeCoder& coder_;
    sim::Tick frame_;
    Hit last_;
    NumberModel kind_{0};
    NumberModel age_{1};
    NumberModel entity_{2};
    NumberModel surface_{1};
    NumberModel cause_{0};
    NumberModel group_;
    NumberModel name_size_{3};
    NumberModel place_{7};
    NumberModel height_{4};
    std::array<NumberModel, 3> magnitudes_{NumberModel(5), NumberModel(5), NumberModel()};
    NumberModel count_{1};
    FlagModel new_name_{3584, 4};
    FlagModel has_normal_;
};

std::vector<Hit> code_hits(RangeCoder& coder, std::span<const Hit> hits, sim::Tick frame) {
    std::vector<Hit> coded(hits.begin(), hits.end());
    HitCoder(coder, frame).code(coded);
    return coded;
}

std::vector<Hit> code_hit_message(RangeCoder& coder, std::span<const Hit> hits, sim::Tick frame) {
    NumberModel model(16);
    frame = coder.number(model, frame);
    if (frame < 0 || frame > kMaxTick) throw InputError("a hit has an impossible tick");
    return code_hits(coder, hits, frame);
}

}  // namespace

crumple::Hit shown_hit(const Hit& hit, const std::vector<std::string>& surfaces) {
    const auto name_of = [&surfaces](const std::optional<sim::SurfaceId>& id) {
        return id && static_cast<std::size_t>(*id) < surfaces.size() ? surfaces[static_cast<std::size_t>(*id)] : "";
    };
    const bool is_effect = hit.kind == Hit::Kind::kEffect;
    const auto other = static_cast<std::uint32_t>(hit.entities[1]);
    return {.kind = hit.kind,
            .tick = hit.tick,
            .position = hit.point,
            .entity = static_cast<std::uint32_t>(hit.entities[0]),
            .other_entity = other,
            .speed = hit.speed,
            .surfaces = {name_of(hit.surfaces[0]), name_of(hit.surfaces[1])},
            .effect = is_effect ? hit.name : "",
            .impulse = hit.impulse,
            .normal = hit.normal,
            .group = hit.group,
            .part = is_effect ? "" : hit.name,
            .cause = {std::string(Hit::kCauses[hit.cause]), hit.cause != 0 ? other : crumple::Hit::kNoEntity},
            .from = hit.kind == Hit::Kind::kShot ? hit.from : hit.point,
            .amount = hit.amount,
            .count = hit.count};
}

Bytes encode_hits(std::span<const Hit> hits, sim::Tick frame) {
    RangeCoder coder;
    code_hits(coder, hits, frame);
    return coder.finish();
}

std::vector<Hit> decode_hits(ByteView bytes, sim::Tick frame) {
    RangeCoder coder(bytes);
    return code_hits(coder, {}, frame);
}

Bytes encode_hit_message(std::span<const Hit> hits, sim::Tick frame) {
    RangeCoder coder;
    code_hit_message(coder, hits, frame);
    return coder.finish();
}

std::vector<Hit> decode_hit_message(ByteView bytes) {
    RangeCoder coder(bytes);
    return code_hit_message(coder, {}, 0);
}

}  // namespace crumple::protocol
