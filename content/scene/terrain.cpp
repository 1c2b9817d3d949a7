#include "content/scene/terrain.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/models/grey_png.h"
#include "content/reading/common_keys.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "sim/collision/packed_grid.h"
#include "sim/math/limits.h"

namespace crumple::content {
namespace {

constexpr auto kMaxTerrainSide = static_cast<std::uint32_t>(sim::limits::kHeightSamples);
/// The largest image takes half of it, with alpha and no compression.
constexpr std::size_t kMaxTerrainFileBytes = std::size_t{128} << 20;
/// A GreyImage has this many times each value of an 8-bit file.
constexpr std::uint16_t kShallowStep = 257;
constexpr int kLastLabel = 255;

GreyImage decode_raw_heights(std::string_view bytes) {
    const auto side = static_cast<std::size_t>(std::lround(std::sqrt(static_cast<double>(bytes.size()) / 2)));
    if (2 * side * side != bytes.size()) {
        throw InputError(fmt::format("has {} bytes, which is not a square of 16-bit samples", bytes.size()));
    }
    if (side > kMaxTerrainSide) {
        throw InputError(fmt::format("has {} samples a side, and the limit is {}", side, kMaxTerrainSide));
    }
    GreyImage image{static_cast<std::uint32_t>(side), static_cast<std::uint32_t>(side)};
    image.samples.resize(side * side);
    for (std::size_t i = 0; i < image.samples.size(); ++i) {
        image.samples[i] = static_cast<std::uint16_t>(static_cast<std::uint8_t>(bytes[2 * i]) |
                                                      static_cast<std::uint8_t>(bytes[2 * i + 1]) << 8U);
    }
    return image;
}

/// Calls decode(bytes, extension) for the file that the key names, and puts both before any error.
template <class Decode>
GreyImage read_grid_file(const Field& name, const Decode& decode) {
    if (const std::optional<std::string_view> image = built_in_text("terrain", name.text()))
        return name.blame([&] { return decode(*image, ".png"); });
    const std::filesystem::path file = name.file();
    return name.blame([&] {
        const std::string bytes = read_file(file, kMaxTerrainFileBytes);
        return about_file(file, [&] { return decode(bytes, lower_case(file.extension().string())); });
    });
}

GreyImage decode_heights(std::string_view bytes, const std::string& extension) {
    const bool is_raw = extension == ".r16" || extension == ".raw";
    if (!is_raw && extension != ".png") throw InputError("is not a .png, .r16 or .raw file");
    GreyImage image = is_raw ? decode_raw_heights(bytes) : decode_grey_png(bytes, kMaxTerrainSide);
    if (std::min(image.width, image.height) < 2) {
        throw InputError(fmt::format("has {} by {} samples, and needs at least 2 by 2", image.width, image.height));
    }
    return image;
}

/// Divides the samples down to 8 bits, if that loses nothing.
bool make_shallow(GreyImage& image) {
    if (!std::ranges::all_of(image.samples, [](std::uint16_t sample) { return sample % kShallowStep == 0; }))
        return false;
    for (std::uint16_t& sample : image.samples) sample /= kShallowStep;
    return true;
}

sim::HeightFieldDef read_heights(const Field& shape) {
    sim::HeightFieldDef def{.size = shape["size"].vector<sim::Length>(ranges::kSize)};
    GreyImage image = read_grid_file(shape["heightfield"], decode_heights);
    def.columns = image.width;
    def.rows = image.height;
    if (make_shallow(image)) def.highest_sample /= kShallowStep;
    def.samples = sim::pack_grid(image.samples, def.columns);
    return def;
}

/// One for each cell.
std::vector<std::uint16_t> read_cell_labels(const Field& name, const sim::HeightFieldDef& def) {
    const std::size_t columns = def.columns - 1;
    const std::size_t rows = def.rows - 1;
    GreyImage labels = read_grid_file(name, [&](std::string_view bytes, const std::string& /*extension*/) {
        GreyImage image = decode_grey_png(bytes, kMaxTerrainSide);
        if ((image.width != columns || image.height != rows) &&
            (image.width != def.columns || image.height != def.rows)) {
            throw InputError(
                fmt::format("is {} by {} pixels, and must be {} by {} like the cells, or {} by {} like the samples",
                            image.width, image.height, columns, rows, def.columns, def.rows));
        }
        if (!make_shallow(image)) throw InputError("has 16 bits a pixel; save it with 8");
        return image;
    });
    for (std::size_t row = 1; row < rows && labels.width != columns; ++row) {
        const auto first = labels.samples.begin() + static_cast<std::ptrdiff_t>(row * labels.width);
        std::copy(first, first + static_cast<std::ptrdiff_t>(columns), &labels.samples[row * columns]);
    }
    labels.samples.resize(columns * rows);
    return std::move(labels.samples);
}

/// Part 0 has the body's own material, and part n + 1 that of the nth surface.
void read_cell_surfaces(const Field& body, sim::HeightFieldDef& def, SceneBuilder& builder) {
    const Field shape = body["shape"];
    const std::vector<Field> surfaces = shape["surfaces"].items();
    if (surfaces.empty()) shape["labels"].fail("needs surfaces, a list that says what each label means");
    std::array<sim::PartIndex, kLastLabel + 1> part_of_label{};
    protocol::Look look;
    for (const Field& table : surfaces) {
        table.allow_keys({"label", "hole", "surface", "friction", "restitution", "colour"});
        const auto label = static_cast<std::size_t>(table["label"].integer(0, kLastLabel));
        sim::PartIndex& part = part_of_label[label];
        if (part != 0) table["label"].fail(std::to_string(label) + " is repeated");
        if (table["hole"] && table["hole"].boolean()) {
            part = sim::HeightFieldDef::kHole;
            continue;
        }
        part = static_cast<sim::PartIndex>(def.materials.size() + 1);
        if (part == sim::HeightFieldDef::kHole) table.fail(fmt::format("is past the limit of {} surfaces", part - 1));
        def.materials.push_back({part, read_material(table, builder, read_material(body, builder))});
        if (const Field colour = table["colour"]) look.part_colours.push_back({part, read_colour(colour)});
    }
    std::vector<std::uint16_t> cells = read_cell_labels(shape["labels"], def);
    std::array<bool, kLastLabel + 1> is_used{};
    for (std::uint16_t& cell : cells) {
        is_used[cell] = true;
        cell = part_of_label[cell];
    }
    for (const Field& table : surfaces) {
        const auto label = static_cast<std::size_t>(table["label"].integer(0, kLastLabel));
        if (!is_used[label]) builder.warn(table["label"], "no cell has the label " + std::to_string(label));
    }
    def.parts = sim::pack_grid(cells, def.columns - 1);
    if (!look.part_colours.empty()) builder.looks().give(std::move(look));
}

}  // namespace

Keys terrain_keys() { return {"heightfield", "size", "labels", "surfaces"}; }

sim::HeightFieldDef read_terrain(const Field& body, SceneBuilder& builder) {
    const Field shape = body["shape"];
    shape.allow_keys(terrain_keys());
    if (shape["surfaces"] && !shape["labels"]) shape["surfaces"].fail("need labels, an image that says where each is");
    sim::HeightFieldDef def = read_heights(shape);
    if (shape["labels"]) read_cell_surfaces(body, def, builder);
    return def;
}

}  // namespace crumple::content
