#pragma once

#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "client/viewer/render/draw_list.h"
#include "client/viewer/render/lens.h"
#include "client/viewer/render/mesh_pool.h"
#include "crumple/effects.h"
#include "crumple/view.h"

namespace crumple::viewer {

/// Keeps one View's meshes and images on the graphics card, and lists what it shows. Ids mean nothing in another View.
class GpuScene {
public:
    /// What it adds is good until the next call.
    void list_surfaces(const View& view, const EffectsFrame& effects, const Lens& lens, DrawList& list);
    /// After list_surfaces(). It takes the level of detail that suits its distance.
    void add_surface(const Drawable& drawable, const RenderMesh& mesh, const Shading& shading, const Lens& lens,
                     DrawList& list);

private:
    void list_effects(const EffectsFrame& effects, const Lens& lens, DrawList& list);
    /// Null if the view has no such material.
    const Shading* shading(const View& view, std::uint32_t material);
    const Texture* texture(const View& view, std::uint32_t image);

    MeshPool meshes_;
    /// For this frame: by material, and of each cracked pane its body and group.
    std::unordered_map<std::uint32_t, Shading> shadings_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> cracked_;
    float pixels_per_radian_ = 1;
    /// Empty for one that cannot be read.
    struct UploadedImage {
        std::optional<Texture> texture;
        std::size_t bytes = 0;
    };
    std::unordered_map<std::uint32_t, UploadedImage> textures_;
    GpuMesh effects_;
    /// One for each of the effects' meshes.
    std::vector<std::uint32_t> effect_slots_;
    std::vector<VertexExtra> effect_extras_;
};

}  // namespace crumple::viewer
