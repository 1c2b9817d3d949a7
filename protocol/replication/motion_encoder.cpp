#include "protocol/replication/motion_encoder.h"

#include <algorithm>
#include <utility>

#include "protocol/replication/real_numbers.h"

namespace crumple::protocol {
namespace {

/// How far a moving body's surface may stray, in metres. Beyond `kNearDistance` it grows with the distance cubed.
constexpr double kNearTolerance = 0.02;
constexpr double kNearDistance = 30;
constexpr double kLargestTolerance = 4;
constexpr sim::Tick kRemoteSeconds = 2;
/// The eye follows vehicles, and its own most of all.
constexpr double kVehicleStrictness = 1.5;
constexpr double kOwnStrictness = 4;
/// A prediction starts from these samples, and magnifies their rounding.
constexpr double kActorStrictness = 8;
/// A shot is judged against the true poses, so a walker must be shown to within a small part of a limb.
constexpr double kWalkerStrictness = 20;
/// What full thrift gives up: the place of all bodies, far more of remote ones, and how exactly rubble has turned.
constexpr double kThriftOfAll = 1.2;
constexpr double kThriftOfRemote = 8;
constexpr double kThriftOfTurns = 0.35;
/// A sliding body that would take this long to stray by its tolerance is sent without its velocity.
constexpr double kLingeringSeconds = 0.4;
/// Steps are this much finer than the tolerance, or rounding alone would soon call for another sample.
constexpr double kStepsPerTolerance = 2;
/// Just over the worst rounding at level 0.
constexpr double kRestDistance = 0.00086;
constexpr double kRestAngle = 0.0009;

/// Urgency is error over tolerance. Waiting adds to it, so that nothing starves.
constexpr double kUrgencyOfUnknownBody = 50;
constexpr double kUrgencyOfLoss = 2;
constexpr double kUrgencyOfRest = 1;
constexpr double kUrgencyPerFrameWaited = 0.1;

std::uint8_t level_for(double step, double finest_step) {
    return static_cast<std::uint8_t>(std::clamp(std::ilogb(step / finest_step), 0, MotionSample::kMaxLevel));
}

double angle_between(const sim::Quat& a, const sim::Quat& b) {
    const Turn turn = turn_between(a, b);
    return 4 * std::sqrt(static_cast<double>(turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2])) * 0x1p-30;
}

bool look_alike(const WheelSample& a, const WheelSample& b) {
    constexpr int kSteps = 4;
    return std::abs(a.steer - b.steer) <= kSteps && std::abs(a.spin - b.spin) <= kSteps &&
           std::abs(a.drop - b.drop) <= kSteps;
}

bool look_alike(const std::optional<AimSample>& a, const std::optional<AimSample>& b) {
    constexpr int kSteps = 8;
    return a && b ? std::abs(AimSample::wrapped(a->yaw - b->yaw)) <= kSteps && std::abs(a->pitch - b->pitch) <= kSteps
                  : a == b;
}

}  // namespace

Bytes MotionEncoder::encode_keyframe(const MotionBoard& board, sim::BodyId viewer) {
    const std::optional<sim::WorldPoint> viewpoint = viewpoint_;
    *this = MotionEncoder(interest_radius_);
    viewpoint_ = viewpoint;
    viewer_ = viewer;
    locate_viewer(board);
    tracks_.resize(board.entries().size());
    for (std::uint32_t slot = 0; slot < tracks_.size(); ++slot) {
        if (board.entries()[slot].exact.body != sim::BodyId::kNone) {
            watched_.push_back(slot);
        }
    }
    Encoded encoded;
    Bytes bytes = encode(board, watched_, encoded);
    for (const MotionSample& sample : encoded.samples) {
        tracks_[slot_of(sample.body)] = {.sent = sample, .acknowledged = sample, .watched = true};
    }
    return bytes;
}

bool MotionEncoder::survey(const MotionBoard& board, double thrift) {
    thrift_ = thrift;
    locate_viewer(board);
    tracks_.resize(board.entries().size());
    for (const std::uint32_t slot : board.changed_slots()) {
        if (!std::exchange(tracks_[slot].watched, true)) {
            watched_.push_back(slot);
        }
    }
    candidates_.clear();
    insisted_.clear();
    std::erase_if(watched_, [&](std::uint32_t slot) {
        Track& track = tracks_[slot];
        const MotionSample& exact = board.entries()[slot].exact;
        if (exact.body == sim::BodyId::kNone) {
            track = {};
        } else if (is_out_of_interest(board, slot)) {
            return false;
        } else if (const auto urgency = urgency_of(board, slot)) {
            candidates_.push_back({slot, *urgency + kUrgencyPerFrameWaited * track.frames_waited++});
        } else if (exact.gait == Gait::kResting && track.acknowledged.tick == track.sent.tick) {
            track.watched = false;
        }
        return !track.watched;
    });
    return !candidates_.empty();
}

