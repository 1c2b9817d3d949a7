#include "content/text/source_files.h"

#include <utility>

#include "protocol/assets/blob.h"

namespace crumple::content {
namespace {

thread_local SourceRecorder* active_source_recorder = nullptr;

}  // namespace

SourceRecorder::SourceRecorder() : outer_(std::exchange(active_source_recorder, this)) {}

SourceRecorder::~SourceRecorder() { active_source_recorder = outer_; }

void SourceRecorder::note(const std::filesystem::path& file, std::optional<std::string_view> bytes) {
    if (active_source_recorder == nullptr) return;
    std::string& digest = active_source_recorder->digests_[file];
    if (bytes) {
        digest = to_hex(protocol::digest_of({reinterpret_cast<const std::uint8_t*>(bytes->data()), bytes->size()}));
    }
}

void SourceRecorder::note_refusal() {
    if (active_source_recorder != nullptr) active_source_recorder->has_refusals_ = true;
}

std::vector<SourceFile> SourceRecorder::sources(const std::filesystem::path& scene_folder) const {
    std::error_code ignored;
    // Links are left alone, since one that is pointed at another file is an edit.
    const auto normal = [&](const std::filesystem::path& path) { return absolute(path, ignored).lexically_normal(); };
    const std::filesystem::path base = normal(scene_folder / ".");
    std::vector<SourceFile> files;
    files.reserve(digests_.size());
    for (const auto& [file, digest] : digests_) {
        files.push_back({normal(file).lexically_proximate(base).generic_string(), digest});
    }
    return files;
}

std::optional<std::string> find_edited(const std::vector<SourceFile>& before, const std::vector<SourceFile>& after) {
    std::map<std::string_view, std::string_view> digests;
    for (const SourceFile& file : before) digests[file.path] = file.digest;
    for (const SourceFile& file : after) {
        const auto old = digests.find(file.path);
        if (old != digests.end() && old->second != file.digest) return file.path;
    }
    return std::nullopt;
}

}  // namespace crumple::content
