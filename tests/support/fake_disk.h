// A file system in memory that fails by a seed. It has no threads: its queues run when they are told to.
#pragma once

#include <algorithm>
#include <cerrno>
#include <deque>
#include <map>
#include <sstream>
#include <utility>

#include "server/platform/disk.h"
#include "sim/math/random.h"

namespace crumple::testing {

class FakeDisk final : public server::Disk {
public:
    using Path = std::filesystem::path;
    static constexpr std::uint64_t kBytes = 8 << 20;
    static constexpr std::uint64_t kInodes = 400;

    struct Faults {
        /// What others take of the disk.
        std::uint64_t foreign_bytes = 0;
        std::uint64_t foreign_inodes = 0;
        /// The chance that any one call fails with EIO.
        std::uint32_t error_percent = 0;
        /// Its queues stand still.
        bool is_stalled = false;
    };

    /// It has one folder to begin with.
    FakeDisk(Path root, std::uint64_t seed) : root_(std::move(root)), random_{seed} {}

    Faults faults;

    void fill_bytes() { faults.foreign_bytes += free_bytes(); }
    void fill_inodes() { faults.foreign_inodes += free_inodes(); }

    void run_queues() {
        std::erase_if(queues_, [](const std::weak_ptr<Queue>& queue) { return queue.expired(); });
        for (std::size_t i = 0; i < queues_.size() && !faults.is_stalled; ++i) queues_[i].lock()->wait();
    }

    /// After so many more calls, none has any effect, as if the process had been killed there.
    void kill_after(std::uint32_t calls) { calls_left_ = calls; }
    bool is_dead() const { return calls_left_ == 0U; }
    void revive() { calls_left_.reset(); }

    /// Keeps what was synced, and by chance more: all the names of a folder, and the start of what was added to a file,
    /// perhaps with zeros for the rest.
    void cut_power(bool keeps_more) {
        std::map<Path, bool> keeps_names;
        for (const auto* names : {&names_, &synced_names_}) {
            for (const auto& [path, node] : *names) keeps_names.emplace(path.parent_path(), keeps_more && chance(50));
        }
        for (const auto& [folder, keeps] : keeps_names) {
            if (keeps) sync_names(folder);
        }
        names_.clear();
        for (const auto& [path, node] : synced_names_) {
            if (is_folder(path.parent_path())) names_[path] = node;
        }
        synced_names_ = names_;
        for (const auto& [path, node] : names_) node->synced = node->bytes = keeps_more ? torn(*node) : node->synced;
    }

    /// These see and change files from outside, without faults.
    std::map<Path, std::string> files() const {
        std::map<Path, std::string> all;
        for (const auto& [path, node] : names_) {
            if (!node->is_folder) all[path] = node->bytes;
        }
        return all;
    }
    void put(const Path& file, const std::string& bytes) {
        names_[file] = synced_names_[file] = std::make_shared<Node>(Node{bytes, bytes});
    }
    void erase(const Path& file) { names_.erase(file); }

    std::unique_ptr<server::DiskFile> open(const Path& file, Opening opening) override {
        attempt(file);
        if (!names_.contains(file)) create(file, false);
        const std::shared_ptr<Node>& node = names_.at(file);
        if (opening != Opening::kAppend) node->bytes.clear();
        return std::make_unique<File>(*this, file, node);
    }

    std::unique_ptr<std::istream> read(const Path& file) override {
        attempt(file);
        if (!names_.contains(file)) return nullptr;
        const std::string& bytes = names_.at(file)->bytes;
        if (!chance(faults.error_percent)) return std::make_unique<std::istringstream>(bytes);
        return std::make_unique<FailingStream>(bytes.substr(0, below(bytes.size() + 1)));
    }

    bool exists(const Path& path) override {
        attempt(path);
        return names_.contains(path);
    }

    std::vector<Path> list(const Path& folder) override {
        attempt(folder);
        std::vector<Path> found;
        for (const auto& [path, node] : names_) {
            if (path.parent_path() == folder) found.push_back(path);
        }
        return found;
    }

    void make_folder(const Path& folder) override {
        attempt(folder);
        if (!is_folder(folder)) create(folder, true);
    }

    void rename(const Path& from, const Path& to) override {
        attempt(to);
        if (!names_.contains(from) || !is_folder(to.parent_path())) throw server::DiskError(to, "written", ENOENT);
        const std::shared_ptr<Node> node = names_.extract(from).mapped();
        names_[to] = node;
    }

    void remove(const Path& file) override {
        attempt(file);
        names_.erase(file);
    }

    void sync_folder(const Path& folder) override {
        attempt(folder);
        if (!is_folder(folder)) throw server::DiskError(folder, "written", ENOENT);
        sync_names(folder);
    }

    server::DiskSpace space(const Path& folder) override {
        attempt(folder);
        return {kBytes, free_bytes(), kInodes, free_inodes()};
    }

