#include "server/replay/recorder.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "server/replay/log_spooler.h"
#include "sim/core/world_core.h"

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
    const protocol::GameRecord& game = step.game;
    bytes += std::span(game.senders).size_bytes() + std::span(game.inputs).size_bytes();
    for (const protocol::PlayerNote& note : game.players) bytes += sizeof note + note.data.size();
    for (const sim::DataRecord& item : game.private_data) bytes += sizeof item + item.value.size();
    return bytes;
}

std::size_t memory_of(const protocol::CapturedWorld& world) {
    constexpr std::size_t kBytesForEachBody = 2048;  // With its records and contacts.
    std::size_t bytes = sizeof world + world.bodies.size() * kBytesForEachBody;
    for (const sim::DataRecord& item : world.game.private_data) bytes += sizeof item + item.value.size();
    return bytes;
}

bool is_eventless(const protocol::CapturedStep& step) {
    return step.commands.empty() && step.moved.empty() && step.added_looks.empty() && step.track.events.empty() &&
           step.track.changes.empty() && step.track.added_assets.empty() && step.game.empty();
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
    Implementation(const sim::World& world, RecorderOptions options, const protocol::LookSet& looks,
                   protocol::GameState game)
        : queue(options.queue ? std::exchange(options.queue, nullptr) : options.disk->make_queue()),
          options_(std::move(options)),
          spooler_(std::make_shared<LogSpooler>(options_)),
          looks_(looks),
          game_(std::move(game)) {
        begin_file(world);
    }
    Implementation(const Implementation&) = delete;
    Implementation& operator=(const Implementation&) = delete;
    ~Implementation() { sync(); }

    void record(const sim::World& world, std::span<const sim::Command> commands, double step_seconds,
                const protocol::GameRecord& game) {
        if (ended_) return;
        game_.apply(game);
        if (resume_tick_) return pass_gap(world);
        if (options_.wait_for_disk && !spooler_->has_room()) queue->wait();
        protocol::CapturedStep step =
            protocol::capture_step(world, commands, std::exchange(assets_, world.assets().size()));
        step.game = game;
        add_step(std::move(step));
        keep_shortcut(world, step_seconds);

        const sim::Tick interval = options_.snapshot_seconds * rate_of(world);
        const LogSpooler::FileState state = spooler_->file_state();
        if (state == LogSpooler::FileState::kFailed || !(options_.wait_for_disk || spooler_->has_room())) {
            end_file();
            resume_tick_ = world.tick() + kRetrySeconds * rate_of(world);
        } else if (state == LogSpooler::FileState::kDone) {
            end_file();
            begin_file(world);
        } else if (busy_ticks_ >= interval) {
            push_steps();
            push_world<LogSpooler::Checkpoint>(world);
        } else if (world.tick() - synced_tick_ >= interval) {
            synced_tick_ = world.tick();
            report_progress();
            push(LogSpooler::Sync{});
        } else if (unreported_ticks_ >= kTicksInChunk || steps_bytes_ > options_.queue_bytes / 4) {
            report_progress();
        }
    }

    void add_looks(const protocol::LookSet& looks) {
        added_looks_.merge(looks);
        looks_.merge(looks);
        shared_looks_.reset();
    }

    void forget_looks(std::span<const sim::EntityId> entities) {
        looks_.forget(entities);
        shared_looks_.reset();
    }

    std::future<void> flush() {
        push_steps();
        LogSpooler::Signal signal;
        std::future<void> reached = signal.reached.get_future();
        push(std::move(signal));
        return reached;
    }

    void sync() {
        push_steps();
        push(LogSpooler::Sync{});
    }

    void end(const sim::World& world) {
        if (std::exchange(ended_, true)) return;
        push_steps();
        push(LogSpooler::Close{capture(world), world.tick() == snapshot_tick_});
    }

    void break_off() {
        if (!std::exchange(ended_, true)) end_file();
    }

    RecorderStatus status() const {
        RecorderStatus now = spooler_->status();
        now.pool_used = pool_used_;
        return now;
    }

    /// The spooler must not hold it, since the last to let go of it waits for its jobs.
    const std::shared_ptr<DiskQueue> queue;
    /// Against break_off().
    std::mutex mutex;

private:
    static sim::Tick rate_of(const sim::World& world) { return world.settings().tick_rate; }

    void add_step(protocol::CapturedStep step) {
        step.added_looks = std::exchange(added_looks_, {});
        const sim::HashParts parts = step.hash_parts;
        const bool is_still = !options_.wait_for_disk && is_eventless(step) && parts == hash_parts_;
        still_ticks_ = is_still ? still_ticks_ + 1 : 0;
        // A short pause is not worth a chunk of its own.
        const bool is_idle = still_ticks_ > kTicksInChunk;
        if (is_idle != is_idle_ || idle_.count == protocol::kMaxIdleTicksInChunk) push_steps();
        is_idle_ = is_idle;
        hash_parts_ = parts;
        ++unreported_ticks_;
        busy_ticks_ += is_idle ? 0 : 1;
        if (is_idle && !steps_.empty()) {
            // The newest is kept as a step, so that a chunk ends with a hash that is stored and not worked out.
            idle_ = {idle_.count + 1, parts};
            steps_.back() = std::move(step);
        } else {
            steps_bytes_ += memory_of(steps_.emplace_back(std::move(step)));
        }
    }

    /// A resumption repeats at least one step, so a shortcut is of no use until the log has the step after it.
    void keep_shortcut(const sim::World& world, double step_seconds) {
        replay_seconds_ += step_seconds;
        if (shortcut_) {
            push_steps();
            const std::size_t bytes = queue_bytes_of(*shortcut_);
            push(LogSpooler::Shortcut{std::move(*shortcut_)}, bytes);
            shortcut_.reset();
        } else if (replay_seconds_ >= options_.replay_seconds && !options_.shortcut_file.empty()) {
            shortcut_ = capture(world);
            replay_seconds_ = 0;
        }
    }

    /// A large world's snapshot alone must not fill the queue.
    std::size_t queue_bytes_of(const protocol::CapturedWorld& world) const {
        return std::min(memory_of(world), options_.queue_bytes / 4);
    }

    /// Puts the ticks so far where a restart finds them.
    void report_progress() {
        if (!is_idle_ || steps_.empty()) return push_steps();
        unreported_ticks_ = 0;
        push(LogSpooler::Idle{steps_.back().tick, steps_.back().hash}, sizeof(LogSpooler::Job));
    }

    void pass_gap(const sim::World& world) {
        spooler_->count_lost(1, "the disk is too slow for the log");
        if (world.tick() < *resume_tick_ || !spooler_->has_room()) return;
        resume_tick_.reset();
        begin_file(world);
    }

    void push(LogSpooler::Job job, std::size_t bytes = 0) {
        spooler_->expect(job, bytes);
        queue->post([spooler = spooler_, held = std::make_shared<LogSpooler::Job>(std::move(job)), bytes] {
            spooler->run(*held, bytes);
        });
    }

    void push_steps() {
        unreported_ticks_ = 0;
        if (steps_.empty()) return;
        push(LogSpooler::Steps{std::exchange(steps_, {}), std::exchange(idle_, {})}, std::exchange(steps_bytes_, 0));
    }

    protocol::CapturedWorld capture(const sim::World& world) {
        protocol::CapturedWorld captured = protocol::capture_world(world);
        if (!shared_looks_) shared_looks_ = std::make_shared<const protocol::LookSet>(looks_);
        captured.looks = shared_looks_;
        captured.game = game_.whole();
        pool_used_ = captured.snapshot.breakables.wrecks.size();
        return captured;
    }

    template <class Job>
    void push_world(const sim::World& world) {
        Job job{capture(world)};
        const std::size_t bytes = queue_bytes_of(job.world);
        push(std::move(job), bytes);
        snapshot_tick_ = synced_tick_ = world.tick();
        assets_ = world.assets().size();
        // A checkpoint gives every body as moving, so a step must follow it before any that is idle.
        still_ticks_ = 0;
        busy_ticks_ = 0;
        replay_seconds_ = 0;
    }

    void begin_file(const sim::World& world) {
        added_looks_ = {};
        push_world<LogSpooler::BeginFile>(world);
    }

    void end_file() {
        push_steps();
        push(LogSpooler::EndFile{});
    }

    RecorderOptions options_;
    std::shared_ptr<LogSpooler> spooler_;
    protocol::LookSet looks_;
    /// A copy for the disk's queue, made when a snapshot first needs it.
    std::shared_ptr<const protocol::LookSet> shared_looks_;
    /// Since the last step.
    protocol::LookSet added_looks_;
    protocol::GameState game_;

    /// What the next chunk has: the idle ticks, then the steps.
    protocol::IdleTicks idle_;
    std::vector<protocol::CapturedStep> steps_;
    std::size_t steps_bytes_ = 0;
    std::size_t unreported_ticks_ = 0;
    /// Of the last step, and how many in a row have had the same.
    sim::HashParts hash_parts_;
    std::size_t still_ticks_ = 0;
    bool is_idle_ = false;

    sim::Tick snapshot_tick_ = 0;
    sim::Tick synced_tick_ = 0;
    /// Since the last snapshot.
    sim::Tick busy_ticks_ = 0;
    double replay_seconds_ = 0;
    std::optional<protocol::CapturedWorld> shortcut_;
    /// How many the log has.
    std::size_t assets_ = 0;
    /// During a gap: the first tick at which to try a new file.
    std::optional<sim::Tick> resume_tick_;
    std::atomic<std::size_t> pool_used_ = 0;
    bool ended_ = false;
};

