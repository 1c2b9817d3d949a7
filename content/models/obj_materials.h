#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "content/models/model_builder.h"
#include "content/models/obj_lines.h"

namespace crumple::content {

/// The materials of an OBJ file. A missing or faulty MTL file costs a warning, and the materials keep their names.
class ObjMaterials {
public:
    explicit ObjMaterials(ModelBuilder& builder) : builder_(builder) {}

    /// Reads the files of an `mtllib` statement.
    void read_libraries(const ObjLines& statement);
    /// The index in the model of the material that a `usemtl` statement names, which is added if it is new.
    std::uint32_t use(const ObjLines& statement);
    /// After the last statement. It warns of materials that no library has.
    void finish();

    /// From the options of a material's texture. It is for (u, v, 0), as the OBJ file has them.
    Affine3d uv_transform(std::uint32_t material) const;

private:
    struct Entry {
        std::uint32_t index = 0;
        bool is_defined = false;
        /// Of its first `usemtl`.
        std::size_t line = 0;
    };
    /// What a material's statements say that counts only once all are read, since they come in any order.
    struct Draft {
        std::optional<float> dissolve;
        std::optional<float> transparency;
        std::filesystem::path colour_map;
        std::filesystem::path alpha_map;
        Affine3d uv_transform;
    };

    Entry& entry_of(std::string_view name);
    void read_library(const std::filesystem::path& file);
    void read_property(const ObjLines& lines, const std::filesystem::path& file, std::uint32_t index);
    void settle(const Draft& draft, ModelMaterial& material);

    ModelBuilder& builder_;
    /// By the bytes of the name, so that two which differ only in a stray byte stay apart.
    std::map<std::string, Entry, std::less<>> entries_;
    /// Of names that hold a word with #, by what comes before it, since that word may have been meant as a comment.
    std::map<std::string, std::uint32_t, std::less<>> by_stem_;
    std::map<std::uint32_t, Draft> drafts_;
    std::set<std::filesystem::path> libraries_;
    bool lacks_library_ = false;
};

}  // namespace crumple::content
