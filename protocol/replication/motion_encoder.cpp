#include "protocol/replication/motion_encoder.h"

#include <algorithm>
#include <utility>

#include "protocol/replication/real_numbers.h"
#include "sim/math/prefetch.h"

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
/// A sliding body that would take this long to stray by its tolerance is sent without its velocity.
constexpr double kLingeringSeconds = 0.4;
/// Steps are this much finer than the tolerance, or rounding alone would soon call for another sample.
constexpr double kStepsPerTolerance = 2;
/// Just over the worst rounding at level 0.
constexpr double kRestDistance = 0.00086;
constexpr double kRestAngle = 0.0009;

/// A body is looked at again before it could have strayed. Where the client has it standing, its odometer tells when.
/// Any other is taken to stray at this much more than its speed in m/s. So one that is remote or all but still is
/// looked at in few frames, and that is most of them.
constexpr double kUnforeseenSpeed = 1;
constexpr double kMostFramesSkipped = 8;
/// Rubble often wakes again at once, so its exact place of rest waits this many seconds for each metre of its
/// tolerance.
constexpr double kRestDelay = 5;
constexpr double kLongestRestDelay = 1;

/// The models are 17 kB, and a frame can start only from those of a round trip ago. So few frames keep theirs.
constexpr sim::Tick kFramesBetweenModels = 4;

/// A body whose landing is lost falls on through the ground until the loss is known. So for this long after any loss, a
/// near one's is sent twice.
constexpr sim::Tick kLossySeconds = 10;
constexpr double kToleranceOfRepeats = 0.1;

/// Urgency is error over tolerance. Waiting adds to it, so that nothing starves.
constexpr double kUrgencyOfLoss = 2;
constexpr double kUrgencyOfRest = 1;
/// On top, for one that is unknown or has strayed, so that it does not wait behind all of a remote collapse. It falls
/// as the tolerance grows with distance.
constexpr double kUrgencyOfNearBody = 60;
/// However remote, it outranks near bodies that have strayed: a client holds back a break, and all changes after it,
/// until it has the first samples of its pieces.
constexpr double kUrgencyOfUnknownBody = kUrgencyOfNearBody + 50;
constexpr double kUrgencyPerFrameWaited = 0.1;

std::uint8_t level_for(double step, double finest_step) {
    return static_cast<std::uint8_t>(std::clamp(std::ilogb(step / finest_step), 0, MotionSample::kMaxLevel));
}

/// Its distance as a multiple of `kNearDistance`, and at least 1.
double remoteness_of(const MotionSample& sample, const std::optional<sim::WorldPoint>& viewpoint) {
    return viewpoint ? std::max(1.0, real_length(sample.pose.position - *viewpoint) / kNearDistance) : 1;
}

/// `laxity` is the tolerance, as a multiple of a near body's.
bool look_alike(const MotionSample& a, const MotionSample& b, double laxity) {
    constexpr double kMostLaxity = 16;
    const double scale = std::clamp(laxity, 1.0, kMostLaxity);
    const auto are_wheels_alike = [steps = 4 * scale](const WheelSample& first, const WheelSample& second) {
        return std::abs(first.steer - second.steer) <= steps && std::abs(first.spin - second.spin) <= steps &&
               std::abs(first.drop - second.drop) <= steps;
    };
    if (b.gait != Gait::kResting && !std::ranges::equal(a.wheels, b.wheels, are_wheels_alike)) return false;
    if (!a.aim || !b.aim) return a.aim == b.aim;
    const double steps = 8 * scale;
    return std::abs(AimSample::wrapped(a.aim->yaw - b.aim->yaw)) <= steps &&
           std::abs(a.aim->pitch - b.aim->pitch) <= steps;
}

}  // namespace

