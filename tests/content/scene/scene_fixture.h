#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "content/geometry/numbers.h"
#include "content/scene/load_scene.h"
#include "tests/content/support/scratch.h"

namespace crumple::content {

MATCHER_P3(is_at, x, y, z, "") {
    const Vec3d found = to_double(arg);
    *result_listener << fmt::format("which is ({}, {}, {})", found.x, found.y, found.z);
    return length(found - Vec3d{1.0 * x, 1.0 * y, 1.0 * z}) < 1e-4;
}

class SceneTest : public ::testing::Test {
protected:
    LoadedScene load(std::string_view text) const { return load_scene(scratch.write("scene.toml", text).string()); }

    /// The message, from the line number on.
    std::string refusal(std::string_view text) const {
        return replaced(refusal_of([&] { load(text); }), (scratch.folder() / "scene.toml:").string(), "");
    }

    static const sim::EntityDef& entity(const sim::Scene& scene, std::string_view name) {
        const auto found = std::ranges::find(scene.entities, name, &sim::EntityDef::name);
        if (found == scene.entities.end()) throw std::runtime_error(fmt::format("no entity {}", name));
        return *found;
    }
    static const sim::BodyDef& body(const sim::Scene& scene, std::string_view name) {
        return entity(scene, name).kind.get<sim::BodyDef>();
    }
    static const sim::ShapeDef& shape(const sim::Scene& scene, std::string_view name) {
        return scene.assets.at(static_cast<std::size_t>(body(scene, name).shape)).content.get<sim::ShapeDef>();
    }

    Scratch scratch;
};

}  // namespace crumple::content
