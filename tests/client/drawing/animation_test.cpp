// Skinned models on the client: bones, capes and dangling chains.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/client/drawing/local_scene.h"

namespace crumple::client {
namespace {

struct StickBone {
    std::string name;
    int parent = -1;
    glm::vec3 place{};
};

std::vector<StickBone> stick_figure(bool has_arms) {
    std::vector<StickBone> bones{{"hips", -1, {0, 0.95F, 0}},      {"spine", 0, {0, 1.1F, 0}},
                                 {"chest", 1, {0, 1.35F, 0}},      {"neck", 2, {0, 1.5F, 0}},
                                 {"head", 3, {0, 1.74F, 0}},       {"braid1", 4, {0, 1.7F, -0.15F}},
                                 {"braid2", 5, {0, 1.5F, -0.15F}}, {"braid3", 6, {0, 1.3F, -0.15F}}};
    const auto add_limb = [&](const std::string& name, int parent, const std::array<glm::vec3, 3>& places) {
        for (const glm::vec3& place : places) {
            bones.push_back({name + std::to_string(bones.size()), parent, place});
            parent = static_cast<int>(bones.size()) - 1;
        }
    };
    for (const float side : {1.F, -1.F}) {
        add_limb("leg", 0, {{{0.1F * side, 0.9F, 0}, {0.1F * side, 0.5F, 0}, {0.1F * side, 0.06F, 0}}});
        if (has_arms)
            add_limb("arm", 2, {{{0.2F * side, 1.45F, 0}, {0.5F * side, 1.45F, 0}, {0.75F * side, 1.45F, 0}}});
    }
    return bones;
}

/// A glTF file with a small tetrahedron of skin on each bone. Returns its path.
std::string write_figure(const content::Scratch& folder, const std::vector<StickBone>& bones) {
    constexpr std::array<glm::vec3, 4> kCorners{{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}};
    std::array<std::string, 4> buffers;
    auto& [positions, joints, weights, inverse_binds] = buffers;
    const auto put = [](std::string& bytes, const auto& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    std::string nodes;
    std::string joint_list;
    for (std::size_t bone = 0; bone < bones.size(); ++bone) {
        const auto& [name, parent, place] = bones[bone];
        for (const int corner : {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2}) {
            put(positions, place + kCorners[corner] * 0.06F);
            put(joints, std::array<std::uint8_t, 4>{static_cast<std::uint8_t>(bone)});
            put(weights, std::array<float, 4>{1});
        }
        put(inverse_binds,
            std::array<float, 16>{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -place[0], -place[1], -place[2], 1});
        std::string children;
        for (std::size_t child = 0; child < bones.size(); ++child) {
            if (bones[child].parent == static_cast<int>(bone))
                children += fmt::format("{}{}", children.empty() ? "" : ",", child);
        }
        const auto [x, y, z] = to_array(parent < 0 ? place : place - bones[parent].place);
        nodes +=
            fmt::format(R"({{"name": "{}", "translation": [{}, {}, {}], "children": [{}]}},)", name, x, y, z, children);
        joint_list += fmt::format("{}{}", bone == 0 ? "" : ",", bone);
    }
    std::string views;
    std::string all;
    for (const std::string& buffer : buffers) {
        views += fmt::format(R"({}{{"buffer": 0, "byteOffset": {}, "byteLength": {}}})", all.empty() ? "" : ",",
                             all.size(), buffer.size());
        all += buffer;
    }
    folder.write("figure.bin", all);
    return folder
        .write("figure.gltf", fmt::format(R"({{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0, {0}]}}],
        "nodes": [{1} {{"name": "skin", "mesh": 0, "skin": 0}}], "skins": [{{"joints": [{2}], "inverseBindMatrices": 3}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}}}]}}],
        "buffers": [{{"uri": "figure.bin", "byteLength": {3}}}], "bufferViews": [{4}], "accessors": [
        {{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {5}}},
        {{"bufferView": 1, "componentType": 5121, "type": "VEC4", "count": {5}}},
        {{"bufferView": 2, "componentType": 5126, "type": "VEC4", "count": {5}}},
        {{"bufferView": 3, "componentType": 5126, "type": "MAT4", "count": {0}}}]}})",
                                          bones.size(), nodes, joint_list, all.size(), views, 12 * bones.size()))
        .string();
}

