#include "client/viewer/render/mesh_pass.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "client/viewer/render/images.h"

namespace crumple::viewer {
namespace {

constexpr std::array<std::uint8_t, 4> kWhitePixel = {255, 255, 255, 255};

/// Surfaces with equal states can share a call. No address is in it: which of two faces in one plane shows must not
/// change from run to run.
std::uint64_t state_of(const Surface& surface) {
    const Shading& shading = surface.shading;
    const std::uint64_t texture = shading.texture != nullptr ? shading.texture->id() : 0;
    // The low four bits tell OpenGL's three kinds of wrap apart.
    const auto wrap = static_cast<std::uint64_t>((shading.wrap[0] & 15) << 4 | (shading.wrap[1] & 15));
    return std::uint64_t{surface.triangles.mesh->serial()} << 41U | texture << 9U | wrap << 1U |
           (shading.double_sided ? 1U : 0U);
}

/// Lower for what is further. Beyond 32 m there are only two layers to each doubling of the distance: which of two far
/// panes is in front does not show, and those of a layer can share calls.
std::uint32_t layer_of(const Surface& surface) {
    constexpr float kExactWithin = 32;
    constexpr std::uint32_t kFinerBits = (1U << 22U) - 1;
    // A lake lies behind whatever else is blended, wherever its middle is. Positive floats sort as their bits do.
    const float distance = length(glm::vec3(surface.bounds)) + surface.bounds.w;
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(distance);
    if (distance < kExactWithin) return ~bits;
    return ~(surface.shading.grain == Grain::kWater ? bits | kFinerBits : bits & ~kFinerBits);
}

const void* index_offset(std::uint32_t index) { return buffer_offset(index * sizeof(std::uint32_t)); }

}  // namespace

MeshPass::MeshPass() : white_(make_texture(1, 1, kWhitePixel.data())) {}

void MeshPass::draw_opaque(const Program& program, std::span<const Surface> surfaces, const Culling& culling,
                           Sides sides, DrawCounts& counts) {
    choose(surfaces, culling, false);
    sort_for_few_calls();
    draw_chosen(program, sides, counts);
}

void MeshPass::draw_blended(const Program& program, std::span<const Surface> surfaces, const Culling& culling,
                            DrawCounts& counts) {
    choose(surfaces, culling, true);
    for (Chosen& chosen : chosen_) chosen.order[0] = layer_of(*chosen.surface);
    sort_for_few_calls();
    draw_chosen(program, Sides::kAsShaded, counts);
}

void MeshPass::sort_for_few_calls() {
    number_rounds();
    const std::uint32_t rounds = best_round_count();
    for (Chosen& chosen : chosen_) {
        const Triangles& triangles = chosen.surface->triangles;
        const std::uint64_t round = instance_counts_[triangles.slot] > rounds ? 0 : chosen.round + 1;
        chosen.order[1] = state_of(*chosen.surface);
        chosen.order[2] = round << 32U | triangles.first_index;
    }
    std::ranges::stable_sort(chosen_, {}, &Chosen::order);
}

void MeshPass::choose(std::span<const Surface> surfaces, const Culling& culling, bool blended) {
    chosen_.clear();
    for (const Surface& surface : surfaces) {
        if (surface.shading.blended == blended && culling.keeps(surface)) chosen_.push_back({&surface});
    }
}

void MeshPass::number_rounds() {
    instance_counts_.clear();
    for (Chosen& chosen : chosen_) {
        const std::uint32_t slot = chosen.surface->triangles.slot;
        if (slot >= instance_counts_.size()) instance_counts_.resize(slot + 1);
        chosen.round = instance_counts_[slot]++;
    }
}

// With n rounds, the calls are those n and one for each mesh that has more than n instances.
std::uint32_t MeshPass::best_round_count() const {
    constexpr std::uint32_t kMostRounds = 256;
    std::array<std::uint32_t, kMostRounds + 1> meshes_with_more{};
    for (const Chosen& chosen : chosen_) {
        if (chosen.round <= kMostRounds) ++meshes_with_more[chosen.round];
    }
    std::uint32_t best = 0;
    for (std::uint32_t rounds = 1; rounds <= kMostRounds; ++rounds) {
        if (rounds + meshes_with_more[rounds] < best + meshes_with_more[best]) best = rounds;
    }
    return best;
}

void MeshPass::upload_instances() {
    number_rounds();
    first_instances_.resize(instance_counts_.size());
    std::exclusive_scan(instance_counts_.begin(), instance_counts_.end(), first_instances_.begin(), 0U);
    instances_.resize(chosen_.size());
    for (const Chosen& chosen : chosen_) {
        const Shading& shading = chosen.surface->shading;
        const glm::mat4 rows = transpose(chosen.surface->transform);
        instances_[first_instances_[chosen.surface->triangles.slot] + chosen.round] = {
            {rows[0], rows[1], rows[2]},
            shading.colour,
            {shading.roughness, shading.metalness, static_cast<int>(shading.grain), shading.cutoff}};
    }
    instance_table_.fill(TextureUnit::kInstances, GL_RGBA32F, std::as_bytes(std::span(instances_)));
    first_instance_table_.fill(TextureUnit::kFirstInstances, GL_R32I, std::as_bytes(std::span(first_instances_)));
}

void MeshPass::draw_chosen(const Program& program, Sides sides, DrawCounts& counts) {
    if (chosen_.empty()) return;
    upload_instances();
    const GLint round = program.uniform("first_round");
    for (std::span<const Chosen> rest = chosen_; !rest.empty(); ++counts.draws) {
        const Surface& surface = *rest.front().surface;
        (sides == Sides::kBoth || surface.shading.double_sided ? glDisable : glEnable)(GL_CULL_FACE);
        surface.triangles.mesh->bind();
        bind(TextureUnit::kColour, surface.shading.texture != nullptr ? *surface.shading.texture : white_);
        // Materials may share an image and wrap it differently.
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, surface.shading.wrap[0]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, surface.shading.wrap[1]);
        glUniform1i(round, static_cast<GLint>(rest.front().round));
        const std::size_t instances = draw_instances(rest);
        rest = rest.subspan(instances > 0 ? instances : draw_round(rest));
    }
    glDisable(GL_CULL_FACE);
    counts.meshes += chosen_.size();
    for (const Chosen& chosen : chosen_) counts.triangles += chosen.surface->triangles.index_count / 3;
}

