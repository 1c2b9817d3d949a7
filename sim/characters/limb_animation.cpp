#include "sim/characters/limb_animation.h"

#include <algorithm>

#include "sim/math/checks.h"
#include "sim/math/limits.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

/// Seconds, or frames, for any length of time.
using LongTime = Fixed<Dimensionless, std::int64_t, Tuning::kFractionBits>;

LongTime seconds_since(Tick start, const Moment& now) {
    constexpr Tick kLatest = Tick{1} << 32;
    const Tick ticks = std::clamp(now.tick, -kLatest, kLatest) - std::clamp(start, -kLatest, kLatest);
    return {(ticks * LongTime::one().raw + now.fraction.raw) / now.tick_rate};
}

Tuning fraction_of(LongTime turns) { return Tuning::from_raw(turns.raw & (LongTime::one().raw - 1)); }
Tuning unit_share(Number value) { return to<Tuning>(std::clamp(value, Number{}, 1_number)); }

// The speed at which a gait's clip runs at its own rate, in heights a second. 0 if it does not step.
Number pace_of(Gait gait) {
    return gait == Gait::kWalk     ? 0.8_number
           : gait == Gait::kRun    ? 2.5_number
           : gait == Gait::kCrouch ? 0.6_number
           : gait == Gait::kCrawl  ? 0.3_number
                                   : Number{};
}

std::array<Tuning, kGaits> gait_weights(const Locomotion& locomotion, Number pace) {
    const CharacterRecord& record = locomotion.record;
    std::array<Tuning, kGaits> weights{};
    const auto weight = [&](Gait gait) -> Tuning& { return weights[clip_of(gait)]; };
    if (record.vehicle != EntityId::kNone) {
        weight(record.place == kDriversPlace ? Gait::kSit : Gait::kRide) = Tuning::one();
    } else if (record.mantling) {
        weight(Gait::kClimb) = Tuning::one();
    } else if (record.posture != Posture::kStand) {
        weight(record.posture == Posture::kCrouch ? Gait::kCrouch : Gait::kCrawl) = Tuning::one();
    } else if (record.footing == Footing::kSliding) {
        weight(Gait::kSlide) = Tuning::one();
    } else if (record.footing == Footing::kAirborne) {
        weight(Gait::kJump) = unit_share(wide(locomotion.velocity.y) / 1_mps);
        weight(Gait::kAirborne) = Tuning::one() - weight(Gait::kJump);
    } else {
        const Tuning moving = unit_share(pace / 0.4_number);
        weight(Gait::kIdle) = Tuning::one() - moving;
        weight(Gait::kRun) = unit_share(pace - 1.1_number);
        weight(Gait::kWalk) = moving - weight(Gait::kRun);
    }
    return weights;
}

/// How much of each turn a limb has, with what its parent has. The trunk stays nearly where it is.
struct LeanShares {
    Tuning veer;
    Tuning yaw;
    Tuning pitch;
};

std::optional<LeanShares> lean_shares_of(std::string_view limb, bool has_chest, Tuning arms) {
    if (limb == "pelvis") return LeanShares{.veer = has_chest ? 0.6_tuning : Tuning{}};
    if (limb.ends_with("thigh")) return LeanShares{.veer = Tuning::one()};
    if (limb == "belly") return LeanShares{0.3_tuning, 0.15_tuning, 0.05_tuning};
    if (limb == "chest") return LeanShares{{}, 0.4_tuning, 0.15_tuning};
    if (limb == "neck") return LeanShares{{}, 0.65_tuning, 0.45_tuning};
    if (limb == "head") return LeanShares{{}, Tuning::one(), 0.8_tuning};
    // Arms that play a game's clip, perhaps with a gun, go all the way.
    if (limb.ends_with("upper_arm")) return LeanShares{{}, arms, arms};
    return std::nullopt;
}

// It starts at a slope of 12.2 / kFlinchTime, is 1 at a fifth of that time, and comes back without a jerk.
Tuning flinch_share(const Flinch& flinch, const Moment& now) {
    const Tuning part = unit_share(seconds_since(flinch.start, now) * 1_s / kFlinchTime);
    const Tuning left = (Tuning::one() - part) * (Tuning::one() - part);
    return part * 12.2_tuning * left * left;
}

void blend_whole(LimbTurns& pose, const LimbTurns& other, Tuning share) {
    if (pose.turns.empty()) pose = other;
    for (std::size_t limb = 0; limb < pose.turns.size(); ++limb)
        pose.turns[limb] = blended(pose.turns[limb], other.turns[limb], share);
    pose.shift += (other.shift - pose.shift) * share;
}

