// A world that is shown as it is, with no network between, and ways to measure what is drawn.
#pragma once

#include <functional>
#include <set>

#include "client/drawing/vectors.h"
#include "client/view/floats.h"
#include "client/view/shown_world.h"
#include "content/scene/commands.h"
#include "content/scene/load_scene.h"
#include "sim/world/world.h"
#include "tests/content/support/scratch.h"

namespace crumple::client::drawing {

inline constexpr std::string_view kFloor = R"(
    [[body]]
    name = "floor"
    motion = "static"
    shape.box = [400, 2, 400]
    position = [0, -1, 0]
    friction = 1
)";

inline content::LoadedScene scene_of(const std::string& toml, const content::Scratch& folder = {}) {
    return content::load_scene(folder.write("scene.toml", toml).string());
}

class Studio {
public:
    explicit Studio(const content::LoadedScene& loaded) : world(loaded.scene) {
        shown.set_assets(world.assets());
        shown.add_looks(loaded.looks);
        shown.restart(world.settings(), false);
        follow(world.structure().whole());
    }
    explicit Studio(const std::string& toml) : Studio(scene_of(toml)) {}

    /// Gives a command in JSON, if there is one, and steps.
    void run(int ticks, const std::string& json = {}) {
        std::vector<sim::Command> commands;
        const auto find = [this](std::string_view name) -> std::optional<sim::EntityRecord> {
            const auto entity = world.find_entity(name);
            return entity ? std::optional(world.structure().entities().at(*entity)) : std::nullopt;
        };
        if (!json.empty()) commands.push_back(content::parse_command(json, find));
        for (int tick = 0; tick < ticks; ++tick) {
            world.step(std::exchange(commands, {}));
            follow(world.structure_changes());
        }
    }

    std::uint32_t id_of(std::string_view entity) const {
        return static_cast<std::uint32_t>(world.find_entity(entity).value());
    }

    std::vector<Drawable> drawn(std::string_view entity, std::optional<Drawable::Kind> kind = std::nullopt) const {
        std::vector<Drawable> found;
        std::ranges::copy_if(view.drawables(), std::back_inserter(found), [&](const Drawable& drawable) {
            return drawable.entity == id_of(entity) && drawable.kind == kind.value_or(drawable.kind);
        });
        return found;
    }

    sim::World world;
    ShownWorld shown;
    const View& view = shown.view();

private:
    void follow(const sim::StructureDelta& delta) {
        for (const sim::EntityRecord& record : delta.entities) shown.put(record);
        for (const sim::BodyRecord& record : delta.bodies) shown.put(record);
        for (const sim::DataRecord& record : delta.data) shown.put(record);
        for (const sim::BodyId id : delta.removed_bodies) shown.erase(id);
        for (const sim::EntityId id : delta.removed_entities) shown.erase(id);
        for (const auto& [id, record] : world.structure().bodies()) {
            const sim::BodyMotion motion = world.motion(id);
            Body& body = shown.body(id);
            body.position = protocol::real(motion.pose.position);
            body.rotation = floats(motion.pose.rotation);
            body.velocity = floats(motion.velocity);
            body.angular_velocity = floats(motion.angular_velocity);
            body.wheels.resize(motion.wheels.size());
            for (std::size_t i = 0; i < motion.wheels.size(); ++i) {
                const sim::WheelPose& pose = motion.wheels[i];
                const auto [steer, roll, drop] = float_array(pose.steer, pose.roll, pose.drop);
                const float turned = std::remainder(roll - body.wheels[i].roll, 6.2831853F);
                body.wheels[i] = {steer, roll, drop, pose.contact, turned * 60};
            }
        }
        shown.show(static_cast<double>(world.tick()));
    }
};

/// Of drawables, in the world.
struct Measures {
    Measures(const View& view, std::span<const Drawable> drawables) {
        for (const Drawable& drawable : drawables) add(view, drawable);
    }

    void add(const View& view, const Drawable& drawable) {
        const RenderMesh& mesh = *view.find_mesh(drawable.mesh);
        const RenderMaterial& material = *view.find_material(drawable.material);
        materials.emplace(material.name);
        if (material.name == "lining") return;
        nodes.emplace(mesh.node);
        const auto [x, y, z] = drawable.position;
        const Float3 origin{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            std::array<Float3, 3> at{};
            for (std::size_t corner = 0; corner < 3; ++corner) {
                at[corner] = origin + rotated(drawable.rotation, mesh.vertices[mesh.indices[i + corner]].position);
                box.add(at[corner]);
            }
            const Float3 facing = cross(at[1] - at[0], at[2] - at[0]) * 0.5F;
            volume += dot(at[0], facing) / 3;
            (material.interior ? broken_area : area) += length(facing);
            if (dot(facing, rotated(drawable.rotation, mesh.vertices[mesh.indices[i]].normal)) < -1e-5F) ++inside_out;
            ++triangles;
        }
    }

    Extent box;
    double volume = 0;
    double area = 0;
    double broken_area = 0;
    std::size_t triangles = 0;
    /// Triangles whose winding disagrees with their normals.
    std::size_t inside_out = 0;
    std::set<std::string> materials;
    std::set<std::string> nodes;
};

}  // namespace crumple::client::drawing
