#include "content/models/model.h"

#include <utility>

namespace crumple::content {

Bounds3d ModelMesh::bounds() const {
    Bounds3d box;
    for (const ModelVertex& vertex : vertices) box.add(vertex.position);
    return box;
}

void ModelMesh::append(const ModelMesh& other, const Affine3d& transform) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    for (ModelVertex vertex : other.vertices) {
        vertex.position = transform.point(vertex.position);
        vertex.normal = transform.normal(vertex.normal);
        vertices.push_back(vertex);
    }
    const bool mirrors = transform.mirrors();
    for (ModelTriangle triangle : other.triangles) {
        for (std::uint32_t& index : triangle.vertices) index += first;
        if (mirrors) std::swap(triangle.vertices[1], triangle.vertices[2]);
        triangles.push_back(triangle);
    }
}

std::size_t Model::triangle_count() const {
    std::size_t count = 0;
    for (const ModelNode& node : nodes) count += node.mesh.triangles.size();
    return count;
}

Bounds3d Model::bounds() const {
    Bounds3d box;
    for (const ModelNode& node : nodes) {
        for (const ModelVertex& vertex : node.mesh.vertices) box.add(vertex.position);
    }
    return box;
}

ModelMesh Model::merged() const {
    ModelMesh all;
    for (const ModelNode& node : nodes) all.append(node.mesh);
    return all;
}

void Model::transform(const Affine3d& by) {
    for (ModelNode& node : nodes) {
        ModelMesh moved;
        moved.append(node.mesh, by);
        node.mesh = std::move(moved);
        node.frame = by * node.frame;
    }
    for (ModelClip& clip : clips) {
        for (ModelTrack& track : clip.tracks) {
            for (Affine3d& frame : track.frames) frame = by * frame * inverted(by);
        }
    }
}

}  // namespace crumple::content