Bytes MotionEncoder::encode_keyframe(const MotionBoard& board, sim::BodyId viewer) {
    const std::optional<sim::WorldPoint> viewpoint = viewpoint_;
    *this = MotionEncoder(interest_radius_);
    viewpoint_ = viewpoint;
    viewer_ = viewer;
    locate_viewer(board);
    tracks_.resize(board.entries().size());
    watches_.resize(tracks_.size());
    for (std::uint32_t slot = 0; slot < tracks_.size(); ++slot) {
        if (board.entries()[slot].exact.body != sim::BodyId::kNone) {
            watched_.push_back(slot);
        }
    }
    Encoded encoded;
    Bytes bytes = encode(board, watched_, encoded, false);
    for (const MotionSample& sample : encoded.samples) {
        tracks_[slot_of(sample.body)] = {.sent = sample, .acknowledged = sample};
        watches_[slot_of(sample.body)].is_on = true;
    }
    return bytes;
}

bool MotionEncoder::survey(const MotionBoard& board, double pressure, double overload) {
    // What is given up: the place of all bodies, far more of remote ones, how exactly rubble has turned, and last the
    // precision of samples.
    thrift_ = {.all = 1 + 0.8 * pressure + 0.6 * overload,
               .remote = 11 * pressure + 20 * overload,
               .reach = 1 - 0.35 * pressure - 0.3 * overload,
               .step = 1 + overload};
    locate_viewer(board);
    tracks_.resize(board.entries().size());
    watches_.resize(tracks_.size());
    for (const std::uint32_t slot : board.changed_slots()) {
        if (!std::exchange(watches_[slot].is_on, true)) {
            watched_.push_back(slot);
        }
    }
    for (const std::uint32_t slot : board.renewed_slots()) {
        watches_[slot].frames_to_skip = 0;
    }
    candidates_.clear();
    insisted_.clear();
    // Other clients' tracks have had the cache since the last frame, so these are all fetched before any is read.
    due_.clear();
    for (const std::uint32_t slot : watched_) {
        Watch& watch = watches_[slot];
        if (watch.frames_to_skip > 0 && board.odometers()[slot] <= watch.odometer) {
            --watch.frames_to_skip;
            continue;
        }
        watch.frames_to_skip = 0;
        due_.push_back(slot);
        sim::prefetch(&tracks_[slot], sizeof(Track) / 2 + sim::kCacheLineBytes);
    }
    for (const std::uint32_t slot : due_) {
        if (const std::vector<WheelSample>& wheels = tracks_[slot].sent.wheels; !wheels.empty()) {
            sim::prefetch(wheels.data());
        }
    }
    for (const std::uint32_t slot : due_) {
        watches_[slot].is_on = !look_at(board, slot);
    }
    std::erase_if(watched_, [this](std::uint32_t slot) { return !watches_[slot].is_on; });
    return !candidates_.empty();
}

bool MotionEncoder::look_at(const MotionBoard& board, std::uint32_t slot) {
    Track& track = tracks_[slot];
    const MotionBoard::Entry& entry = board.entries()[slot];
    const MotionSample& exact = entry.exact;
    const auto add_candidate = [&](double urgency) {
        candidates_.push_back({slot, urgency + kUrgencyPerFrameWaited * track.frames_waited++});
        return false;
    };
    const auto for_nearness = [&] {
        const double remoteness = remoteness_of(exact, viewpoint_);
        return kUrgencyOfNearBody / (remoteness * remoteness * remoteness);
    };
    if (exact.body == sim::BodyId::kNone) {
        track = {};
        return true;
    }
    if (track.sent.body != exact.body || (track.lost && track.acknowledged.body != exact.body)) {
        return add_candidate(kUrgencyOfUnknownBody + for_nearness());
    }
    if (is_out_of_interest(board, slot)) {
        return false;
    }
    const MotionRules& rules = board.rules();
    const double tolerance = tolerance_for(entry);
    const double error = error_of(board, slot, tolerance);
    if (track.has_landed && tolerance <= kToleranceOfRepeats) {
        return add_candidate(std::max(error, 1.0));
    }
    const bool is_resting = exact.gait == Gait::kResting;
    const bool may_wake = is_resting && entry.is_rubble && error <= 1 && !track.lost &&
                          static_cast<double>(board.tick() - exact.tick) <
                              std::min(kRestDelay * tolerance, kLongestRestDelay) * rules.tick_rate();
    if (!may_wake) {
        if (const auto urgency = urgency_of(board, slot, tolerance, error)) {
            return add_candidate(*urgency + (error > 1 ? for_nearness() : 0));
        }
        if (is_resting) {
            return track.acknowledged.tick == track.sent.tick;
        }
    }
    look_away(board, slot, tolerance * (1 - error));
    return false;
}

