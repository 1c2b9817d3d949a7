#include "client/meshes/mesh_store.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace crumple::client {
namespace {

struct Stock {
    std::string_view name;
    /// sRGB, outside and where it has broken.
    std::array<std::uint8_t, 3> colour;
    std::array<std::uint8_t, 3> broken;
    float roughness = 0.8F;
    float alpha = 1;
};

constexpr std::array<Stock, 22> kStock{{
    {"default", {168, 168, 164}, {190, 190, 186}},
    {"asphalt", {82, 83, 87}, {60, 60, 62}, 0.9F},
    {"brick", {156, 74, 52}, {196, 112, 74}, 0.9F},
    {"concrete", {164, 162, 154}, {188, 184, 172}, 0.9F},
    {"dirt", {118, 90, 62}, {96, 72, 50}, 1},
    {"glass", {140, 185, 200}, {190, 228, 222}, 0.05F, 0.4F},
    {"grass", {86, 128, 58}, {96, 72, 50}, 1},
    {"gravel", {134, 128, 120}, {134, 128, 120}, 1},
    {"ice", {196, 224, 238}, {226, 240, 248}, 0.1F},
    {"metal", {178, 182, 188}, {205, 208, 212}, 0.35F},
    {"rubber", {36, 36, 38}, {48, 48, 50}, 0.9F},
    {"sand", {208, 186, 138}, {208, 186, 138}, 1},
    {"stone", {138, 134, 126}, {170, 165, 155}, 0.9F},
    {"wood", {150, 106, 62}, {216, 180, 124}},
    {"water", {40, 100, 140}, {40, 100, 140}, 0.1F, 0.75F},
    {"paint", {255, 255, 255}, {255, 255, 255}, 0.3F},
    {"trim", {42, 43, 46}, {42, 43, 46}, 0.6F},
    {"lining", {58, 54, 52}, {58, 54, 52}, 1},
    {"tyre", {30, 30, 32}, {30, 30, 32}, 0.9F},
    {"headlight", {255, 250, 225}, {255, 250, 225}, 0.1F},
    {"tail_light", {190, 14, 14}, {190, 14, 14}, 0.1F},
    {"crack", {240, 246, 248}, {240, 246, 248}, 1, 0.99F},
}};

template <class Stored>
auto shown_at(const std::deque<Stored>& list, std::uint32_t id, std::uint32_t earlier) {
    return id > earlier && id - earlier <= list.size() ? &list[id - earlier - 1].shown : nullptr;
}

}  // namespace

void StoredMesh::revise() {
    Box box;
    for (const RenderVertex& vertex : geometry.vertices) box.include(to_glm(vertex.position));
    ++shown.revision;
    shown.node = node;
    shown.vertices = geometry.vertices;
    shown.indices = geometry.indices;
    shown.edges = geometry.edges;
    shown.damage = damage;
    shown.low = to_array(box.low);
    shown.high = to_array(box.high);
    store_.log_.note(shown.id, store_.meshes_.size());
}

StoredMesh::~StoredMesh() {
    store_.meshes_.erase(shown.id);
    store_.log_.note(shown.id, store_.meshes_.size());
}

MeshStore::MeshStore(ResourceIds& last_ids) : last_ids_(last_ids), earlier_ids_(last_ids) {}

MeshStore::~MeshStore() = default;

MeshHandle MeshStore::add_mesh(Geometry geometry, std::uint32_t material, const std::string& node) {
    auto mesh = std::make_unique<StoredMesh>(*this, ++last_ids_.mesh);
    mesh->shown.material = material;
    mesh->node = node;
    mesh->geometry = std::move(geometry);
    mesh->revise();
    meshes_[mesh->shown.id] = mesh.get();
    return mesh;
}

std::uint32_t MeshStore::add_material(const RenderMaterial& material, bool takes_colour) {
    StoredMaterial& stored =
        materials_.emplace_back(StoredMaterial{material, std::string(material.name), takes_colour});
    stored.shown.name = stored.name;
    return stored.shown.id = ++last_ids_.material;
}

std::uint32_t MeshStore::add_image(const protocol::Digest& digest, const std::string& media_type,
                                   protocol::Bytes bytes) {
    StoredImage& stored = images_.emplace_back(StoredImage{{}, media_type, std::move(bytes)});
    stored.shown = {++last_ids_.image, stored.media_type, stored.bytes};
    return images_by_digest_[digest] = stored.shown.id;
}

std::uint32_t MeshStore::image_named(const protocol::Digest& digest) const {
    const auto found = images_by_digest_.find(digest);
    return found == images_by_digest_.end() ? 0 : found->second;
}

std::uint32_t MeshStore::stock_material(const std::string& name, const MaterialVariant& variant) {
    std::uint32_t& id = stock_[{name, variant}];
    if (id != 0) return id;
    const std::span stocks(kStock);
    const auto named = std::ranges::find(stocks, name, &Stock::name);
    const Stock& stock = named == stocks.end() ? kStock.front() : *named;
    const std::array colour = variant.colour.value_or(variant.interior ? stock.broken : stock.colour);
    const auto [red, green, blue] = variant.painted ? tint_of(std::nullopt) : tint_of(colour);
    id = add_material({.name = name,
                       .colour = {red, green, blue, stock.alpha},
                       .roughness = stock.roughness,
                       .transparent = stock.alpha < 1,
                       .double_sided = variant.double_sided,
                       .interior = variant.interior},
                      variant.painted);
    return id;
}

const RenderMesh* MeshStore::find_mesh(std::uint32_t id) const {
    const auto found = meshes_.find(id);
    return found == meshes_.end() ? nullptr : &found->second->shown;
}

const RenderMaterial* MeshStore::find_material(std::uint32_t id) const {
    return shown_at(materials_, id, earlier_ids_.material);
}
const RenderImage* MeshStore::find_image(std::uint32_t id) const { return shown_at(images_, id, earlier_ids_.image); }

std::array<float, 3> tint_of(const std::optional<std::array<std::uint8_t, 3>>& colour) {
    if (!colour) return {1, 1, 1};
    const auto linear = [](std::uint8_t byte) {
        const float value = static_cast<float>(byte) / 255;
        return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
    };
    return {linear((*colour)[0]), linear((*colour)[1]), linear((*colour)[2])};
}

}  // namespace crumple::client
