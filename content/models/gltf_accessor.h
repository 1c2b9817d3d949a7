#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "content/geometry/vec3d.h"
#include "content/models/gltf_file.h"

namespace crumple::content {

/// A glTF array of scalars, vectors or matrices, in any storage: packed, interleaved, quantised, sparse or decoded.
/// Its bounds are checked once, when it is made. Elements are converted on demand, since primitives may share a large
/// one.
class GltfAccessor {
public:
    /// The accessor that `reference` holds the index of, whose elements must have at least `min_width` numbers.
    GltfAccessor(GltfFile& file, const GltfValue& reference, std::size_t min_width);
    /// The same, but with values that a decompressor gave: `decoded_width` numbers for each element.
    GltfAccessor(GltfFile& file, const GltfValue& reference, std::size_t min_width, std::vector<double> decoded,
                 std::size_t decoded_width);

    std::size_t size() const { return size_; }
    std::size_t width() const { return width_; }
    double at(std::size_t element, std::size_t component) const;
    Vec3d vec3(std::size_t element, std::size_t first = 0) const {
        return {at(element, first), at(element, first + 1), at(element, first + 2)};
    }
    /// A scalar that must be an index below `limit`, the number of `what`.
    std::size_t index(std::size_t element, std::size_t component, std::size_t limit, std::string_view what) const;

    [[noreturn]] void fail(std::string_view cause) const { json_.fail(cause); }

private:
    struct Component {
        std::size_t bytes = 4;
        bool is_signed = false;
        bool is_float = false;

        static Component read(const GltfValue& type);
        double value(std::string_view data, std::size_t offset) const;
    };

    void read_type(std::size_t min_width);
    void read_sparse(GltfFile& file, const GltfValue& sparse);
    double stored(std::size_t element, std::size_t component) const;

    GltfValue json_;
    Component component_;
    bool normalised_ = false;
    std::size_t size_ = 0;
    std::size_t width_ = 0;
    std::size_t stride_ = 0;
    /// Empty for an accessor of zeros.
    std::string_view bytes_;
    std::string_view sparse_bytes_;
    /// From an element to its place among the sparse values.
    std::map<std::size_t, std::size_t> replaced_;
    std::vector<double> decoded_;
};

}  // namespace crumple::content