void MotionEncoder::insist_on(std::uint32_t slot) {
    std::erase_if(candidates_, [slot](const Candidate& candidate) { return candidate.slot == slot; });
    candidates_.push_back({slot, std::numeric_limits<double>::infinity()});
    insisted_.push_back(slot);
}

Bytes MotionEncoder::encode_frame(const MotionBoard& board, std::size_t room) {
    std::ranges::sort(candidates_, std::greater{}, &Candidate::urgency);
    std::size_t count =
        std::min(candidates_.size(), 1 + static_cast<std::size_t>(0.9 * static_cast<double>(room) / bytes_per_sample_));
    Encoded encoded;
    Bytes bytes;
    for (;; count = count * 7 / 8) {
        std::vector<std::uint32_t> slots(count);
        std::ranges::transform(std::span(candidates_).first(count), slots.begin(), &Candidate::slot);
        std::ranges::sort(slots);
        bytes = encode(board, slots, encoded);
        // One sample may overrun the room, so that even a large one goes in the end. It cannot outgrow a packet.
        if (bytes.size() <= room || count <= 1) {
            break;
        }
    }
    if (count > 0) {
        bytes_per_sample_ += (static_cast<double>(bytes.size()) / static_cast<double>(count) - bytes_per_sample_) / 4;
    }
    for (const MotionSample& sample : encoded.samples) {
        Track& track = tracks_[slot_of(sample.body)];
        track.sent = sample;
        track.lost = false;
        track.frames_waited = 0;
    }
    in_flight_[board.tick()] = std::move(encoded);
    if (in_flight_.size() > kFramesRemembered) {
        on_lost(in_flight_.begin()->first);
        in_flight_.erase(in_flight_.begin());
    }
    return bytes;
}

void MotionEncoder::on_delivered(sim::Tick frame) {
    const auto found = in_flight_.find(frame);
    if (found == in_flight_.end()) {
        return;
    }
    if (auto models = std::move(found->second.models); models && frame > models_tick_) {
        models_ = std::move(models);
        models_tick_ = frame;
    }
    // Its entry stays, so that the count of entries remains the count of frames sent since the oldest.
    for (MotionSample& sample : std::exchange(found->second.samples, {})) {
        Track& track = tracks_[slot_of(sample.body)];
        if (track.sent.body == sample.body && sample.tick > track.acknowledged.tick) {
            track.lost = track.lost && track.sent.tick != frame;
            track.acknowledged = std::move(sample);
        }
    }
}

void MotionEncoder::on_lost(sim::Tick frame) {
    if (const auto found = in_flight_.find(frame); found != in_flight_.end()) {
        for (const MotionSample& sample : found->second.samples) {
            Track& track = tracks_[slot_of(sample.body)];
            track.lost = track.lost || track.sent.tick == frame;
        }
    }
}

void MotionEncoder::locate_viewer(const MotionBoard& board) {
    const auto& entries = board.entries();
    if (slot_of(viewer_) < entries.size() && entries[slot_of(viewer_)].exact.body == viewer_) {
        viewpoint_ = entries[slot_of(viewer_)].exact.pose.position;
    }
}

bool MotionEncoder::is_out_of_interest(const MotionBoard& board, std::uint32_t slot) const {
    const MotionSample& exact = board.entries()[slot].exact;
    const Track& track = tracks_[slot];
    // A first sample lets its break be shown, and a last one is for good, so neither waits.
    return viewpoint_ && exact.gait != Gait::kResting && track.sent.body == exact.body && !track.lost &&
           board.tick() - track.sent.tick < kRemoteSeconds * board.rules().tick_rate() &&
           real_length(exact.pose.position - *viewpoint_) > interest_radius_;
}