Recorder::Recorder(const sim::World& world, const RecorderOptions& options, const protocol::LookSet& looks,
                   protocol::GameState game)
    : implementation_(std::make_unique<Implementation>(world, options, looks, std::move(game))) {}

Recorder::~Recorder() = default;

void Recorder::record(const sim::World& world, std::span<const sim::Command> commands, double step_seconds,
                      const protocol::GameRecord& game) {
    const std::lock_guard lock(implementation_->mutex);
    implementation_->record(world, commands, step_seconds, game);
}

std::future<void> Recorder::flush() {
    const std::lock_guard lock(implementation_->mutex);
    return implementation_->flush();
}

void Recorder::sync() {
    const std::lock_guard lock(implementation_->mutex);
    implementation_->sync();
}

void Recorder::end(const sim::World& world) {
    const std::lock_guard lock(implementation_->mutex);
    implementation_->end(world);
}

void Recorder::break_off() {
    const std::lock_guard lock(implementation_->mutex);
    implementation_->break_off();
}

void Recorder::add_looks(const protocol::LookSet& looks) { implementation_->add_looks(looks); }
void Recorder::forget_looks(std::span<const sim::EntityId> entities) { implementation_->forget_looks(entities); }
void Recorder::wait() const { implementation_->queue->wait(); }
RecorderStatus Recorder::status() const { return implementation_->status(); }

}  // namespace crumple::server
