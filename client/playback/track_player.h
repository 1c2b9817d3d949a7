#pragma once

#include "client/playback/body_move.h"
#include "client/playback/log_index.h"
#include "client/view/presentation.h"
#include "protocol/replication/hit_finder.h"

namespace crumple::client {

/// Writes any moment of a log's state track into the shown scene. Any call may throw InputError.
class TrackPlayer {
public:
    /// The stream must outlive it, and be able to seek.
    TrackPlayer(std::istream& stream, bool simulate_cloth);

    const LogIndex& index() const { return index_; }
    const View& view() const { return presentation_.view(); }
    /// With the input of the step that leads on from the tick that is shown.
    std::vector<RecordedPlayer> players() const;

    /// Both take a tick within the log. This one goes forwards through every tick, and gathers their hits.
    void play_to(double tick);
    void jump_to(double tick);

private:
    void put(const sim::StructureDelta& delta);
    void take_step();
    void add_hits(const protocol::TrackStep& step);
    void look_ahead();
    void advance();
    void show(double tick);

    protocol::LogReader reader_;
    LogIndex index_;
    Presentation presentation_;
    /// A log is of one scene.
    ShownScene& scene_;
    /// The whole tick whose records are shown. The reader is one further on, unless this is the last.
    sim::Tick tick_ = 0;
    std::vector<BodyMove> moves_;
    protocol::HitFinder hit_finder_;
};

}  // namespace crumple::client
