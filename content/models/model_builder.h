#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "content/models/model.h"

namespace crumple::content {

/// What the readers of all formats share while they fill a model: warnings, limits and textures.
/// A reader's InputError gives the place and the cause; load_model adds the file.
class ModelBuilder {
public:
    ModelBuilder(std::filesystem::path file, std::vector<std::filesystem::path> scene_folders);

    Model& model() { return model_; }
    std::filesystem::path folder() const { return file_.parent_path(); }

    /// Whether the model may name this file, and it is there.
    bool can_read(const std::filesystem::path& file) const;
    /// The bytes of a file that the model names. They can end up with every client, so it throws InputError for one
    /// outside the model's folder and its scene's.
    std::string read_named(const std::filesystem::path& file) const;

    void warn(std::string_view cause);
    /// False once further warnings would be dropped.
    bool can_warn() const;
    /// Notes a kind of thing that the file has and Crumple does not draw, such as "normal maps".
    void leave_out(std::string what) { left_out_.insert(std::move(what)); }
    /// The model, with one warning for all that was left out.
    Model finish() &&;

    /// Refuses the file if `more` triangles would take it past the limit. Call it before allocating them.
    void check_room_for(std::size_t more) const;
    void count_triangles(std::size_t more);
    /// Returns the node's index.
    std::uint32_t add_node(ModelNode node);

    /// The material of triangles that name none.
    std::uint32_t default_material();
    /// Both return the image's index, or nothing and a warning if it cannot be used.
    std::optional<std::uint32_t> add_image(std::string bytes, std::string_view name);
    std::optional<std::uint32_t> add_image_file(const std::filesystem::path& file);

private:
    std::filesystem::path file_;
    std::vector<std::filesystem::path> readable_folders_;
    Model model_;
    std::set<std::string> left_out_;
    std::size_t triangles_ = 0;
    std::size_t image_bytes_ = 0;
    std::optional<std::uint32_t> default_material_;
    std::map<std::filesystem::path, std::optional<std::uint32_t>> image_files_;
};

}  // namespace crumple::content
