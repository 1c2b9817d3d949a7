// A world that is shown as it is, with no network between, and ways to measure what is drawn.
#pragma once

#include <set>

#include "client/math/from_fixed.h"
#include "client/scene/shown_scene.h"
#include "client/view/presentation.h"
#include "content/scene/commands.h"
#include "content/scene/load_scene.h"
#include "sim/world/world.h"
#include "tests/content/support/scratch.h"

namespace crumple::client {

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

class LocalScene {
public:
    explicit LocalScene(const content::LoadedScene& loaded) : world(loaded.scene) {
        shown.add_looks(loaded.looks);
        rejoin();
    }
    explicit LocalScene(const std::string& toml) : LocalScene(scene_of(toml)) {}

    /// As a playback after a seek.
    void rejoin() {
        std::vector<Body> before(view.bodies().begin(), view.bodies().end());
        shown.clear_records();
        follow(world.structure().whole());
        for (const Body& body : before) shown.move(sim::BodyId{body.id}).wheels = body.wheels;
    }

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
    Presentation presentation{false};
    ShownScene& shown = presentation.begin_scene(world.settings(), world.assets());
    const View& view = presentation.view();

private:
    void follow(const sim::StructureDelta& delta) {
        for (const sim::EntityRecord& record : delta.entities) shown.put(record);
        for (const sim::BodyRecord& record : delta.bodies) shown.put(record);
        for (const sim::DataRecord& record : delta.data) shown.put(record);
        for (const sim::BodyId id : delta.removed_bodies) shown.erase(id);
        for (const sim::EntityId id : delta.removed_entities) shown.erase(id);
        for (const auto& [id, record] : world.structure().bodies()) {
            const sim::BodyMotion motion = world.motion(id);
            Body& body = shown.move(id);
            body.position = protocol::real(motion.pose.position);
            body.rotation = floats(motion.pose.rotation);
            body.velocity = floats(motion.velocity);
            body.angular_velocity = floats(motion.angular_velocity);
            body.aim = motion.aim ? std::optional(float_array(motion.aim->yaw, motion.aim->pitch)) : std::nullopt;
            body.wheels.resize(motion.wheels.size());
            for (std::size_t i = 0; i < motion.wheels.size(); ++i) {
                const sim::WheelPose& pose = motion.wheels[i];
                const auto [steer, roll, drop] = float_array(pose.steer, pose.roll, pose.drop);
                const float turned = std::remainder(roll - body.wheels[i].roll, 6.2831853F);
                body.wheels[i] = {steer, roll, drop, pose.contact, turned * 60};
            }
        }
        presentation.show(static_cast<double>(world.tick()));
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
        const glm::vec3 origin = offset_between({}, drawable.position);
        const glm::quat rotation = to_rotation(drawable.rotation);
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            std::array<glm::vec3, 3> at{};
            for (std::size_t corner = 0; corner < 3; ++corner) {
                at[corner] = origin + rotation * to_glm(mesh.vertices[mesh.indices[i + corner]].position);
                box.include(at[corner]);
            }
            const glm::vec3 facing = cross(at[1] - at[0], at[2] - at[0]) * 0.5F;
            volume += dot(at[0], facing) / 3;
            (material.interior ? broken_area : area) += length(facing);
            if (dot(facing, rotation * to_glm(mesh.vertices[mesh.indices[i]].normal)) < -1e-5F) ++inside_out;
            ++triangles;
        }
    }

    Box box;
    double volume = 0;
    double area = 0;
    double broken_area = 0;
    std::size_t triangles = 0;
    /// Triangles whose winding disagrees with their normals.
    std::size_t inside_out = 0;
    std::set<std::string> materials;
    std::set<std::string> nodes;
};

}  // namespace crumple::client
