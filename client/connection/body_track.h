#pragma once

#include <optional>

#include "crumple/client_types.h"
#include "protocol/replication/motion_sample.h"

namespace crumple::client {

/// The samples of one body from the shown tick onwards, and the smooth path through them.
class BodyTrack {
public:
    bool empty() const { return samples_.empty(); }

    /// Samples come in order of tick.
    void add(protocol::MotionSample sample);
    /// A body that loses pieces moves its pivot, and samples from this tick on place the new one.
    void move_pivot(sim::Tick tick, const sim::Offset& pivot);
    /// The pivot of the record that is shown.
    void show_pivot(const sim::Offset& pivot) { shown_pivot_ = pivot; }

    /// Sets the body's motion, for a track that is not empty. Returns whether it may differ at a later tick.
    bool show(const protocol::MotionRules& rules, double tick, Body& body);
    /// A character on foot goes straight from frame to frame, since the server judges shots at it by the same rule.
    void set_walker(bool is_walker) { is_walker_ = is_walker; }

private:
    struct Sample {
        protocol::MotionSample motion;
        sim::Offset pivot{};
    };

    sim::Pose pose_at(const protocol::MotionRules& rules, const Sample& sample, double tick) const;

    std::vector<Sample> samples_;
    sim::Offset newest_pivot_{};
    sim::Offset shown_pivot_{};
    std::optional<double> shown_tick_;
    bool is_walker_ = false;
};

}  // namespace crumple::client
