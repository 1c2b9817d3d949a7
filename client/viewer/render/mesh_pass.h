#pragma once

#include "client/viewer/render/culling.h"
#include "client/viewer/render/draw_list.h"
#include "client/viewer/render/draw_statistics.h"

namespace crumple::viewer {

/// Draws surfaces in few calls, although each piece of a building is a mesh of its own with a place of its own.
///
/// OpenGL 3.3 does not tell a shader which part of a multi-draw it is in. So each vertex names its mesh, and a table
/// says where that mesh's instances begin. A call draws either many instances of one mesh, or a round: the nth instance
/// of each of many meshes.
class MeshPass {
public:
    /// A surface casts a shadow even with its back to the sun.
    enum class Sides : std::uint8_t { kAsShaded, kBoth };

    MeshPass();

    /// The program must be in use. Both add what they draw to `counts`.
    void draw_opaque(const Program& program, std::span<const Surface> surfaces, const Culling& culling, Sides sides,
                     DrawCounts& counts);
    /// Furthest first, but for far ones at about the same distance.
    void draw_blended(const Program& program, std::span<const Surface> surfaces, const Culling& culling,
                      DrawCounts& counts);

private:
    /// As instance.glsl reads it.
    struct Instance {
        std::array<glm::vec4, 3> rows;
        glm::vec4 colour;
        glm::vec4 shading;
    };
    struct Chosen {
        const Surface* surface = nullptr;
        /// Which of its mesh's instances it is.
        std::uint32_t round = 0;
        std::array<std::uint64_t, 3> order{};
    };

    void choose(std::span<const Surface> surfaces, const Culling& culling, bool blended);
    /// Gives each its round, as they are ordered now, and counts each mesh's instances.
    void number_rounds();
    /// A mesh with more instances than this gets a call of its own.
    std::uint32_t best_round_count() const;
    /// Within the first part of their `order`.
    void sort_for_few_calls();
    void upload_instances();
    void draw_chosen(const Program& program, Sides sides, DrawCounts& counts);
    /// These draw from the first on, and return how many that came to. The first draws nothing if it would be one.
    static std::size_t draw_instances(std::span<const Chosen> rest);
    std::size_t draw_round(std::span<const Chosen> rest);

    Texture white_;
    BufferTexture instance_table_;
    BufferTexture first_instance_table_;
    std::vector<Chosen> chosen_;
    std::vector<Instance> instances_;
    /// By slot.
    std::vector<std::uint32_t> instance_counts_;
    std::vector<std::uint32_t> first_instances_;
    /// The arguments of a multi-draw.
    std::vector<GLsizei> run_counts_;
    std::vector<const void*> run_offsets_;
    std::vector<GLint> run_vertices_;
};

}  // namespace crumple::viewer
