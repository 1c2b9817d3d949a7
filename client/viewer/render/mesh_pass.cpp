#include "client/viewer/render/mesh_pass.h"

#include <algorithm>

#include "client/viewer/render/images.h"

namespace crumple::viewer {
namespace {

constexpr std::array<std::uint8_t, 4> kWhitePixel = {255, 255, 255, 255};

/// Surfaces with equal keys can share a call.
std::array<std::uintptr_t, 5> batch_key(const Surface* surface) {
    const Triangles& triangles = surface->triangles;
    return {reinterpret_cast<std::uintptr_t>(triangles.mesh), triangles.first_index, triangles.index_count,
            reinterpret_cast<std::uintptr_t>(surface->shading.texture), surface->shading.double_sided};
}

}  // namespace

MeshPass::MeshPass() : white_(make_texture(1, 1, kWhitePixel.data())) {}

void MeshPass::draw_opaque(std::span<const Surface> surfaces, const glm::mat4& view, Sides sides) {
    choose(surfaces, view, false);
    // Not by address: which of two faces in one plane shows must not change from run to run.
    std::ranges::stable_sort(chosen_, {}, [](const Surface* surface) {
        return std::uint64_t{surface->triangles.mesh->serial()} << 32 | surface->triangles.first_index;
    });
    draw_chosen(sides);
}

void MeshPass::draw_blended(std::span<const Surface> surfaces, const glm::mat4& view) {
    choose(surfaces, view, true);
    std::ranges::stable_sort(chosen_, std::greater{}, [](const Surface* surface) {
        // A lake lies behind whatever else is blended, wherever its middle is.
        return length(glm::vec3(surface->bounds)) + surface->bounds.w;
    });
    draw_chosen(Sides::kAsShaded);
}

void MeshPass::choose(std::span<const Surface> surfaces, const glm::mat4& view, bool blended) {
    const glm::mat4 rows = transpose(view);
    std::array sides = {rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]};
    for (glm::vec4& side : sides) side /= length(glm::vec3(side));
    chosen_.clear();
    for (const Surface& surface : surfaces) {
        const glm::vec4& ball = surface.bounds;
        const auto is_beyond = [&ball](const glm::vec4& side) {
            return side.x * ball.x + side.y * ball.y + side.z * ball.z + side.w < -ball.w;
        };
        if (surface.shading.blended == blended && std::ranges::none_of(sides, is_beyond)) chosen_.push_back(&surface);
    }
}

void MeshPass::draw_chosen(Sides sides) {
    instances_.clear();
    for (const Surface* surface : chosen_) {
        const Shading& shading = surface->shading;
        instances_.push_back({surface->transform,
                              shading.colour,
                              {shading.roughness, shading.metalness, static_cast<int>(shading.grain), shading.cutoff}});
    }
    upload(GL_ARRAY_BUFFER, buffer_, std::as_bytes(std::span(instances_)));
    for (std::size_t first = 0, end = 0; first < chosen_.size(); first = end) {
        const Surface& surface = *chosen_[first];
        while (end < chosen_.size() && batch_key(chosen_[end]) == batch_key(&surface)) ++end;
        (sides == Sides::kBoth || surface.shading.double_sided ? glDisable : glEnable)(GL_CULL_FACE);
        surface.triangles.mesh->bind();
        for (GLuint column = 0; column < sizeof(Instance) / sizeof(glm::vec4); ++column) {
            set_attributes(sizeof(Instance), AttributeRate::kInstance,
                           {{4 + column, 4, first * sizeof(Instance) + column * sizeof(glm::vec4)}});
        }
        bind(TextureUnit::kColour, surface.shading.texture != nullptr ? *surface.shading.texture : white_);
        // Materials may share an image and wrap it differently. A mesh has one material, so a batch has one wrap.
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, surface.shading.wrap[0]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, surface.shading.wrap[1]);
        glDrawElementsInstancedBaseVertex(
            GL_TRIANGLES, static_cast<GLsizei>(surface.triangles.index_count), GL_UNSIGNED_INT,
            buffer_offset(surface.triangles.first_index * sizeof(std::uint32_t)), static_cast<GLsizei>(end - first),
            static_cast<GLint>(surface.triangles.first_vertex));
    }
    glDisable(GL_CULL_FACE);
}

}  // namespace crumple::viewer
