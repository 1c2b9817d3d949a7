#include "client/effects/scene_colliders.h"

#include <algorithm>
#include <utility>

#include "client/effects/soft_bodies/frame_follower.h"
#include "client/math/from_fixed.h"
#include "client/scene/archetype.h"

namespace crumple::client {
namespace {

std::string_view name_of_surface(const ShownScene& scene, const sim::Material& material) {
    const std::vector<std::string>& names = scene.settings().surfaces;
    const auto index = static_cast<std::size_t>(material.surface);
    return index < names.size() ? names[index] : std::string_view{};
}

}  // namespace

std::string_view surface_of_group(const ShownScene& scene, const sim::Blueprint& blueprint, sim::GroupIndex group) {
    return name_of_surface(scene, blueprint.type().substances[blueprint.group(group).substance].material);
}

SceneColliders::SceneColliders(const ShownScene& scene) : scene_(scene) {}

SceneColliders::~SceneColliders() = default;

sim::EntityId SceneColliders::last_entity_of(sim::BodyId id) const {
    const Entry* found = entries_.find(id);
    return found == nullptr ? sim::EntityId::kNone : found->entity;
}

const BodyProxy* SceneColliders::find(sim::BodyId id) const { return entries_.find(id); }

const BodyProxy* SceneColliders::body_at(const Anchor& anchor) const {
    sim::BodyId main = sim::BodyId::kNone;
    for (const sim::BodyId id : scene_.bodies_of(anchor.entity)) {
        const SceneBody& row = *scene_.find(id);
        if (anchor.group ? row.carries(*anchor.group) : row.record->part == anchor.part) return find(id);
        if (!anchor.group && row.record->part.empty()) main = id;
    }
    return find(main);
}

std::string_view SceneColliders::surface_of(sim::BodyId id, sim::PartIndex part, const Place& place) const {
    const Entry* found = entries_.find(id);
    const Archetype* archetype = found != nullptr ? found->row->archetype : nullptr;
    if (archetype == nullptr) return {};
    const Entry& body = *found;
    if (archetype->blueprint) {
        return part < archetype->blueprint->size() ? surface_of_group(scene_, *archetype->blueprint, part) : "";
    }
    if (body.ground.field != nullptr) {
        const glm::uvec2 cell(body.ground.cell_under(body.frame.to_local(place)).value_or(glm::vec2{}));
        part = body.ground.field->part_of_cell(cell.x, cell.y);
    }
    const auto* plain = body.row->entity->def.kind.get_if<sim::BodyDef>();
    const sim::Material own = archetype->vehicle ? archetype->vehicle->material
                              : plain != nullptr ? plain->traits.material
                                                 : sim::Material{};
    const sim::Shape* shape = archetype->collision_shape();
    return name_of_surface(scene_, shape != nullptr ? shape->material_of(part, own) : own);
}

void SceneColliders::update(const SceneChanges& changes, float seconds) {
    seconds_ = seconds > 0 ? std::min(seconds, kLongestFrame) : 0;
    ++frame_number_;
    moving_.clear();
    widest_mover_ = 0;
    are_movers_sorted_ = false;
    for (const sim::BodyId id : changes.bodies) {
        Entry* changed = entries_.find(id);
        if (changed == nullptr) continue;
        changed->runs_of_groups.clear();
        if (scene_.find(id) != nullptr) continue;
        leave_grid(id, *changed);
        entries_.erase(id);
    }
    for (const SceneBody* row : changes.moved) move(*row, seconds);

    for (const sim::BodyId id : were_moving_) {
        Entry* found = entries_.find(id);
        if (found == nullptr || found->moved_in == frame_number_) continue;
        Entry& entry = *found;
        entry.velocity = entry.spin = {};
        if (entry.radius >= 0) entry.cell = resting_.insert(static_cast<std::uint32_t>(id), entry.centre, entry.radius);
    }
    were_moving_.clear();
    for (const SceneBody* row : changes.moved) were_moving_.push_back(row->id());
}

void SceneColliders::leave_grid(sim::BodyId id, Entry& entry) {
    if (entry.cell) resting_.erase(static_cast<std::uint32_t>(id), *entry.cell);
    entry.cell.reset();
}

void SceneColliders::move(const SceneBody& row, float seconds) {
    // Anything faster has been teleported.
    constexpr float kFastest = 150;
    const bool is_new = !entries_.contains(row.id());
    Entry& body = entries_.open(row.id());
    leave_grid(row.id(), body);
    body.moved_in = frame_number_;
    body.row = &row;
    body.entity = row.record->entity;
    body.ground.field = row.archetype != nullptr ? row.archetype->height_field() : nullptr;

    const Frame last = std::exchange(body.frame, frame_of(scene_.motion_of(row)));
    body.frame.rotation = unit_rotation(body.frame.rotation);
    const glm::vec3 middle = row.bounds.empty() ? glm::vec3{} : row.bounds.centre();
    body.centre = body.frame.to_world(middle);
    body.radius = row.bounds.empty() ? -1 : row.bounds.radius() + row.dents.depth;
    if (const double start = body.centre[0] - double{body.radius}; body.radius >= 0 && std::isfinite(start)) {
        moving_.push_back({start, &body});
        widest_mover_ = std::max(widest_mover_, body.radius);
    }
    body.velocity = body.spin = {};
    if (is_new || !(seconds > 0) || row.is_static()) return;
    const glm::vec3 velocity = offset_between(last.to_world(middle), body.centre) / seconds;
    if (!(length(velocity) < kFastest)) return;
    body.velocity = velocity;
    body.spin = limited(rotation_vector(body.frame.rotation * conjugate(last.rotation)) / seconds, kFastest);
}

const Colliders& SceneColliders::within(const Place& origin, const Box& box) {
    colliders_.clear();
    add_within(origin, box, {}, colliders_);
    return colliders_;
}

void SceneColliders::add_within(const Place& origin, const Box& box, std::span<const sim::EntityId> ignored,
                                Colliders& colliders) {
    const Place centre = moved(origin, box.centre());
    const float radius = box.radius();
    near_.clear();
    const auto consider = [&](const Entry& body) {
        const glm::vec3 apart = offset_between(centre, body.centre);
        const float reach = radius + body.radius;
        if (body.radius >= 0 && dot(apart, apart) < reach * reach && std::ranges::count(ignored, body.entity) == 0)
            near_.push_back(&body);
    };
    near_in_grid_.clear();
    resting_.find_near(centre, radius, near_in_grid_);
    for (const std::uint32_t id : near_in_grid_) consider(entries_.at(sim::BodyId{id}));
    if (!std::exchange(are_movers_sorted_, true)) std::ranges::sort(moving_, {}, &Mover::start);
    const auto first =
        std::ranges::lower_bound(moving_, centre[0] - double{radius + 2 * widest_mover_}, {}, &Mover::start);
    auto mover = first;
    for (; mover != moving_.end() && mover->start <= centre[0] + double{radius}; ++mover) consider(*mover->entry);
    scene_.count_visits(near_in_grid_.size() + static_cast<std::size_t>(mover - first));

    // What is static comes first, since the ground matters more than rubble if there is no room for all.
    std::sort(near_.begin(), near_.end(), [](const BodyProxy* a, const BodyProxy* b) {
        return a->row->is_static() != b->row->is_static() ? a->row->is_static() : a->row->id() < b->row->id();
    });
    for (const Entry* body : near_) gather(*body, origin, box, colliders);
}

void SceneColliders::gather(const Entry& body, const Place& origin, const Box& box, Colliders& colliders) const {
    const SceneBody& row = *body.row;
    const glm::vec3 position = offset_between(origin, body.frame.position);
    const Box local = Box{box.low - position, box.high - position}
                          .placed(conjugate(body.frame.rotation), {})
                          .inflated(row.dents.depth + length(body.velocity) * seconds_);
    if (!local.overlaps(row.bounds)) return;
    const glm::vec3 velocity = body.velocity + cross(body.spin, offset_between(body.centre, body.frame.position));
    ColliderBody placed{position, body.frame.rotation, velocity, body.spin, body.dents_if_any()};
    placed.id = static_cast<std::uint32_t>(row.id());

    const auto reaches_in = [&](const sim::Aabb& bounds) {
        return !colliders.is_full() && local.overlaps(box_of(bounds));
    };
    if (row.archetype == nullptr || !row.is_main()) return colliders.add_box(placed, row.bounds);
    if (body.ground.field != nullptr) return colliders.add_ground(placed, body.ground, row.bounds);
    if (const sim::Shape* shape = row.archetype->collision_shape()) {
        shape->for_each_piece(reaches_in, [&](const sim::ConvexView& convex, sim::PartIndex part, auto) {
            placed.part = part;
            add(placed, convex, colliders);
        });
    }
    gather_groups(body, placed, local, colliders);
}

// Groups that are cut one after another lie near each other, so most runs of a large building are passed over whole.
void SceneColliders::gather_groups(const Entry& body, ColliderBody placed, const Box& box, Colliders& colliders) {
    const std::span<const sim::GroupIndex> groups = body.row->groups;
    const auto node_of = [&](sim::GroupIndex group) -> const sim::Node& {
        return body.row->archetype->blueprint->node(group);
    };
    std::vector<Box>& runs = body.runs_of_groups;
    if (groups.size() > kGroupsInRun && runs.empty()) {
        runs.resize((groups.size() + kGroupsInRun - 1) / kGroupsInRun);
        for (std::size_t i = 0; i < groups.size(); ++i)
            runs[i / kGroupsInRun].include(box_of(node_of(groups[i]).bounds));
    }
    for (std::size_t first = 0; first < groups.size() && !colliders.is_full(); first += kGroupsInRun) {
        if (!runs.empty() && !box.overlaps(runs[first / kGroupsInRun])) continue;
        for (const sim::GroupIndex group : groups.subspan(first, std::min(kGroupsInRun, groups.size() - first))) {
            if (!box.overlaps(box_of(node_of(group).bounds))) continue;
            placed.part = group;
            for (const sim::SharedConvex& convex : node_of(group).shapes) {
                if (box.overlaps(box_of(convex->bounds()))) add(placed, convex->view(), colliders);
            }
        }
    }
}

std::optional<glm::vec2> SceneColliders::TerrainGround::cell_under(glm::vec3 point) const {
    const glm::vec3 cells(field->columns() - 1, 1, field->rows() - 1);
    const glm::vec3 first = vec3_of(field->vertex(0, 0));
    const glm::vec3 last = vec3_of(field->vertex(field->columns() - 1, field->rows() - 1));
    const float x = (point.x - first.x) / (last.x - first.x) * cells.x;
    const float z = (point.z - first.z) / (last.z - first.z) * cells.z;
    if (!(x >= 0 && x < cells.x && z >= 0 && z < cells.z)) return std::nullopt;
    return glm::vec2{x, z};
}

std::optional<Plane> SceneColliders::TerrainGround::plane_under(glm::vec3 point) const {
    const std::optional<glm::vec2> cell = cell_under(point);
    if (!cell) return std::nullopt;
    const float x = cell->x;
    const float z = cell->y;
    const auto column = static_cast<std::uint32_t>(x);
    const auto row = static_cast<std::uint32_t>(z);
    if (field->part_of_cell(column, row) == sim::HeightFieldDef::kHole) return std::nullopt;
    const bool is_second = x - std::floor(x) + z - std::floor(z) > 1;
    const sim::Plane plane = field->plane(2 * (row * (field->columns() - 1) + column) + (is_second ? 1 : 0));
    return Plane{vec3_of(plane.normal), float_of(plane.offset)};
}

void SceneColliders::add(const ColliderBody& body, const sim::ConvexView& convex, Colliders& colliders) {
    const auto vertex = [&](std::size_t i) { return vec3_of(convex.vertices[i]); };
    if (!convex.is_hull()) {
        return colliders.add_capsule(body, vertex(0), vertex(convex.vertices.size() - 1), float_of(convex.radius));
    }
    if (convex.vertices.size() == 3) return colliders.add_triangle(body, {vertex(0), vertex(1), vertex(2)});
    // No hull has more faces than twice its vertices.
    std::array<Plane, 2 * sim::limits::kHullVertices> planes;
    const std::size_t count = std::min(convex.faces.size(), planes.size());
    for (std::size_t i = 0; i < count; ++i)
        planes[i] = {vec3_of(convex.faces[i].normal), float_of(convex.faces[i].offset)};
    Box bounds;
    for (const sim::Offset& point : convex.vertices) bounds.include(vec3_of(point));
    colliders.add_hull(body, std::span(planes).first(count), bounds);
}

}  // namespace crumple::client