class Animation : public ::testing::Test {
protected:
    LocalScene scene_with(const std::string& keys) {
        return LocalScene(scene_of(std::string(kFloor) + "[[character]]\nname = 'person'\n" + keys, folder));
    }

    /// Looks at every tick, since a pose moves on only when it is asked for.
    static void watch(LocalScene& local, int ticks, std::string json, const std::function<void()>& look = [] {}) {
        for (int tick = 0; tick < ticks; ++tick) {
            local.run(1, std::exchange(json, {}));
            static_cast<void>(local.view.drawables());
            look();
        }
    }

    static glm::vec3 place_of(const LocalScene& local, std::string_view bone) {
        const auto [x, y, z] =
            std::ranges::find(local.view.characters().front().bones, bone, &BonePose::name)->position;
        return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
    }

    content::Scratch folder;
    std::string run_ahead = R"({"walk": {"target": "person", "velocity": [0, 0, 6]}})";
    std::string halt = R"({"walk": {"target": "person"}})";
};

TEST_F(Animation, ASkeletonWithoutArmsIsRefusedWithTheBonesNamed) {
    const std::string keys = fmt::format("model = '{}'", write_figure(folder, stick_figure(false)));
    using ::testing::HasSubstr;
    EXPECT_THAT([&] { scene_with(keys); },
                ::testing::ThrowsMessage<InputError>(::testing::AllOf(
                    HasSubstr("character.model"), HasSubstr("left_upper_arm"), HasSubstr("\"spine\""))));
}

TEST_F(Animation, TheSkinFollowsTheRagdollDown) {
    LocalScene local = scene_with(fmt::format("model = '{}'", write_figure(folder, stick_figure(true))));
    watch(local, 5, "");
    EXPECT_NEAR(Measures(local.view, local.drawn("person")).box.high[1], 1.8, 0.05);
    watch(local, 20, run_ahead);
    watch(local, 180, R"({"ragdoll": {"target": "person"}})");
    const Box box = Measures(local.view, local.drawn("person")).box;
    EXPECT_LT(box.high[1], 0.7);
    EXPECT_GT(box.low[2], 1);
}

TEST_F(Animation, ADanglingChainSwingsKeepsItsLengthAndComesToRest) {
    const std::string file = write_figure(folder, stick_figure(true));
    LocalScene stiff = scene_with(fmt::format("model = '{}'", file));
    LocalScene loose = scene_with(fmt::format("model = {{ mesh = '{}', dangling = ['braid1'] }}", file));
    float swing = 0;
    float widest = 0;
    const auto play = [&](int ticks, std::string json) {
        watch(loose, ticks, json, [&] {
            watch(stiff, 1, std::exchange(json, {}));
            swing = length(place_of(loose, "braid3") - place_of(stiff, "braid3"));
            widest = std::max(widest, swing);
            ASSERT_NEAR(length(place_of(loose, "braid3") - place_of(loose, "braid2")), 0.2, 0.005);
        });
    };
    play(5, "");
    play(30, run_ahead);
    EXPECT_GT(widest, 0.05);
    play(180, halt);
    EXPECT_LT(swing, 0.02);
}

TEST_F(Animation, ACapeStreamsBehindARunnerWithinItsRadiusAndHangsAgain) {
    LocalScene local = scene_with("cape = '#b02030'");
    const auto trail = [&] {
        std::vector<Drawable> cape = local.drawn("person");
        std::erase_if(cape,
                      [&](const Drawable& part) { return local.view.find_material(part.material)->name != "cape"; });
        EXPECT_EQ(cape.size(), 1U);
        return place_of(local, "chest")[2] - Measures(local.view, cape).box.low[2];
    };
    watch(local, 90, "");
    const float hanging = trail();
    watch(local, 90, run_ahead, [&] { ASSERT_LT(trail(), hanging + 1.1); });
    EXPECT_GT(trail(), hanging + 0.2);
    watch(local, 240, halt);
    EXPECT_NEAR(trail(), hanging, 0.08);
}

}  // namespace
}  // namespace crumple::client
