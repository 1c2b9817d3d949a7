#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "content/text/value.h"

namespace crumple::content {

inline constexpr std::size_t kMaxDocumentBytes = std::size_t{128} << 20;

struct IncludedFile {
    /// As a Document's.
    std::string source;
    std::filesystem::path folder;
};

/// A parsed scene, type or command, with where it came from.
struct Document {
    /// For messages.
    std::string source;
    /// What its paths are relative to.
    std::filesystem::path folder;
    Value root;
    /// The key of its root, if it was copied out of another document.
    std::string root_key;
    /// Where its models may name files, besides in their own folders.
    std::vector<std::filesystem::path> scene_folders;
    /// It came over the network, and may itself name only types, models and images in `scene_folders`.
    bool is_confined = false;
    /// It came from an editor that stores true and false as 1 and 0.
    bool has_numbers_for_truth = false;
    /// Those that Value::file counts. Shared, since a document is copied for each entity of a level.
    std::shared_ptr<const std::vector<IncludedFile>> included;

    const std::string& source_of(std::uint32_t file) const {
        return file == 0 ? source : included->at(file - 1).source;
    }
    const std::filesystem::path& folder_of(std::uint32_t file) const {
        return file == 0 ? folder : included->at(file - 1).folder;
    }
};

/// Reads the built-in TOML file that `name_or_path` names in `built_in_folder` (such as "scenes"), or else the file at
/// that path from `folder`. Throws InputError.
Document open_document(std::string_view name_or_path, std::string_view built_in_folder,
                       const std::filesystem::path& folder = {});

}  // namespace crumple::content
