#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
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
    /// The index in the model of the material so named, which is added if it is new.
    std::uint32_t index_of(std::string_view name);

private:
    void read_library(const std::filesystem::path& file);
    void read_property(const ObjLines& lines, const std::filesystem::path& folder, ModelMaterial& material);

    ModelBuilder& builder_;
    /// By the bytes of the name, so that two which differ only in a stray byte stay apart.
    std::map<std::string, std::uint32_t, std::less<>> indices_;
    std::set<std::filesystem::path> libraries_;
};

}  // namespace crumple::content
