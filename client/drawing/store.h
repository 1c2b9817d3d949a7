#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "client/drawing/polygons.h"

namespace crumple::client::drawing {

struct StoredMesh {
    RenderMesh shown;
    std::string node;
    Geometry geometry;

    /// After a change to the vertices.
    void revise();
};
using SharedMesh = std::shared_ptr<StoredMesh>;

/// Which version of a named material.
struct Finish {
    bool interior = false;
    /// White, to take its entity's colour.
    bool painted = false;
    bool double_sided = false;

    auto operator<=>(const Finish&) const = default;
};

/// Gives ids to meshes, materials and images. A mesh lasts while anything holds it, and the rest for good.
class Store {
public:
    SharedMesh add_mesh(Geometry geometry, std::uint32_t material, const std::string& node = {});
    /// One that takes colour is tinted by its entity's.
    std::uint32_t add_material(const RenderMaterial& material, bool takes_colour);
    std::uint32_t add_image(const protocol::Digest& digest, const std::string& media_type, protocol::Bytes bytes);
    /// 0 if it has not been added.
    std::uint32_t image_named(const protocol::Digest& digest) const;
    /// For a surface's name, or a part of a car. A name that it does not know is grey.
    std::uint32_t stock_material(const std::string& name, const Finish& finish = {});

    const RenderMesh* find_mesh(std::uint32_t id) const;
    const RenderMaterial* find_material(std::uint32_t id) const;
    const RenderImage* find_image(std::uint32_t id) const;
    bool takes_colour(std::uint32_t material) const { return materials_[material - 1].takes_colour; }

    void forget_dropped_meshes();

private:
    struct StoredMaterial {
        RenderMaterial shown;
        std::string name;
        bool takes_colour = false;
    };
    struct StoredImage {
        RenderImage shown;
        std::string media_type;
        protocol::Bytes bytes;
    };

    std::uint32_t last_mesh_ = 0;
    std::unordered_map<std::uint32_t, std::weak_ptr<StoredMesh>> meshes_;
    /// Deques, because `shown` points into each item.
    std::deque<StoredMaterial> materials_;
    std::deque<StoredImage> images_;
    std::map<protocol::Digest, std::uint32_t> images_by_digest_;
    std::map<std::pair<std::string, Finish>, std::uint32_t> stock_;
};

Float3 linear_from_srgb(const std::array<std::uint8_t, 3>& colour);

}  // namespace crumple::client::drawing