std::size_t MeshPass::draw_instances(std::span<const Chosen> rest) {
    const Triangles& triangles = rest.front().surface->triangles;
    const std::uint64_t state = state_of(*rest.front().surface);
    const auto end = std::ranges::find_if_not(rest, [&](const Chosen& chosen) {
        const Triangles& other = chosen.surface->triangles;
        return other.slot == triangles.slot && other.first_index == triangles.first_index &&
               state_of(*chosen.surface) == state;
    });
    const auto count = static_cast<GLsizei>(end - rest.begin());
    if (count == 1) return 0;
    glDrawElementsInstancedBaseVertex(GL_TRIANGLES, static_cast<GLsizei>(triangles.index_count), GL_UNSIGNED_INT,
                                      index_offset(triangles.first_index), count,
                                      static_cast<GLint>(triangles.first_vertex));
    return count;
}

std::size_t MeshPass::draw_round(std::span<const Chosen> rest) {
    run_counts_.clear();
    run_offsets_.clear();
    run_vertices_.clear();
    const std::uint64_t state = state_of(*rest.front().surface);
    const Triangles* last = nullptr;
    std::size_t count = 0;
    for (const Chosen& chosen : rest) {
        if (chosen.round != rest.front().round || state_of(*chosen.surface) != state) break;
        const Triangles& next = chosen.surface->triangles;
        if (last == nullptr || last->first_vertex != next.first_vertex ||
            last->first_index + last->index_count != next.first_index) {
            run_counts_.push_back(0);
            run_offsets_.push_back(index_offset(next.first_index));
            run_vertices_.push_back(static_cast<GLint>(next.first_vertex));
        }
        run_counts_.back() += static_cast<GLsizei>(next.index_count);
        last = &next;
        ++count;
    }
    glMultiDrawElementsBaseVertex(GL_TRIANGLES, run_counts_.data(), GL_UNSIGNED_INT, run_offsets_.data(),
                                  static_cast<GLsizei>(run_counts_.size()), run_vertices_.data());
    return count;
}

}  // namespace crumple::viewer
