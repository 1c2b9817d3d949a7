#pragma once

#include <map>
#include <memory>
#include <optional>

#include "protocol/bytes.h"
#include "protocol/replication/motion_board.h"
#include "protocol/replication/sample_coder.h"

namespace crumple::protocol {

/// Chooses and encodes the motion that one client is sent.
///
/// It runs the same dead reckoning as the client, and sends a body only when that has strayed too far. So a body that
/// sleeps, flies freely or keeps its course costs nothing.
class MotionEncoder {
public:
    static constexpr double kDefaultInterestRadius = 400;

    /// Beyond this many metres from the viewpoint, a moving body is looked at only every two seconds.
    explicit MotionEncoder(double interest_radius = kDefaultInterestRadius) : interest_radius_(interest_radius) {}

    /// For a client whose viewer is not a body.
    void set_viewpoint(const sim::WorldPoint& point) { viewpoint_ = point; }
    const std::optional<sim::WorldPoint>& viewpoint() const { return viewpoint_; }

    /// Every body, for a receiver that starts afresh. It must arrive before any later frame.
    /// Precision falls with distance from `viewer`, if that is a body.
    Bytes encode_keyframe(const MotionBoard& board, sim::BodyId viewer);

    /// Call it at every frame tick, whether or not a frame follows. Returns whether anything needs to be sent.
    /// The budget's `pressure` and `overload` widen the tolerances to a little over double, and far more for remote
    /// bodies: in a pile-up, a little more error in every body looks far better than a few bodies left waiting for
    /// room.
    bool survey(const MotionBoard& board, double pressure, double overload = 0);
    /// Puts a body first in the coming frame, as exactly as the viewer's own.
    void insist_on(std::uint32_t slot);
    /// The most urgent bodies of the last survey that fit in `room` bytes. The board's tick names the frame.
    Bytes encode_frame(const MotionBoard& board, std::size_t room);

    void on_delivered(sim::Tick frame);
    void on_lost(sim::Tick frame);

private:
    struct Track {
        bool lost = false;
        /// `sent` ends a fall, and is yet to be repeated.
        bool has_landed = false;
        std::uint32_t frames_waited = 0;
        /// What the client goes by, unless `lost`.
        MotionSample sent;
        /// What the client is known to have. It comes last, since a survey seldom reads it.
        MotionSample acknowledged;

        const MotionSample& believed() const { return lost ? acknowledged : sent; }
    };
    /// What every survey reads of every moving body, and so is kept apart.
    struct Watch {
        bool is_on = false;
        /// It cannot stray by its tolerance in fewer frames than these.
        std::uint8_t frames_to_skip = 0;
        /// Unless its odometer passes this.
        double odometer = 0;
    };
    struct Encoded {
        std::vector<MotionSample> samples;
        /// As the frame left them, if later frames may start from those.
        std::unique_ptr<SampleModels> models;
        bool is_delivered = false;
    };
    struct Candidate {
        std::uint32_t slot = 0;
        double urgency = 0;
    };

    void locate_viewer(const MotionBoard& board);
    bool is_out_of_interest(const MotionBoard& board, std::uint32_t slot) const;
    double tolerance_for(const MotionBoard::Entry& entry) const;
    double reach_for(const MotionBoard::Entry& entry) const;
    /// Returns whether the client is known to have it at rest, or it has gone.
    bool look_at(const MotionBoard& board, std::uint32_t slot);
    /// For one that may stray by `slack` metres more.
    void look_away(const MotionBoard& board, std::uint32_t slot, double slack);
    /// In tolerances.
    double error_of(const MotionBoard& board, std::uint32_t slot, double tolerance) const;
    std::optional<double> urgency_of(const MotionBoard& board, std::uint32_t slot, double tolerance,
                                     double error) const;
    Bytes encode(const MotionBoard& board, const std::vector<std::uint32_t>& slots, Encoded& encoded,
                 bool keeps_models) const;
    MotionSample sample_to_send(const MotionBoard& board, std::uint32_t slot) const;

    double interest_radius_;
    sim::BodyId viewer_ = sim::BodyId::kNone;
    std::optional<sim::WorldPoint> viewpoint_;
    /// Multiples of the usual tolerance, of that for each `kNearDistance` further, of a reach and of a step.
    struct Thrift {
        double all = 1;
        double remote = 0;
        double reach = 1;
        double step = 1;
    } thrift_;
    /// By slot.
    std::vector<Track> tracks_;
    std::vector<Watch> watches_;
    /// The slots that are not yet known to be at rest on the client, so that the cost follows awake bodies.
    std::vector<std::uint32_t> watched_;
    std::vector<std::uint32_t> due_;
    std::vector<Candidate> candidates_;
    std::vector<std::uint32_t> insisted_;
    std::map<sim::Tick, Encoded> in_flight_;
    /// Of the newest frame that was acknowledged.
    std::unique_ptr<SampleModels> models_;
    sim::Tick models_tick_ = 0;
    /// The last frame whose models were kept.
    std::optional<sim::Tick> last_kept_;
    std::optional<sim::Tick> last_loss_;
    double bytes_per_sample_ = 10;
};

}  // namespace crumple::protocol
