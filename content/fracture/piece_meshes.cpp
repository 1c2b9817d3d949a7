#include "content/fracture/piece_meshes.h"

namespace crumple::content {
namespace {

template <class VertexAt>
void add_polygon(ModelMesh& mesh, std::span<const Vec3d> corners, std::uint32_t material, const VertexAt& vertex_at) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (const Vec3d corner : corners) mesh.vertices.push_back(vertex_at(corner));
    for (std::uint32_t i = 2; i < corners.size(); ++i) {
        mesh.triangles.push_back({{first, first + i - 1, first + i}, material});
    }
}

void add_flat(ModelMesh& mesh, std::span<const Vec3d> corners, Vec3d normal) {
    if (normal == Vec3d{}) return;
    const Affine3d frame = frame_of({normal});
    add_polygon(mesh, corners, 0, [&](Vec3d at) {
        return ModelVertex{at, normal, {static_cast<float>(dot(at, frame.x)), static_cast<float>(-dot(at, frame.y))}};
    });
}

void add_skin(ModelMesh& mesh, const ModelMesh& skin, const Facet& facet) {
    const ModelTriangle& triangle = skin.triangles[facet.triangle];
    const ModelVertex& a = skin.vertices[triangle.vertices[0]];
    const ModelVertex& b = skin.vertices[triangle.vertices[1]];
    const ModelVertex& c = skin.vertices[triangle.vertices[2]];
    const Vec3d whole = area_vector({a.position, b.position, c.position});
    add_polygon(mesh, facet.corners, triangle.material, [&](Vec3d at) {
        const auto share = [&](const Triangle3d& opposite) {
            return std::clamp(dot(area_vector(opposite), whole) / dot(whole, whole), 0.0, 1.0);
        };
        const Vec3d shares{share({at, b.position, c.position}), share({a.position, at, c.position}),
                           share({a.position, b.position, at})};
        const auto mix = [&](float x, float y, float z) { return static_cast<float>(dot(shares, {x, y, z})); };
        ModelVertex vertex{at, normalised(a.normal * shares.x + b.normal * shares.y + c.normal * shares.z)};
        if (vertex.normal == Vec3d{}) vertex.normal = normalised(whole);
        for (std::size_t i = 0; i < vertex.uv.size(); ++i) vertex.uv[i] = mix(a.uv[i], b.uv[i], c.uv[i]);
        for (std::size_t i = 0; i < vertex.colour.size(); ++i)
            vertex.colour[i] = mix(a.colour[i], b.colour[i], c.colour[i]);
        return vertex;
    });
}

}  // namespace

std::vector<PieceMesh> meshes_of(const ModelMesh& skin, const Cutting& cutting, std::span<const Piece> pieces) {
    std::vector<PieceMesh> meshes(pieces.size());
    std::vector<PieceMesh*> mesh_of_part(cutting.parts.size());
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        for (const std::size_t part : pieces[piece].parts) {
            mesh_of_part[part] = &meshes[piece];
            for (const Facet& facet : cutting.parts[part].facets) {
                const Polygon& ring = facet.corners;
                if (facet.triangle < skin.triangles.size()) {
                    add_skin(meshes[piece].skin, skin, facet);
                } else {
                    add_flat(meshes[piece].patches, ring, normalised(area_vector({ring[0], ring[1], ring[2]})));
                }
            }
        }
    }
    for (const Seam& seam : cutting.seams) {
        if (mesh_of_part[seam.first] == mesh_of_part[seam.second]) continue;
        for (const auto& [a, b, c] : seam.triangles) {
            add_flat(mesh_of_part[seam.first]->interior, std::array{a, b, c}, seam.normal);
            add_flat(mesh_of_part[seam.second]->interior, std::array{a, c, b}, -seam.normal);
        }
    }
    return meshes;
}

}  // namespace crumple::content
