#include "content/characters/bone_form.h"

#include <functional>

#include "content/text/text.h"

namespace crumple::content {
namespace {

using Chain = std::vector<std::uint32_t>;

class FormFinder {
public:
    explicit FormFinder(const SkeletonSurvey& skeleton) : skeleton_(skeleton), model_(skeleton.model) {}

    BoneMap find() {
        std::array<Chain, 2> legs = lowest_chains();
        if (legs[0].empty() || legs[1].empty()) return {};
        // Feet that an animator places by hand hang from the root, and the legs above them end at the shins.
        const double height = skeleton_.flesh.size().y;
        if (place(legs[0].front()).y < 0.15 * height) {
            branches_ = {legs[0].front(), legs[1].front()};
            const std::array<Chain, 2> above = lowest_chains();
            if (!above[0].empty() && !above[1].empty() && place(above[0].back()).y < 0.35 * height &&
                above[0].size() > 1) {
                for (std::size_t side = 0; side < 2; ++side)
                    legs[side].insert(legs[side].begin(), above[side].begin(), above[side].end());
            }
        }
        const std::uint32_t hips = *fork(legs[0].front(), legs[1].front());
        add_leg("left_", legs[0]);
        add_leg("right_", legs[1]);
        map_["pelvis"] = hips;

        const auto left_hand = furthest({1, 0, 0}, [&](std::uint32_t bone) { return is_on_side(bone, 1); });
        const auto right_hand = furthest({-1, 0, 0}, [&](std::uint32_t bone) { return is_on_side(bone, -1); });
        const auto chest = fork(left_hand, right_hand);
        if (!chest) return map_;
        add_arm("left_", below(*chest, *left_hand));
        add_arm("right_", below(*chest, *right_hand));
        // Some rigs hang the spine beside the hips, not from them.
        const std::uint32_t root = fork(hips, chest).value_or(hips);
        const Chain spine = below(root, *chest);
        if (!spine.empty()) map_["chest"] = spine[spine.size() / 2];
        if (spine.size() > 1) map_["belly"] = spine.front();

        const auto crown =
            furthest({0, 1, 0}, [&](std::uint32_t bone) { return is_in_body(bone) && is_under(model_, bone, *chest); });
        if (crown) add_head(below(*chest, *crown));
        return map_;
    }

private:
    Vec3d place(std::uint32_t bone) const { return skeleton_.place(bone); }

    bool is_in_body(std::uint32_t bone) const {
        return std::ranges::none_of(branches_, [&](std::uint32_t branch) { return is_under(model_, bone, branch); });
    }
    bool is_on_side(std::uint32_t bone, double side) const { return place(bone).x * side > 0.01 && is_in_body(bone); }

    /// The ways down to the lowest bone on the left and on the right, from where they part.
    std::array<Chain, 2> lowest_chains() const {
        const auto left = furthest({0, -1, 0}, [&](std::uint32_t bone) { return is_on_side(bone, 1); });
        const auto right = furthest({0, -1, 0}, [&](std::uint32_t bone) { return is_on_side(bone, -1); });
        const auto top = fork(left, right);
        if (!top) return {};
        return {below(*top, *left), below(*top, *right)};
    }

    std::optional<std::uint32_t> furthest(Vec3d direction, const std::function<bool(std::uint32_t)>& counts) const {
        std::optional<std::uint32_t> best;
        for (const std::uint32_t bone : skeleton_.bones) {
            if (!skeleton_.deforms(bone)) continue;
            if (counts(bone) && (!best || dot(place(bone) - place(*best), direction) > 0)) best = bone;
        }
        return best;
    }

    std::optional<std::uint32_t> fork(std::optional<std::uint32_t> first, std::optional<std::uint32_t> second) const {
        return skeleton_.fork(first, second);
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

    const SkeletonSurvey& skeleton_;
    const Model& model_;
    /// The first bone of each arm and leg.
    Chain branches_;
    BoneMap map_;
};

}  // namespace

BoneMap map_by_form(const SkeletonSurvey& skeleton) { return FormFinder(skeleton).find(); }

}  // namespace crumple::content
