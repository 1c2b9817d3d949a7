#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/math/fields.h"

namespace crumple::content {

/// A file that a scene was made from, or that was looked for.
struct SourceFile {
    /// From the scene's folder.
    std::string path;
    /// Of its bytes. Empty if there was no such file.
    std::string digest;

    CRUMPLE_FIELDS(SourceFile, path, digest)
};

/// While it lives, it learns of every file that its thread reads or finds missing through files.h. So no reader of a
/// format can forget to report one.
class SourceRecorder {
public:
    SourceRecorder();
    SourceRecorder(const SourceRecorder&) = delete;
    SourceRecorder& operator=(const SourceRecorder&) = delete;
    ~SourceRecorder();

    /// For files.cpp. A missing file has no bytes.
    static void note(const std::filesystem::path& file, std::optional<std::string_view> bytes);
    /// For files.cpp: something was there, but could not be read, or lay outside the folders allowed.
    static void note_refusal();

    /// By the paths that they were asked for by.
    const std::map<std::filesystem::path, std::string>& digests() const { return digests_; }
    /// If so, what was made depends on more than the digests.
    bool has_refusals() const { return has_refusals_; }
    std::vector<SourceFile> sources(const std::filesystem::path& scene_folder) const;

private:
    SourceRecorder* outer_;
    std::map<std::filesystem::path, std::string> digests_;
    bool has_refusals_ = false;
};

/// The path of a file that is in both lists, and differs. One that is in a single list says nothing: another build may
/// read more or fewer, and an edit that makes a scene read another file is an edit to one that both have.
std::optional<std::string> find_edited(const std::vector<SourceFile>& before, const std::vector<SourceFile>& after);

}  // namespace crumple::content