    std::shared_ptr<server::DiskQueue> make_queue() override {
        auto queue = std::make_shared<Queue>();
        queues_.push_back(queue);
        return queue;
    }

private:
    struct Node {
        std::string bytes;
        std::string synced;
        std::uint64_t allocated = 0;
        bool is_folder = false;
    };

    class Queue final : public server::DiskQueue {
    public:
        ~Queue() override { wait(); }
        void post(std::function<void()> job) override { jobs_.push_back(std::move(job)); }
        void wait() final {
            for (; !jobs_.empty(); jobs_.pop_front()) jobs_.front()();
        }

    private:
        std::deque<std::function<void()>> jobs_;
    };

    /// It gives these bytes, and then fails as a file's stream does.
    class FailingStream final : private std::stringbuf, public std::istream {
    public:
        explicit FailingStream(const std::string& bytes) : std::stringbuf(bytes), std::istream(this) {}

    private:
        std::stringbuf::int_type underflow() override { throw std::runtime_error("EIO"); }
    };

    class File final : public server::DiskFile {
    public:
        File(FakeDisk& disk, Path path, std::shared_ptr<Node> node)
            : disk_(disk), path_(std::move(path)), node_(std::move(node)), offset_(node_->bytes.size()) {}

        /// One that fails may have written a part.
        void write(std::string_view text) override {
            disk_.attempt(path_);
            const std::size_t room = node_->bytes.size() - offset_ + disk_.free_bytes();
            const bool fails = disk_.is_dead() || disk_.chance(disk_.faults.error_percent);
            const std::size_t count = std::min(room, fails ? disk_.below(text.size()) : text.size());
            node_->bytes.replace(offset_, count, text.substr(0, count));
            offset_ += count;
            if (count < text.size()) throw server::DiskError(path_, "written", fails ? EIO : ENOSPC);
        }
        void rewind() override { offset_ = 0; }
        void allocate(std::uint64_t bytes) override {
            disk_.attempt(path_);
            if (bytes > node_->allocated + disk_.free_bytes()) throw server::DiskError(path_, "written", ENOSPC);
            node_->allocated = bytes;
        }
        void sync() override {
            disk_.attempt(path_);
            node_->synced = node_->bytes;
        }
        bool is_at(const Path& path) const override {
            disk_.attempt(path);
            return disk_.names_.contains(path) && disk_.names_.at(path) == node_;
        }

    private:
        FakeDisk& disk_;
        Path path_;
        std::shared_ptr<Node> node_;
        std::size_t offset_;
    };

    bool chance(std::uint32_t percent) { return percent > 0 && random_.below(100) < percent; }
    std::size_t below(std::size_t count) { return random_.below(static_cast<std::uint32_t>(count)); }
    bool is_folder(const Path& path) const {
        return path == root_ || (names_.contains(path) && names_.at(path)->is_folder);
    }

    void attempt(const Path& path) {
        if (is_dead() || chance(faults.error_percent)) throw server::DiskError(path, "reached", EIO);
        if (calls_left_) --*calls_left_;
    }

    void create(const Path& path, bool as_folder) {
        if (!is_folder(path.parent_path())) throw server::DiskError(path, "created", ENOENT);
        if (free_inodes() == 0) throw server::DiskError(path, "created", ENOSPC);
        names_[path] = std::make_shared<Node>(Node{.is_folder = as_folder});
    }

    void sync_names(const Path& folder) {
        std::erase_if(synced_names_, [&](const auto& entry) { return entry.first.parent_path() == folder; });
        for (const auto& [path, node] : names_) {
            if (path.parent_path() == folder) synced_names_[path] = node;
        }
    }

    std::string torn(const Node& node) {
        constexpr std::size_t kSector = 512;
        if (!node.bytes.starts_with(node.synced)) return chance(50) ? node.bytes : node.synced;
        const std::size_t kept = std::max(node.synced.size(), below(node.bytes.size() / kSector + 2) * kSector);
        std::string bytes = node.bytes.substr(0, kept);
        if (chance(50)) bytes.resize(node.bytes.size());
        return bytes;
    }

    std::uint64_t free_bytes() const {
        std::uint64_t used = faults.foreign_bytes;
        for (const auto& [path, node] : names_) used += std::max<std::uint64_t>(node->bytes.size(), node->allocated);
        return kBytes - std::min(used, kBytes);
    }
    std::uint64_t free_inodes() const { return kInodes - std::min(names_.size() + faults.foreign_inodes, kInodes); }

    Path root_;
    sim::Random random_;
    std::map<Path, std::shared_ptr<Node>> names_;
    std::map<Path, std::shared_ptr<Node>> synced_names_;
    std::vector<std::weak_ptr<Queue>> queues_;
    std::optional<std::uint32_t> calls_left_;
};

}  // namespace crumple::testing
