#include "server/replay/recorder.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <stdexcept>
#include <utility>

#include "server/replay/log_spooler.h"

namespace crumple::server {
namespace {

/// Under 60, so that a killed server has lost at most 60 ticks even if the last chunk took a moment to write.
constexpr std::size_t kTicksInChunk = 50;
constexpr int kRetrySeconds = 5;

std::size_t memory_of(const protocol::CapturedStep& step) {
    const sim::StructureDelta& changes = step.track.changes;
    std::size_t bytes = sizeof step + std::span(step.commands).size_bytes() + std::span(step.moved).size_bytes() +
                        std::span(step.track.events).size_bytes() + std::span(changes.bodies).size_bytes() +
                        std::span(changes.entities).size_bytes();
    for (const sim::DataRecord& item : changes.data) bytes += 2 * item.value.size();  // Once more in its command.
    return bytes;
}

std::size_t memory_of(const protocol::CapturedWorld& world) {
    constexpr std::size_t kBytesForEachBody = 2048;  // With its records and contacts.
    return sizeof world + world.bodies.size() * kBytesForEachBody;
}

}  // namespace

RecorderOptions RecorderOptions::offline(const std::filesystem::path& file) {
    return {
        .file = file, .replace = true, .wait_for_disk = true, .roll_bytes = std::numeric_limits<std::uint64_t>::max()};
}

void RecorderStatus::throw_if_failed() const {
    if (!error.empty()) throw std::runtime_error(error);
}

class Recorder::Implementation {
public:
    Implementation(const sim::World& world, const RecorderOptions& options, const protocol::LookSet& looks)
        : options_(options), spooler_(options), looks_(std::make_shared<const protocol::LookSet>(looks)) {
        push_world<LogSpooler::BeginFile>(world);
    }
    Implementation(const Implementation&) = delete;
    Implementation& operator=(const Implementation&) = delete;
    ~Implementation() { push_steps(); }

    void record(const sim::World& world, std::span<const sim::Command> commands) {
        if (closed_) return;
        if (resume_tick_) return pass_gap(world);
        if (options_.wait_for_disk) spooler_.wait_for_room();
        steps_.push_back(protocol::capture_step(world, commands, std::exchange(assets_, world.assets().size())));
        steps_.back().added_looks = std::exchange(added_looks_, {});
        steps_bytes_ += memory_of(steps_.back());

        const bool snapshot_is_due = world.tick() - snapshot_tick_ >= options_.snapshot_seconds * rate_of(world);
        if (snapshot_is_due || steps_.size() == kTicksInChunk || steps_bytes_ > options_.queue_bytes / 4) push_steps();

        const LogSpooler::FileState state = spooler_.file_state();
        if (state == LogSpooler::FileState::kFailed || !(options_.wait_for_disk || spooler_.has_room())) {
            end_file();
            resume_tick_ = world.tick() + kRetrySeconds * rate_of(world);
        } else if (state == LogSpooler::FileState::kFull) {
            end_file();
            push_world<LogSpooler::BeginFile>(world);
        } else if (snapshot_is_due) {
            push_world<LogSpooler::Checkpoint>(world);
        }
    }

    void add_looks(const protocol::LookSet& looks) {
        added_looks_.merge(looks);
        // A copy, since the spooler's thread may be reading the old one.
        auto all = std::make_shared<protocol::LookSet>(*looks_);
        all->merge(looks);
        looks_ = std::move(all);
    }

    std::future<void> flush() {
        push_steps();
        LogSpooler::Signal signal;
        std::future<void> reached = signal.reached.get_future();
        spooler_.push(std::move(signal));
        return reached;
    }

    void close(const sim::World& world) {
        if (std::exchange(closed_, true)) return;
        push_steps();
        if (resume_tick_) {
            push_world<LogSpooler::BeginFile>(world);
        } else if (world.tick() != snapshot_tick_) {
            push_world<LogSpooler::Checkpoint>(world);
        }
        end_file();
        flush().wait();
    }

    RecorderStatus status() const {
        RecorderStatus now = spooler_.status();
        now.pool_used = pool_used_;
        return now;
    }

private:
    static sim::Tick rate_of(const sim::World& world) { return world.settings().tick_rate; }

    void pass_gap(const sim::World& world) {
        spooler_.count_lost(1, "the disk is too slow for the log");
        if (world.tick() < *resume_tick_ || !spooler_.has_room()) return;
        resume_tick_.reset();
        push_world<LogSpooler::BeginFile>(world);
    }

    void push_steps() {
        if (!steps_.empty())
            spooler_.push(LogSpooler::Steps{std::exchange(steps_, {})}, std::exchange(steps_bytes_, 0));
    }

    template <class Job>
    void push_world(const sim::World& world) {
        Job job{protocol::capture_world(world)};
        job.world.looks = looks_;
        pool_used_ = job.world.snapshot.breakables.wrecks.size();
        // A large world's snapshot alone must not fill the queue.
        const std::size_t bytes = std::min(memory_of(job.world), options_.queue_bytes / 4);
        spooler_.push(std::move(job), bytes);
        snapshot_tick_ = world.tick();
        assets_ = world.assets().size();
    }

    void end_file() {
        push_steps();
        spooler_.push(LogSpooler::EndFile{});
    }

    RecorderOptions options_;
    LogSpooler spooler_;
    std::shared_ptr<const protocol::LookSet> looks_;
    /// Since the last step.
    protocol::LookSet added_looks_;
    std::vector<protocol::CapturedStep> steps_;
    std::size_t steps_bytes_ = 0;
    sim::Tick snapshot_tick_ = 0;
    /// How many the log has.
    std::size_t assets_ = 0;
    /// During a gap: the first tick at which to try a new file.
    std::optional<sim::Tick> resume_tick_;
    std::atomic<std::size_t> pool_used_ = 0;
    bool closed_ = false;
};

Recorder::Recorder(const sim::World& world, const RecorderOptions& options, const protocol::LookSet& looks)
    : implementation_(std::make_unique<Implementation>(world, options, looks)) {}

Recorder::~Recorder() = default;

void Recorder::record(const sim::World& world, std::span<const sim::Command> commands) {
    implementation_->record(world, commands);
}

void Recorder::add_looks(const protocol::LookSet& looks) { implementation_->add_looks(looks); }
std::future<void> Recorder::flush() { return implementation_->flush(); }
void Recorder::close(const sim::World& world) { implementation_->close(world); }
RecorderStatus Recorder::status() const { return implementation_->status(); }

}  // namespace crumple::server
