#include "content/characters/bone_map.h"

#include <functional>
#include <set>

#include "content/text/text.h"

namespace crumple::content {
namespace {

using Chain = std::vector<std::uint32_t>;

class HumanoidFinder {
public:
    explicit HumanoidFinder(const Model& model) : model_(model) {
        // Bones that move nothing, such as an animator's controls, are no part of the body.
        for (const ModelNode& node : model.nodes) {
            for (const ModelVertex& vertex : node.mesh.vertices) {
                for (const BoneWeight& pull : vertex.bones) {
                    if (pull.weight > 0) deforming_.insert(pull.node);
                }
            }
        }
    }

    BoneMap find() {
        const auto foot = [&](double side) {
            return furthest({0, -1, 0}, [&](std::uint32_t bone) { return place(bone).x * side > 0.01; });
        };
        const auto left_foot = foot(1);
        const auto right_foot = foot(-1);
        const auto hips = fork(left_foot, right_foot);
        if (!hips) return {};
        add_leg("left_", below(*hips, *left_foot));
        add_leg("right_", below(*hips, *right_foot));
        map_["pelvis"] = *hips;

        const auto is_in_body = [&](std::uint32_t bone) {
            return std::ranges::none_of(branches_,
                                        [&](std::uint32_t branch) { return is_under(model_, bone, branch); });
        };
        const auto left_hand = furthest({1, 0, 0}, is_in_body);
        const auto right_hand = furthest({-1, 0, 0}, is_in_body);
        const auto chest = fork(left_hand, right_hand);
        if (!chest || *chest == *hips) return map_;
        add_arm("left_", below(*chest, *left_hand));
        add_arm("right_", below(*chest, *right_hand));
        // Some rigs hang the spine beside the hips, not from them.
        const std::uint32_t root = fork(hips, chest).value_or(*hips);
        const Chain spine = below(root, *chest);
        if (spine.empty()) return map_;
        map_["chest"] = spine[std::min(spine.size() / 2, spine.size() - 1)];
        if (spine.size() > 1) map_["belly"] = spine.front();

        const auto crown =
            furthest({0, 1, 0}, [&](std::uint32_t bone) { return is_in_body(bone) && is_under(model_, bone, *chest); });
        if (crown) add_head(below(*chest, *crown));
        return map_;
    }

private:
    Vec3d place(std::uint32_t bone) const { return model_.nodes[bone].frame.origin; }

    std::optional<std::uint32_t> furthest(Vec3d direction, const std::function<bool(std::uint32_t)>& counts) const {
        std::optional<std::uint32_t> best;
        for (const std::uint32_t bone : deforming_) {
            if (counts(bone) && (!best || dot(place(bone) - place(*best), direction) > 0)) best = bone;
        }
        return best;
    }

    /// The last node that both are under.
    std::optional<std::uint32_t> fork(std::optional<std::uint32_t> first, std::optional<std::uint32_t> second) const {
        if (!second) return std::nullopt;
        while (first && !is_under(model_, *second, *first)) first = model_.nodes[*first].parent;
        return first;
    }

    /// The way down from under `top` to `end`, without the bones that only share out a limb's twist.
    Chain below(std::uint32_t top, std::uint32_t end) const {
        Chain chain;
        for (std::uint32_t bone = end; bone != top; bone = *model_.nodes[bone].parent) {
            const std::string name = lower_case(model_.nodes[bone].name);
            const bool is_helper =
                name.find("twist") != std::string::npos || name.ends_with(".l.001") || name.ends_with(".r.001");
            if (!is_helper) chain.push_back(bone);
        }
        std::ranges::reverse(chain);
        return chain;
    }

    /// An arm's or a leg's two long bones are the longest two in a row. `names` are the bone before, those two, and
    /// the two after.
    void add_long_bones(const std::string& side, const Chain& chain, const std::array<std::string_view, 5>& names) {
        if (chain.empty()) return;
        branches_.push_back(chain.front());
        const auto span = [&](std::size_t index) { return length(place(chain[index + 1]) - place(chain[index])); };
        std::size_t first = 0;
        for (std::size_t index = 1; index + 2 < chain.size(); ++index) {
            if (span(index) * span(index + 1) > span(first) * span(first + 1)) first = index;
        }
        for (std::size_t slot = first == 0 ? 1 : 0; slot < names.size() && first + slot <= chain.size(); ++slot) {
            if (!names[slot].empty()) map_[side + std::string(names[slot])] = chain[first + slot - 1];
        }
    }

    void add_leg(const std::string& side, const Chain& chain) {
        add_long_bones(side, chain, {"", "thigh", "shin", "foot", "toes"});
    }
    void add_arm(const std::string& side, const Chain& chain) {
        add_long_bones(side, chain, {"collar", "upper_arm", "forearm", "hand", ""});
    }

    void add_head(const Chain& chain) {
        if (chain.empty()) return;
        const auto named = std::ranges::find_if(chain, [&](std::uint32_t bone) {
            return lower_case(model_.nodes[bone].name).find("head") != std::string::npos;
        });
        const std::uint32_t head = named != chain.end() ? *named : chain[std::min<std::size_t>(1, chain.size() - 1)];
        map_["head"] = head;
        if (head != chain.front()) map_["neck"] = chain.front();
    }

    const Model& model_;
    std::set<std::uint32_t> deforming_;
    /// The first bone of each arm and leg.
    Chain branches_;
    BoneMap map_;
};

}  // namespace

bool is_under(const Model& model, std::uint32_t node, std::uint32_t ancestor) {
    while (node > ancestor && model.nodes[node].parent) node = *model.nodes[node].parent;
    return node == ancestor;
}

BoneMap map_humanoid(const Model& model) { return HumanoidFinder(model).find(); }

}  // namespace crumple::content