void MotionEncoder::look_away(const MotionBoard& board, std::uint32_t slot, double slack) {
    const MotionBoard::Entry& entry = board.entries()[slot];
    const MotionSample& sent = tracks_[slot].sent;
    const MotionRules& rules = board.rules();
    Watch& watch = watches_[slot];
    double seconds = 0;
    const MotionRules::Elapsed age = rules.elapsed(board.tick() - sent.tick);
    const bool has_stopped =
        !has_velocity(sent.gait) || (sent.gait == Gait::kSliding && age >= MotionRules::time_to_stop(sent));
    if (has_stopped && !entry.is_walker && !entry.exact.aim && entry.exact.wheels.empty()) {
        watch.odometer = board.odometers()[slot] + slack;
        seconds = 1;
    } else {
        watch.odometer = std::numeric_limits<double>::infinity();
        seconds = slack / (kUnforeseenSpeed + std::max(real_length(entry.exact.velocity), real_length(sent.velocity)));
    }
    const double frames = seconds * rules.tick_rate() / rules.frame_interval();
    watch.frames_to_skip = static_cast<std::uint8_t>(std::clamp(frames, 0.0, kMostFramesSkipped));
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
    const bool keeps_models =
        !last_kept_ || board.tick() - *last_kept_ >= kFramesBetweenModels * board.rules().frame_interval();
    if (keeps_models) {
        last_kept_ = board.tick();
    }
    Encoded encoded;
    Bytes bytes;
    for (;; count = count * 7 / 8) {
        std::vector<std::uint32_t> slots(count);
        std::ranges::transform(std::span(candidates_).first(count), slots.begin(), &Candidate::slot);
        std::ranges::sort(slots);
        bytes = encode(board, slots, encoded, keeps_models);
        // One sample may overrun the room, so that even a large one goes in the end. It cannot outgrow a packet.
        if (bytes.size() <= room || count <= 1) {
            break;
        }
    }
    if (count > 0) {
        bytes_per_sample_ += (static_cast<double>(bytes.size()) / static_cast<double>(count) - bytes_per_sample_) / 4;
    }
    const bool is_lossy = last_loss_ && board.tick() - *last_loss_ < kLossySeconds * board.rules().tick_rate();
    for (const MotionSample& sample : encoded.samples) {
        Track& track = tracks_[slot_of(sample.body)];
        track.has_landed = is_lossy && track.sent.gait == Gait::kFalling && sample.gait != Gait::kFalling;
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
    found->second.is_delivered = true;
    if (auto models = std::move(found->second.models); models && frame > models_tick_) {
        models_ = std::move(models);
        models_tick_ = frame;
    }
    sim::prefetch(found->second.samples.data(), found->second.samples.size() * sizeof(MotionSample));
    for (const MotionSample& sample : found->second.samples) {
        sim::prefetch(&tracks_[slot_of(sample.body)], sizeof(Track));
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
        if (!found->second.is_delivered) {
            last_loss_ = frame;
        }
        for (const MotionSample& sample : found->second.samples) {
            Track& track = tracks_[slot_of(sample.body)];
            track.lost = track.lost || track.sent.tick == frame;
            watches_[slot_of(sample.body)].frames_to_skip = 0;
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
    const double remoteness = remoteness_of(entry.exact, viewpoint_);
    const double widening = thrift_.all * (1 + thrift_.remote * (remoteness - 1));
    const double tolerance =
        std::min(kNearTolerance * remoteness * remoteness * remoteness * widening, kLargestTolerance);
    if (entry.is_walker) {
        return tolerance / kWalkerStrictness;
    }
    return entry.exact.wheels.empty() ? tolerance : tolerance / kVehicleStrictness;
}

double MotionEncoder::reach_for(const MotionBoard::Entry& entry) const {
    return entry.exact.wheels.empty() ? entry.reach * thrift_.reach : entry.reach;
}

double MotionEncoder::error_of(const MotionBoard& board, std::uint32_t slot, double tolerance) const {
    const MotionBoard::Entry& entry = board.entries()[slot];
    const MotionSample& believed = tracks_[slot].believed();
    const sim::Pose shown = board.rules().pose_after(believed, board.rules().elapsed(board.tick() - believed.tick));
    return std::max(real_length(entry.exact.pose.position - shown.position),
                    angle_between(shown.rotation, entry.exact.pose.rotation) * reach_for(entry)) /
           tolerance;
}

std::optional<double> MotionEncoder::urgency_of(const MotionBoard& board, std::uint32_t slot, double tolerance,
                                                double error) const {
    const MotionBoard::Entry& entry = board.entries()[slot];
    const MotionSample& exact = entry.exact;
    const MotionSample& believed = tracks_[slot].believed();
    if (tracks_[slot].lost) {
        return error + kUrgencyOfLoss;
    }
    if (exact.gait == Gait::kResting) {
        const bool is_exact = believed.gait == Gait::kResting && look_alike(believed, exact, 1) &&
                              real_length(exact.pose.position - believed.pose.position) <= kRestDistance &&
                              angle_between(believed.pose.rotation, exact.pose.rotation) <= kRestAngle;
        return is_exact ? std::nullopt : std::optional(error + kUrgencyOfRest);
    }
    const double laxity = tolerance * (entry.is_walker ? kWalkerStrictness : 1) / kNearTolerance;
    return error <= 1 && look_alike(believed, exact, laxity) ? std::nullopt : std::optional(error);
}

MotionSample MotionEncoder::sample_to_send(const MotionBoard& board, std::uint32_t slot) const {
    const MotionBoard::Entry& entry = board.entries()[slot];
    MotionSample exact = entry.exact;
    if (exact.gait == Gait::kResting) {
        return exact;
    }
    const double tolerance = tolerance_for(entry);
    const bool is_coarse = !entry.is_walker && exact.wheels.empty();
    const double step = tolerance / kStepsPerTolerance * (is_coarse ? thrift_.step : 1);
    exact.position_level = level_for(step, 0x1p-10);
    exact.rotation_level = level_for(1.5 * step / reach_for(entry), 0x1p-11);
    const double speed = real_length(exact.velocity) + real_length(exact.spin) * reach_for(entry);
    if (exact.gait == Gait::kSliding && speed * kLingeringSeconds < tolerance) {
        exact.gait = Gait::kLingering;
    }
    return exact;
}

Bytes MotionEncoder::encode(const MotionBoard& board, const std::vector<std::uint32_t>& slots, Encoded& encoded,
                            bool keeps_models) const {
    for (const std::uint32_t slot : slots) {
        sim::prefetch(&tracks_[slot].acknowledged, sizeof(MotionSample) + sim::kCacheLineBytes);
    }
    RangeCoder range_coder;
    range_coder.bits(kFrameNumberBits, static_cast<std::uint64_t>(board.tick() / board.rules().frame_interval()));
    const sim::Tick age = (board.tick() - models_tick_) / board.rules().frame_interval();
    const bool has_models = models_ && age < 1 << kModelAgeBits;
    range_coder.bits(kModelAgeBits, has_models ? static_cast<std::uint64_t>(age) : 0);
    SampleModels models = has_models ? *models_ : SampleModels();
    encoded = {};
    SampleCoder coder(range_coder, models, board.rules(), board.tick());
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
    if (keeps_models) {
        encoded.models = std::make_unique<SampleModels>(models);
    }
    return range_coder.finish();
}

}  // namespace crumple::protocol
