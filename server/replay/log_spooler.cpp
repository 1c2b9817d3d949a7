#include "server/replay/log_spooler.h"

#include <utility>

namespace crumple::server {
namespace {

std::size_t ticks_in(const LogSpooler::Job& job) {
    const auto* steps = std::get_if<LogSpooler::Steps>(&job);
    return steps == nullptr ? 0 : steps->steps.size();
}

}  // namespace

LogSpooler::LogSpooler(const RecorderOptions& options)
    : options_(options),
      file_(options.replace ? OutputFile::create(options.file)
                            : OutputFile::create_numbered(options.file, options.first_number)),
      next_number_(options.first_number),
      status_{.files = {file_->path()}},
      thread_([this] { work(); }) {}

LogSpooler::~LogSpooler() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void LogSpooler::push(Job job, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    queued_bytes_ += bytes;
    status_.queued_ticks += ticks_in(job);
    if (std::holds_alternative<BeginFile>(job)) ++files_queued_;
    queue_.push_back({std::move(job), bytes});
    changed_.notify_all();
}

bool LogSpooler::has_room() const {
    const std::lock_guard lock(mutex_);
    return queued_bytes_ <= options_.queue_bytes;
}

void LogSpooler::wait_for_room() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return queued_bytes_ <= options_.queue_bytes; });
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

void LogSpooler::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
        if (queue_.empty()) return;
        Queued next = std::move(queue_.front());
        queue_.pop_front();
        const std::size_t ticks = ticks_in(next.job);
        lock.unlock();
        try {
            perform(next.job);
        } catch (const std::exception& error) {
            abandon_file(error.what());
        }
        lock.lock();
        queued_bytes_ -= next.bytes;
        status_.queued_ticks -= ticks;
        if (!file_) status_.lost_ticks += ticks;
        if (std::holds_alternative<BeginFile>(next.job)) --files_queued_;
        changed_.notify_all();
    }
}

void LogSpooler::perform(Job& job) {
    if (auto* signal = std::get_if<Signal>(&job)) return signal->reached.set_value();
    if (auto* begin = std::get_if<BeginFile>(&job)) return begin_file(std::move(begin->world));
    if (!file_) return;
    if (auto* steps = std::get_if<Steps>(&job)) return write(writer_.add_steps(std::move(steps->steps)));
    if (auto* checkpoint = std::get_if<Checkpoint>(&job)) {
        write(writer_.add_checkpoint(std::move(checkpoint->world)));
        // A killed process loses nothing that it has written, but a machine that loses power does.
        if (!options_.wait_for_disk) file_->sync();
        return;
    }
    write(writer_.end());
    file_->sync();
    file_.reset();
}

void LogSpooler::begin_file(protocol::CapturedWorld world) {
    writer_ = {};
    file_bytes_ = 0;
    opening_bytes_ = 0;
    if (!file_) {
        file_.emplace(OutputFile::create_numbered(options_.file, next_number_));
        const std::lock_guard lock(mutex_);
        status_.files.push_back(file_->path());
    }
    file_->mark_in_use();
    write(writer_.begin(std::move(world)));
    next_number_ = file_->number() + 1;
    opening_bytes_ = file_bytes_;
    const std::lock_guard lock(mutex_);
    file_state_ = FileState::kOpen;
    status_.error.clear();
}

void LogSpooler::write(const protocol::Bytes& bytes) {
    file_->write(bytes);
    file_bytes_ += bytes.size();
    const std::lock_guard lock(mutex_);
    status_.bytes_written += bytes.size();
    // With a limit near the size of the assets, files would otherwise hold little else.
    if (file_bytes_ >= std::max(options_.roll_bytes, 2 * opening_bytes_)) file_state_ = FileState::kFull;
}

void LogSpooler::abandon_file(const std::string& cause) {
    // A file without its first checkpoint is of no use, and each try on a full disk would leave one.
    std::error_code ignored;
    const bool removed = file_ && opening_bytes_ == 0 &&
                         is_regular_file(std::filesystem::symlink_status(file_->path(), ignored)) &&
                         std::filesystem::remove(file_->path(), ignored);
    file_.reset();
    const std::lock_guard lock(mutex_);
    if (removed) status_.files.pop_back();
    file_state_ = FileState::kFailed;
    status_.error = cause;
}

}  // namespace crumple::server
