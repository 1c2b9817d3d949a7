#include "server/replay/log_spooler.h"

#include <utility>

#include "crumple/error.h"
#include "server/platform/output_file.h"
#include "server/replay/idle_clock.h"

namespace crumple::server {
namespace {

constexpr const char* kOnlySnapshots = "the disk is nearly full, so only the latest snapshot is kept";

std::size_t ticks_in(const LogSpooler::Job& job) {
    const auto* steps = std::get_if<LogSpooler::Steps>(&job);
    return steps == nullptr ? 0 : steps->steps.size() + steps->idle.count;
}

}  // namespace

LogSpooler::LogSpooler(RecorderOptions options) : options_(std::move(options)), next_number_(options_.first_number) {
    if (!options_.replace) return;
    try {
        file_ = options_.disk->open(options_.file, Disk::Opening::kReplace);
    } catch (const DiskError& error) {
        throw InputError(error.what());
    }
    path_ = options_.file;
    status_.files = {path_};
}

void LogSpooler::expect(const Job& job, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    queued_bytes_ += bytes;
    status_.queued_ticks += ticks_in(job);
    if (std::holds_alternative<BeginFile>(job)) ++files_queued_;
}

void LogSpooler::run(Job& job, std::size_t bytes) {
    const std::size_t ticks = ticks_in(job);
    guarded([&] { std::visit([this](auto& each) { this->perform(each); }, job); });
    const std::lock_guard lock(mutex_);
    queued_bytes_ -= bytes;
    status_.queued_ticks -= ticks;
    if (!file_) status_.lost_ticks += ticks;
    if (std::holds_alternative<BeginFile>(job)) --files_queued_;
}

bool LogSpooler::has_room() const {
    const std::lock_guard lock(mutex_);
    return queued_bytes_ <= options_.queue_bytes;
}

LogSpooler::FileState LogSpooler::file_state() const {
    const std::lock_guard lock(mutex_);
    return files_queued_ > 0 ? FileState::kOpen : file_state_;
}

void LogSpooler::count_lost(std::size_t ticks, const std::string& cause) {
    const std::lock_guard lock(mutex_);
    status_.lost_ticks += ticks;
    if (status_.error.empty()) status_.error = cause;
}

RecorderStatus LogSpooler::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

void LogSpooler::perform(BeginFile& job) {
    const sim::Tick interval = sim::Tick{options_.snapshot_seconds} * job.world.snapshot.settings.tick_rate;
    const bool has_recent = lone_snapshot_file_ && is_synced_ && job.world.tick - opening_tick_ < interval;
    if (has_recent && !has_room_for_ticks() && lone_snapshot_file_->is_at(lone_snapshot_)) return;
    begin_file(std::move(job.world));
    if (can_write()) {
        const std::lock_guard lock(mutex_);
        file_state_ = FileState::kOpen;
        status_.error.clear();
    }
}

void LogSpooler::perform(Steps& job) {
    if (can_write()) write(writer_.add_steps(std::move(job.steps), job.idle));
}

void LogSpooler::perform(const Idle& job) {
    if (!can_write() || options_.clock_file.empty()) return;
    // The clock goes on from the log's last tick, so a power cut must not keep it and lose that.
    if (!is_synced_) perform(Sync{});
    const protocol::Bytes bytes = IdleClock::of(path_, job.tick, job.hash).bytes();
    if (!clock_ || !clock_->is_at(options_.clock_file)) {
        with_reserve([&] { clock_ = options_.disk->write_whole(options_.clock_file, bytes); });
        return;
    }
    clock_->rewind();
    clock_->write(bytes);
}

void LogSpooler::perform(Checkpoint& job) {
    if (!can_write()) return;
    write(writer_.add_checkpoint(std::move(job.world)));
    perform(Sync{});
}

void LogSpooler::perform(Shortcut& job) {
    if (!can_write()) return;
    perform(Sync{});
    // Without it, resuming only takes longer.
    try_on_disk(
        [&] { options_.disk->write_whole(options_.shortcut_file, protocol::LogWriter().begin(std::move(job.world))); });
}

/// A killed process loses nothing that it has written, but a machine that loses power does.
void LogSpooler::perform(const Sync& /*job*/) {
    if (!file_ || options_.wait_for_disk) return;
    if (!is_synced_) file_->sync();
    if (clock_) clock_->sync();
    if (options_.on_sync) with_reserve([&] { options_.on_sync(path_); });
    is_synced_ = true;
}

void LogSpooler::perform(const EndFile& /*job*/) {
    if (!file_) return;
    write(writer_.end());
    file_->sync();
    file_.reset();
}

void LogSpooler::perform(Close& job) {
    bool is_closed = false;
    guarded([&] {
        if (!can_write()) return;
        if (!job.has_checkpoint) write(writer_.add_checkpoint(job.world));
        perform(Sync{});
        perform(EndFile{});
        is_closed = true;
    });
    // Offline work has exactly one file.
    if (is_closed || (options_.replace && options_.wait_for_disk)) return;
    begin_file(std::move(job.world));
    perform(EndFile{});
    const std::lock_guard lock(mutex_);
    status_.error.clear();
}

void LogSpooler::guarded(const std::function<void()>& work) {
    try {
        work();
    } catch (const DiskError& error) {
        if (error.is_full() && options_.reserve) options_.reserve->release();
        give_up_file(error.what());
    } catch (const std::exception& error) {
        give_up_file(error.what());
    }
}

void LogSpooler::with_reserve(const std::function<void()>& work) const {
    try {
        work();
    } catch (const DiskError& error) {
        if (!error.is_full() || !options_.reserve) throw;
        // If another session has just released it, that does as well.
        options_.reserve->release();
        work();
    }
}

void LogSpooler::begin_file(protocol::CapturedWorld world) {
    const sim::Tick tick = world.tick;
    writer_ = {};
    const protocol::Bytes opening = writer_.begin(std::move(world));
    if (!file_ && options_.file == kNoLog) file_ = options_.disk->open(kNoLog, Disk::Opening::kReplace);
    if (file_) {
        file_->write(opening);
    } else {
        with_reserve([&] { create_file(opening); });
    }
    ++next_number_;
    opening_tick_ = tick;
    file_bytes_ = opening.size();
    const bool takes_over = std::exchange(opening_bytes_, opening.size()) == 0 && !has_room_for_ticks();
    const std::filesystem::path replaced = takes_over ? options_.lone_snapshot : std::exchange(lone_snapshot_, {});
    lone_snapshot_file_.reset();
    const bool is_removed = !replaced.empty() && try_on_disk([&] { options_.disk->remove(replaced); });
    {
        const std::lock_guard lock(mutex_);
        status_.bytes_written += opening.size();
        if (is_removed) std::erase(status_.files, replaced);
        if (status_.files.empty() || status_.files.back() != path_) status_.files.push_back(path_);
    }
    is_synced_ = false;
    perform(Sync{});
}

void LogSpooler::create_file(const protocol::Bytes& opening) {
    Disk& disk = *options_.disk;
    while (disk.exists(numbered_path(options_.file, next_number_))) ++next_number_;
    const std::filesystem::path path = numbered_path(options_.file, next_number_);
    try {
        file_ = disk.write_whole(path, opening);
    } catch (const DiskError&) {
        // It may have its name, and each try would leave another.
        try_on_disk([&] { disk.remove(path); });
        throw;
    }
    path_ = path;
}

bool LogSpooler::can_write() {
    if (file_ && !options_.wait_for_disk && !file_->is_at(path_)) {
        file_.reset();
        const std::lock_guard lock(mutex_);
        std::erase(status_.files, path_);
        ++status_.lost_files;
        file_state_ = FileState::kDone;
    }
    if (file_ && !has_room_for_ticks()) give_up_file(kOnlySnapshots);
    return file_ != nullptr;
}

bool LogSpooler::has_room_for_ticks() const {
    return !options_.reserve || options_.reserve->has_room_for_ticks(opening_bytes_);
}

void LogSpooler::write(const protocol::Bytes& bytes) {
    is_synced_ = false;
    file_bytes_ += bytes.size();
    file_->write(bytes);
    const std::lock_guard lock(mutex_);
    status_.bytes_written += bytes.size();
    // With a limit near the size of the assets, files would otherwise hold little else.
    if (file_bytes_ >= std::max(options_.roll_bytes, 2 * opening_bytes_)) file_state_ = FileState::kDone;
}

void LogSpooler::give_up_file(const std::string& cause) {
    if (file_) try_on_disk([&] { file_->sync(); });
    if (file_ && file_bytes_ == opening_bytes_ && !(options_.replace && path_ == options_.file)) {
        lone_snapshot_ = path_;
        lone_snapshot_file_ = std::move(file_);
    }
    file_.reset();
    const std::lock_guard lock(mutex_);
    file_state_ = FileState::kFailed;
    status_.error = cause;
}

}  // namespace crumple::server
