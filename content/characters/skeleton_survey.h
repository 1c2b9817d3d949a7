#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "content/models/model.h"

namespace crumple::content {

/// From a limb's name to the model's node that it starts at.
using BoneMap = std::map<std::string, std::uint32_t, std::less<>>;

/// Whether `node` is `ancestor` or is under it.
bool is_under(const Model& model, std::uint32_t node, std::uint32_t ancestor);

/// Which of a model's nodes make up its body. Those that move nothing, such as an animator's controls, do not.
class SkeletonSurvey {
public:
    explicit SkeletonSurvey(const Model& surveyed);

    Vec3d place(std::uint32_t bone) const { return model.nodes[bone].frame.origin; }
    /// It pulls on a vertex.
    bool deforms(std::uint32_t node) const { return deforms_[node]; }
    /// It deforms, or carries a node that does.
    bool is_bone(std::uint32_t node) const { return is_bone_[node]; }
    /// The last node that both are under.
    std::optional<std::uint32_t> fork(std::optional<std::uint32_t> first, std::optional<std::uint32_t> second) const;

    const Model& model;
    /// Around the vertices that bones pull on.
    Bounds3d flesh;
    /// Parents come first.
    std::vector<std::uint32_t> bones;

private:
    std::vector<bool> deforms_;
    std::vector<bool> is_bone_;
};

}  // namespace crumple::content