double MotionEncoder::tolerance_for(const MotionBoard::Entry& entry) const {
    if (std::ranges::count(insisted_, slot_of(entry.exact.body)) > 0) {
        return kNearTolerance / kActorStrictness;
    }
    if (entry.exact.body == viewer_) {
        return kNearTolerance / kOwnStrictness;
    }
    const double distance = viewpoint_ ? real_length(entry.exact.pose.position - *viewpoint_) : 0;
    const double remoteness = std::max(1.0, distance / kNearDistance);
    const double widening = (1 + kThriftOfAll * thrift_) * (1 + kThriftOfRemote * thrift_ * (remoteness - 1));
    const double tolerance =
        std::min(kNearTolerance * remoteness * remoteness * remoteness * widening, kLargestTolerance);
    if (entry.is_walker) {
        return tolerance / kWalkerStrictness;
    }
    return entry.exact.wheels.empty() ? tolerance : tolerance / kVehicleStrictness;
}

double MotionEncoder::reach_for(const MotionBoard::Entry& entry) const {
    return entry.exact.wheels.empty() ? entry.reach * (1 - kThriftOfTurns * thrift_) : entry.reach;
}

std::optional<double> MotionEncoder::urgency_of(const MotionBoard& board, std::uint32_t slot) const {
    const MotionBoard::Entry& entry = board.entries()[slot];
    const MotionSample& exact = entry.exact;
    const Track& track = tracks_[slot];
    if (track.sent.body != exact.body || (track.lost && track.acknowledged.body != exact.body)) {
        return kUrgencyOfUnknownBody;
    }
    const MotionSample& believed = track.lost ? track.acknowledged : track.sent;
    const sim::Pose shown = board.rules().pose_after(believed, board.rules().elapsed(board.tick() - believed.tick));
    const double distance = real_length(exact.pose.position - shown.position);
    const double angle = angle_between(shown.rotation, exact.pose.rotation);
    const double urgency = std::max(distance, angle * reach_for(entry)) / tolerance_for(entry);
    if (track.lost) {
        return urgency + kUrgencyOfLoss;
    }
    const bool good_enough = exact.gait == Gait::kResting
                                 ? believed.gait == Gait::kResting && distance <= kRestDistance && angle <= kRestAngle
                                 : urgency <= 1 && std::ranges::equal(exact.wheels, believed.wheels,
                                                                      [](const WheelSample& a, const WheelSample& b) {
                                                                          return look_alike(a, b);
                                                                      });
    const bool is_aimed_alike = look_alike(exact.aim, believed.aim);
    return good_enough && is_aimed_alike ? std::nullopt
                                         : std::optional(urgency + (exact.gait == Gait::kResting ? kUrgencyOfRest : 0));
}

MotionSample MotionEncoder::sample_to_send(const MotionBoard& board, std::uint32_t slot) const {
    const MotionBoard::Entry& entry = board.entries()[slot];
    MotionSample exact = entry.exact;
    if (exact.gait == Gait::kResting) {
        return exact;
    }
    const double tolerance = tolerance_for(entry);
    const double step = tolerance / kStepsPerTolerance;
    exact.position_level = level_for(step, 0x1p-10);
    exact.rotation_level = level_for(1.5 * step / reach_for(entry), 0x1p-11);
    const double speed = real_length(exact.velocity) + real_length(exact.spin) * reach_for(entry);
    if (exact.gait == Gait::kSliding && speed * kLingeringSeconds < tolerance) {
        exact.gait = Gait::kLingering;
    }
    return exact;
}

Bytes MotionEncoder::encode(const MotionBoard& board, const std::vector<std::uint32_t>& slots, Encoded& encoded) const {
    RangeCoder range_coder;
    range_coder.bits(kFrameNumberBits, static_cast<std::uint64_t>(board.tick() / board.rules().frame_interval()));
    const sim::Tick age = (board.tick() - models_tick_) / board.rules().frame_interval();
    const bool has_models = models_ && age < 1 << kModelAgeBits;
    range_coder.bits(kModelAgeBits, has_models ? static_cast<std::uint64_t>(age) : 0);
    encoded = {{}, has_models ? std::make_unique<SampleModels>(*models_) : std::make_unique<SampleModels>()};
    SampleCoder coder(range_coder, *encoded.models, board.rules(), board.tick());
    const SampleCoder::FindBaseline find = [this](std::uint32_t slot, sim::Tick) -> const MotionSample& {
        return tracks_[slot].acknowledged;
    };
    coder.count(slots.size());
    encoded.samples.reserve(slots.size());
    for (const std::uint32_t slot : slots) {
        const MotionSample exact = sample_to_send(board, slot);
        const MotionSample& baseline = tracks_[slot].acknowledged;
        encoded.samples.push_back(
            coder.sample(exact, baseline.body == exact.body ? std::optional(baseline.tick) : std::nullopt, find));
    }
    return range_coder.finish();
}

}  // namespace crumple::protocol
