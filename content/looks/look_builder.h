#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string>

#include "content/models/model.h"
#include "protocol/assets/look.h"

namespace crumple::content {

/// Bakes meshes of one model into a look, which takes only the materials and images that they use.
class LookBuilder {
public:
    /// The model must outlive this. Only its materials and images are read.
    explicit LookBuilder(const Model& source) : source_(source) {}

    /// A material that the model lacks, such as that of cut faces. Returns the index that a triangle gives for it.
    /// Its `image` is an index into the model's.
    std::uint32_t add_material(const ModelMaterial& material, bool interior = false);

    /// Adds a LookMesh for each material that the triangles use. Equal vertices are joined and unused ones dropped.
    void add(const protocol::LookPart& part, const std::string& node, const ModelMesh& mesh);
    /// The same for a body, keeping the vertices' bones. The result lasts until the next mesh is added.
    std::span<protocol::LookMesh> add_skinned(const std::string& node, const ModelMesh& mesh);

    protocol::Look take() { return std::move(look_); }

private:
    std::uint32_t material_for(std::uint32_t source_index);
    std::uint32_t store(const ModelMaterial& material, bool interior);

    const Model& source_;
    std::uint32_t added_materials_ = 0;
    /// From the source's indices to the look's.
    std::map<std::uint32_t, std::uint32_t> materials_;
    std::map<std::uint32_t, std::uint32_t> images_;
    protocol::Look look_;
};

/// Each node of the model as a mesh of the body.
protocol::Look look_of(const Model& model);

/// The nearest that the integer can hold to value * scale.
template <class Integer>
Integer quantised(double value, double scale) {
    using Limits = std::numeric_limits<Integer>;
    return static_cast<Integer>(std::round(std::clamp<double>(value * scale, Limits::min(), Limits::max())));
}

}  // namespace crumple::content
