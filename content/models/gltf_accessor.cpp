#include "content/models/gltf_accessor.h"

#include <bit>

#include <fmt/core.h>

#include "content/text/text.h"

namespace crumple::content {
namespace {

std::size_t width_of(const GltfValue& type) {
    const std::string_view name = type.text();
    if (name == "SCALAR") return 1;
    if (name == "VEC2") return 2;
    if (name == "VEC3") return 3;
    if (name == "VEC4") return 4;
    if (name == "MAT4") return 16;
    type.fail(fmt::format("{} is not a type that geometry can have", in_quotes(name)));
}

/// The bytes that `user` names with "bufferView" and "byteOffset", checked to hold `count` elements.
std::string_view elements_of(GltfFile& file, const GltfValue& user, std::uint64_t count, std::size_t stride,
                             std::size_t element_bytes) {
    const std::string_view view = file.view(user["bufferView"]);
    const std::size_t offset = user["byteOffset"].count_or(0);
    const std::uint64_t end = offset + (count == 0 ? 0 : (count - 1) * stride + element_bytes);
    if (end > view.size())
        user.fail(fmt::format("is out of range: it ends at byte {} of a buffer view of {}", end, view.size()));
    return view.substr(offset);
}

}  // namespace

GltfAccessor::Component GltfAccessor::Component::read(const GltfValue& type) {
    switch (type.count()) {
        case 5120:
            return {.bytes = 1, .is_signed = true};
        case 5121:
            return {.bytes = 1};
        case 5122:
            return {.bytes = 2, .is_signed = true};
        case 5123:
            return {.bytes = 2};
        case 5125:
            return {.bytes = 4};
        case 5126:
            return {.bytes = 4, .is_float = true};
        default:
            type.fail(fmt::format("{} is not one of glTF's component types", type.count()));
    }
}

double GltfAccessor::Component::value(std::string_view data, std::size_t offset) const {
    const std::uint32_t bits = little_endian(data.substr(offset, bytes));
    if (is_float) return std::bit_cast<float>(bits);
    if (!is_signed) return bits;
    return bytes == 1 ? static_cast<std::int8_t>(bits) : static_cast<std::int16_t>(bits);
}

GltfAccessor::GltfAccessor(GltfFile& file, const GltfValue& reference, std::size_t min_width)
    : json_(file["accessors"].item(reference)), size_(json_["count"].count()), width_(width_of(json_["type"])) {
    read_type(min_width);
    if (const GltfValue view = json_["bufferView"]) {
        const std::size_t element_bytes = width_ * component_.bytes;
        stride_ = std::max(element_bytes, file["bufferViews"].item(view)["byteStride"].count_or(0));
        bytes_ = elements_of(file, json_, size_, stride_, element_bytes);
    }
    if (const GltfValue sparse = json_["sparse"]) read_sparse(file, sparse);
}

GltfAccessor::GltfAccessor(GltfFile& file, const GltfValue& reference, std::size_t min_width,
                           std::vector<double> decoded, std::size_t decoded_width)
    : json_(file["accessors"].item(reference)),
      size_(decoded.size() / decoded_width),
      width_(decoded_width),
      decoded_(std::move(decoded)) {
    read_type(min_width);
}

void GltfAccessor::read_type(std::size_t min_width) {
    if (width_ < min_width) fail(fmt::format("has {} numbers in each element, where {} are needed", width_, min_width));
    component_ = Component::read(json_["componentType"]);
    normalised_ = json_["normalized"].is_true() && !component_.is_float;
}

void GltfAccessor::read_sparse(GltfFile& file, const GltfValue& sparse) {
    const std::size_t count = sparse["count"].count();
    const std::size_t element_bytes = width_ * component_.bytes;
    const Component index_type = Component::read(sparse["indices"]["componentType"]);
    const std::string_view indices = elements_of(file, sparse["indices"], count, index_type.bytes, index_type.bytes);
    sparse_bytes_ = elements_of(file, sparse["values"], count, element_bytes, element_bytes);
    for (std::size_t i = 0; i < count; ++i) {
        const double element = index_type.value(indices, i * index_type.bytes);
        if (!(element >= 0 && element < static_cast<double>(size_))) {
            sparse.fail(fmt::format("index {} is out of range: there are {} elements", element, size_));
        }
        replaced_[static_cast<std::size_t>(element)] = i;
    }
}

double GltfAccessor::stored(std::size_t element, std::size_t component) const {
    if (!decoded_.empty()) return decoded_[element * width_ + component];
    if (const auto sparse = replaced_.find(element); sparse != replaced_.end()) {
        return component_.value(sparse_bytes_, (sparse->second * width_ + component) * component_.bytes);
    }
    return bytes_.empty() ? 0 : component_.value(bytes_, element * stride_ + component * component_.bytes);
}

double GltfAccessor::at(std::size_t element, std::size_t component) const {
    if (element >= size_) fail(fmt::format("index {} is out of range: there are {} elements", element, size_));
    const double value = stored(element, component);
    if (!normalised_) return value;
    const std::uint64_t largest = (std::uint64_t{1} << (8 * component_.bytes - (component_.is_signed ? 1 : 0))) - 1;
    return std::max(-1.0, value / static_cast<double>(largest));
}

std::size_t GltfAccessor::index(std::size_t element, std::size_t component, std::size_t limit,
                                std::string_view what) const {
    const double value = at(element, component);
    if (!(value >= 0 && value < static_cast<double>(limit)))
        fail(fmt::format("index {} is out of range: there are {} {}", value, limit, what));
    return static_cast<std::size_t>(value);
}

}  // namespace crumple::content