// The upper half faces as the clip has it, however the hips are turned.
void blend_upper(const RagdollType& type, LimbTurns& pose, const LimbTurns& other, Tuning share) {
    const Quat hips = inverse(pose.turns.front()) * other.turns.front();
    for (std::size_t limb = 1; limb < pose.turns.size(); ++limb) {
        if (!is_above_waist(type, limb)) continue;
        const Quat turn = type.limbs[limb].parent == 0 ? hips * other.turns[limb] : other.turns[limb];
        pose.turns[limb] = blended(pose.turns[limb], turn, share);
    }
}

void validate(const std::optional<PlayingClip>& playing) {
    if (!playing) return;
    require(!playing->clip.empty() && playing->clip.size() <= limits::kNameBytes, "clip",
            "must have from 1 to 1,024 bytes");
    require(playing->speed >= 0.01_tuning && playing->speed <= Animate::kFastest, "speed", "must be from 0.01 to 10");
    require_within("power", playing->power, "0", "1");
}

}  // namespace

Stride stride_of(const RagdollType& type, Length height, const Locomotion& locomotion) {
    const Velocity level{locomotion.velocity.x, {}, locomotion.velocity.z};
    const Number pace = length(wide(level)) * 1_s / height;
    Stride stride{gait_weights(locomotion, pace)};
    Number stepping;
    Number strides;
    for (ClipIndex gait = 0; gait < kGaits; ++gait) {
        const Number own_pace = pace_of(static_cast<Gait>(gait));
        if (own_pace == Number{} || stride.weights[gait] == Tuning{}) continue;
        stepping += stride.weights[gait];
        strides += std::min(pace / own_pace, 2_number) * stride.weights[gait] * kClipRate / frames_of(type, gait);
    }
    if (stepping == Number{}) return stride;
    constexpr std::int32_t kStep = Tuning::of(1, 8).raw;
    stride.cadence = {(to<Tuning>(strides / stepping).raw + kStep / 2) / kStep * kStep};
    Angle course = arc_tangent(level.x / 1_mps, level.z / 1_mps);
    if (abs(course) > 1.85_rad) {
        course += course > Angle{} ? -kPi : kPi;
        stride.cadence = -stride.cadence;
    }
    if (locomotion.record.posture != Posture::kProne)
        stride.veer = std::clamp(course, -1.3_rad, 1.3_rad) * unit_share(pace / 0.4_number);
    return stride;
}

bool is_stepping(Gait gait) { return pace_of(gait) > Number{}; }

Tuning phase_of(const RagdollType& type, Gait gait, const Locomotion& locomotion, const Stride& stride,
                const Moment& now) {
    if (gait == Gait::kJump) return Tuning::one() - unit_share(wide(locomotion.velocity.y) / 4.4_mps);
    if (gait == Gait::kClimb) return 0.5_tuning;
    const LongTime seconds = seconds_since(0, now);
    const LongTime lead = LongTime::of(static_cast<std::uint32_t>(locomotion.seed) % 64 * 25, 64);
    // With no cadence it stands with its feet together.
    if (is_stepping(gait))
        return stride.cadence == Tuning{} ? Tuning{} : fraction_of(seconds * (stride.cadence.raw >> 13) / 8 + lead);
    return fraction_of(seconds * kClipRate / frames_of(type, clip_of(gait)) + lead);
}

std::optional<ClipProgress> progress_of(const RagdollType& type, const std::optional<PlayingClip>& playing,
                                        const Moment& now) {
    const std::optional<ClipIndex> clip = playing ? find_clip(type, playing->clip) : std::nullopt;
    if (!clip) return std::nullopt;
    constexpr Number kFade = 0.15_number;
    const LongTime seconds = std::max(seconds_since(playing->start, now), LongTime{});
    const int frames = frames_of(type, *clip);
    const LongTime turns{multiply_shift(seconds.raw * kClipRate / frames, playing->speed.raw, Tuning::kFractionBits)};
    const Tuning weight = unit_share(seconds / kFade);
    if (playing->loop) return ClipProgress{*clip, fraction_of(turns), weight};
    const Number overtime = wide(seconds) - Number::of(frames, kClipRate) / playing->speed;
    if (!playing->hold && overtime >= kFade) return std::nullopt;
    return ClipProgress{*clip, to<Tuning>(std::min(turns, LongTime::one())),
                        playing->hold ? weight : std::min(weight, unit_share(1_number - overtime / kFade))};
}

