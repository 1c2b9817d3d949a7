#pragma once

#include <optional>
#include <unordered_map>

#include "client/viewer/render/draw_list.h"
#include "client/viewer/render/lens.h"
#include "crumple/effects.h"
#include "crumple/view.h"

namespace crumple::viewer {

/// Keeps one View's meshes and images on the graphics card, and lists what it shows. Ids mean nothing in another View.
class GpuScene {
public:
    /// What it adds is good until the next call.
    void list_surfaces(const View& view, const EffectsFrame& effects, const Lens& lens, DrawList& list);
    Surface surface_of(const Drawable& drawable, const RenderMesh& mesh, const Shading& shading, const Lens& lens);

private:
    struct Uploaded {
        GpuMesh mesh;
        std::uint32_t revision = 0;
    };

    void list_effects(const EffectsFrame& effects, const Lens& lens, DrawList& list);
    const GpuMesh& uploaded(const RenderMesh& mesh);
    const Texture* texture(const View& view, std::uint32_t image);

    std::unordered_map<std::uint32_t, Uploaded> meshes_;
    /// Empty for one that cannot be read.
    struct UploadedImage {
        std::optional<Texture> texture;
        std::size_t bytes = 0;
    };
    std::unordered_map<std::uint32_t, UploadedImage> textures_;
    GpuMesh effects_;
};

}  // namespace crumple::viewer
