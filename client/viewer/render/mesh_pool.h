#pragma once

#include <limits>
#include <unordered_map>
#include <vector>

#include "client/viewer/render/detail_levels.h"
#include "client/viewer/render/gpu_mesh.h"
#include "client/viewer/render/range_allocator.h"
#include "crumple/view.h"

namespace crumple::viewer {

/// A View's meshes and their levels of detail, all in one set of buffers, so that one call can draw any of them.
class MeshPool {
public:
    /// Forgets the meshes that have gone.
    void begin_frame(const View& view);
    /// The coarsest level that is within `error` metres. It uploads what is new or has changed.
    Triangles triangles_of(const RenderMesh& mesh, float error, Seams seams);
    /// For a mesh that is kept elsewhere.
    std::uint32_t take_slot() { return slots_.take(1).first; }

private:
    struct Level {
        Range indices;
        float error = 0;
    };
    struct Entry {
        std::uint32_t revision = 0;
        std::uint32_t slot = 0;
        Range vertices;
        Range indices;
        std::vector<Level> levels;
        bool is_simplified = false;
        /// One that keeps changing is not worth simplifying.
        std::uint64_t steady_from_frame = 0;
    };

    Entry& uploaded(const RenderMesh& mesh);
    Range add_indices(const Entry& entry, std::span<const std::uint32_t> indices);
    void drop_levels(Entry& entry);

    GpuMesh buffers_;
    RangeAllocator slots_;
    RangeAllocator vertices_;
    RangeAllocator indices_;
    std::unordered_map<std::uint32_t, Entry> entries_;
    std::uint64_t frame_ = 0;
    /// How many more triangles may be simplified in this frame. The first frame has no limit.
    std::int64_t allowance_ = std::numeric_limits<std::int64_t>::max();

    std::vector<VertexExtra> extras_;
    std::vector<std::uint32_t> shifted_;
};

}  // namespace crumple::viewer