std::vector<Quat> leans_of(const RagdollType& type, const Locomotion& locomotion, const Stride& stride,
                           const AnimationRecord& record, const Moment& now) {
    const auto weight_of = [&](const std::optional<PlayingClip>& playing) {
        return progress_of(type, playing, now).value_or(ClipProgress{}).weight;
    };
    const Tuning free = Tuning::one() - weight_of(record.whole);
    const Tuning arms = weight_of(record.upper);
    const Tuning looks = locomotion.record.posture == Posture::kProne ? Tuning{} : std::max(free, arms);
    const Angle yaw = std::clamp(locomotion.aim.yaw, -1.9_rad, 1.9_rad) * looks;
    const bool has_chest = type.find("chest").has_value();
    const Tuning flinch = record.flinch ? flinch_share(*record.flinch, now) : Tuning{};

    std::vector<Quat> leans;
    std::vector<bool> flinches;
    for (const Limb& limb : type.limbs) {
        const bool is_root = leans.empty();
        Quat lean = is_root ? Quat{} : leans[limb.parent];
        if (const std::optional<LeanShares> shares = lean_shares_of(limb.name, has_chest, arms)) {
            lean = rotation_about(kAxisY, stride.veer * free * shares->veer + yaw * shares->yaw) *
                   rotation_about(kAxisX, -locomotion.aim.pitch * looks * shares->pitch);
        }
        flinches.push_back(flinch > Tuning{} &&
                           (record.flinch->limb == leans.size() || (!is_root && flinches[limb.parent])));
        leans.push_back(lean);
    }
    for (std::size_t limb = 0; limb < leans.size(); ++limb) {
        if (flinches[limb]) leans[limb] = rotation_by(record.flinch->turn * flinch) * leans[limb];
    }
    return leans;
}

std::vector<Pose> animated_poses(const RagdollType& type, Length height, const Locomotion& locomotion,
                                 const AnimationRecord& record, const Moment& now) {
    const Stride stride = stride_of(type, height, locomotion);
    const auto sample = [&](Gait gait) {
        return sample_clip(type, clip_of(gait), phase_of(type, gait, locomotion, stride, now));
    };
    LimbTurns pose;
    Tuning total;
    for (ClipIndex gait = 0; gait < kGaits; ++gait) {
        if (stride.weights[gait] == Tuning{}) continue;
        total += stride.weights[gait];
        blend_whole(pose, sample(static_cast<Gait>(gait)), unit_share(wide(stride.weights[gait]) / total));
    }
    if (holds_load_up(locomotion.record)) blend_upper(type, pose, sample(Gait::kCarry), Tuning::one());
    if (const auto whole = progress_of(type, record.whole, now))
        blend_whole(pose, sample_clip(type, whole->clip, whole->phase), whole->weight);
    if (const auto upper = progress_of(type, record.upper, now))
        blend_upper(type, pose, sample_clip(type, upper->clip, upper->phase), upper->weight);

    std::vector<Quat> rotations = rotations_of(type, pose.turns);
    const std::vector<Quat> leans = leans_of(type, locomotion, stride, record, now);
    for (std::size_t limb = 0; limb < rotations.size(); ++limb) rotations[limb] = leans[limb] * rotations[limb];
    return poses_of(type, rotations, pose.shift);
}

std::optional<LimbSocket> find_socket(const RagdollType& type, std::string_view name) {
    if (const auto found = std::ranges::find(type.sockets, name, &LimbSocket::name); found != type.sockets.end())
        return *found;
    const std::optional<std::size_t> limb = type.find(name);
    if (!limb) return std::nullopt;
    return LimbSocket{std::string(name), static_cast<std::uint16_t>(*limb), type.limbs[*limb].joint};
}

void validate(const AnimationRecord& record) {
    validate(record.whole);
    validate(record.upper);
    if (record.flinch) require_within("flinch", record.flinch->turn, "-1", "1");
    require(record.attachments.size() <= AnimationRecord::kMaxAttachments,
            "at most 16 bodies can be attached to a character");
    for (const BoneAttachment& attachment : record.attachments) {
        require_within("position", attachment.position, "-100", "100");
        require(is_unit(attachment.rotation), "rotation", "must be a unit quaternion");
    }
}

}  // namespace crumple::sim
