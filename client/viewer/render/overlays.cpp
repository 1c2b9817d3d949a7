#include "client/viewer/render/overlays.h"

#include <algorithm>

#include "client/viewer/render/placement.h"

namespace crumple::viewer {
namespace {

constexpr LineColour kShape = {235, 235, 235, 150};
constexpr LineColour kDentedBlocks = {255, 150, 20, 255};
constexpr LineColour kPart = {40, 220, 255, 255};
constexpr LineColour kSensor = {200, 110, 255, 255};
constexpr LineColour kNodeInPlace = {120, 255, 140, 130};
constexpr LineColour kNodeMoved = {255, 40, 40, 255};
constexpr LineColour kBond = {255, 235, 60, 255};
constexpr LineColour kAwake = {255, 90, 170, 255};
constexpr LineColour kAsleep = {80, 130, 255, 255};
constexpr LineColour kContact = {255, 255, 255, 255};

/// A node that has moved this far is fully red.
constexpr float kDeepDent = 0.15F;

LineColour shape_colour(Drawable::Kind kind) {
    switch (kind) {
        case Drawable::Kind::kDentedBlocks:
            return kDentedBlocks;
        case Drawable::Kind::kPart:
        case Drawable::Kind::kWheel:
            return kPart;
        case Drawable::Kind::kSensor:
            return kSensor;
        default:
            return kShape;
    }
}

/// Sleep's colours win for a body that can move.
void draw_colliders(const Overlays& overlays, const View& view, const Lens& lens, DrawList& list) {
    for (const Drawable& collider : view.colliders()) {
        const RenderMesh* mesh = view.find_mesh(collider.mesh);
        const Body* body = view.find_body(collider.body);
        if (mesh == nullptr || body == nullptr) continue;
        const bool shows_sleep = overlays.has(Overlay::kSleep) && !body->is_static;
        if (!shows_sleep && !overlays.has(Overlay::kShapes)) continue;
        const LineColour colour = shows_sleep ? (body->at_rest ? kAsleep : kAwake) : shape_colour(collider.kind);
        const glm::mat4 transform = transform_of(collider, lens.eye);
        for (const std::uint32_t end : mesh->edges) {
            list.lines.push_back({transformed(transform, to_glm(mesh->vertices[end].position)), colour});
        }
    }
}

void draw_lattice(const DentLattice& lattice, const glm::mat4& transform, DrawList& list) {
    const glm::uvec3 nodes = to_glm(lattice.cells) + 1U;
    const auto line_end = [&](const glm::uvec3& node) {
        const std::size_t index = node.x + nodes.x * (node.y + nodes.y * node.z);
        const glm::vec3 offset = index < lattice.offsets.size() ? to_glm(lattice.offsets[index]) : glm::vec3(0);
        const float depth = std::min(length(offset) / kDeepDent, 1.0F);
        LineEnd end{
            transformed(transform, to_glm(lattice.origin) + to_glm(lattice.cell_size) * glm::vec3(node) + offset)};
        std::ranges::transform(kNodeInPlace, kNodeMoved, end.colour.begin(), [depth](float in_place, float moved) {
            return static_cast<std::uint8_t>(std::lerp(in_place, moved, depth));
        });
        return end;
    };
    for (std::uint32_t index = 0; index < nodes.x * nodes.y * nodes.z; ++index) {
        const glm::uvec3 node(index % nodes.x, index / nodes.x % nodes.y, index / nodes.x / nodes.y);
        for (int axis = 0; axis < 3; ++axis) {
            glm::uvec3 next = node;
            if (++next[axis] < nodes[axis]) list.lines.insert(list.lines.end(), {line_end(node), line_end(next)});
        }
    }
}

/// A cross, and a line along the normal that grows with the force's logarithm.
void draw_contact(const Contact& contact, const Lens& lens, DrawList& list) {
    constexpr float kArm = 0.04F;
    const glm::vec3 point = lens.relative(contact.position);
    for (const glm::vec3& arm : {lens.right() * kArm, lens.up() * kArm}) {
        list.add_line(point - arm, point + arm, kNodeMoved);
    }
    const float reach = 0.1F + 0.1F * std::log10(1 + std::abs(contact.force));
    list.add_line(point, point + to_glm(contact.normal) * reach, kContact);
}

}  // namespace

std::span<const LegendEntry> overlay_legend() {
    static constexpr auto kLegend = std::to_array<LegendEntry>({
        {Overlay::kShapes, "dented blocks", kDentedBlocks},
        {Overlay::kShapes, "parts", kPart},
        {Overlay::kShapes, "sensors", kSensor},
        {Overlay::kLattices, "in place", kNodeInPlace},
        {Overlay::kLattices, "moved", kNodeMoved},
        {Overlay::kSleep, "awake", kAwake},
        {Overlay::kSleep, "asleep", kAsleep},
    });
    return kLegend;
}

void draw_overlays(const Overlays& overlays, const View& view, std::span<const Contact> contacts, const Lens& lens,
                   DrawList& list) {
    if (overlays.has(Overlay::kShapes) || overlays.has(Overlay::kSleep)) draw_colliders(overlays, view, lens, list);
    if (overlays.has(Overlay::kLattices)) {
        for (const DentLattice& lattice : view.lattices()) {
            // A part that has come off shares its body's lattice, which is drawn once.
            if (const Body* body = view.find_body(lattice.body); body != nullptr && body->part.empty()) {
                draw_lattice(lattice, transform_of(*body, lens.eye), list);
            }
        }
    }
    if (overlays.has(Overlay::kBonds)) {
        for (const BondLine& bond : view.bonds()) {
            list.add_line(lens.relative(bond.ends[0]), lens.relative(bond.ends[1]), kBond);
        }
    }
    if (overlays.has(Overlay::kContacts)) {
        for (const Contact& contact : contacts) draw_contact(contact, lens, list);
    }
}

}  // namespace crumple::viewer
