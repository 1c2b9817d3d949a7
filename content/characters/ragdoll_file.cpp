#include "content/characters/ragdoll_file.h"

#include "content/reading/common_keys.h"
#include "content/text/text.h"
#include "sim/characters/ragdoll_type.h"

namespace crumple::content {
namespace {

constexpr Range kLimbPlace{-20, 20, "m"};
constexpr Range kLimbSize{0.01, 10, "m"};
constexpr Range kLimbAngle{-175, 175, "degrees"};
constexpr Range kLimbTorque{0, 100'000, "N m"};

/// Reads one [[limb]], or the mirror image of one.
class LimbReader {
public:
    LimbReader(const Field& table, const RagdollDraft& earlier, double scale, std::string_view side)
        : table_(table), earlier_(earlier), scale_(scale), side_(side) {}

    LimbDraft read() {
        sim::Limb& limb = draft_.limb;
        limb.name = side_ + table_["name"].name();
        if (find(limb.name)) table_["name"].fail("is that of an earlier limb");
        draft_.from = mirrored(table_["from"].vec3(kLimbPlace)) * scale_;
        draft_.to = mirrored(table_["to"].vec3(kLimbPlace)) * scale_;
        if (length(draft_.to - draft_.from) < 0.001) table_["to"].fail("must differ from `from`");
        read_shape();
        table_["weight"].read(limb.weight, {0.001, 10'000, ""});
        table_["detail"].read(limb.least_detail, {"high", "medium", "low"});
        if (earlier_.limbs.empty()) {
            if (table_["parent"]) table_["parent"].fail("cannot be set for the first limb");
        } else {
            read_joint();
        }
        return draft_;
    }

private:
    Vec3d mirrored(Vec3d vector) const { return {side_ == "right_" ? -vector.x : vector.x, vector.y, vector.z}; }
    Vec3d direction(const Field& field) const { return mirrored(to_double(field.direction())); }

    std::optional<std::uint16_t> find(const std::string& name) const {
        const auto found =
            std::ranges::find(earlier_.limbs, name, [](const LimbDraft& each) { return each.limb.name; });
        if (found == earlier_.limbs.end()) return std::nullopt;
        return static_cast<std::uint16_t>(found - earlier_.limbs.begin());
    }

    void read_shape() {
        if (table_.one_of({"radius", "box"}) == 1) {
            draft_.shape = sim::BoxDef{from_double<sim::Length>(table_["box"].vec3(kLimbSize) * scale_)};
            return;
        }
        draft_.radius = std::max(table_["radius"].number(kLimbSize) * scale_, 0.011);
        if (table_["width"]) draft_.width = table_["width"].number(kLimbSize) * scale_;
    }

    void read_joint() {
        sim::Limb& limb = draft_.limb;
        const std::string& parent = table_["parent"].name();
        const std::optional<std::uint16_t> index = find(side_ + parent) ? find(side_ + parent) : find(parent);
        if (!index) table_["parent"].fail("no earlier limb is named " + in_quotes(parent));
        limb.parent = *index;
        limb.is_hinge = table_.one_of({"cone", "hinge"}) == 1;
        if (const Field range = table_[limb.is_hinge ? "hinge" : "twist"]) {
            const std::vector<Field> ends = range.items(2, "[least, most]");
            limb.limits = {ends[0].angle(kLimbAngle), ends[1].angle(kLimbAngle)};
            if (limb.limits.low > limb.limits.high) range.fail("must have the lesser angle first");
            if (!limb.is_hinge && side_ == "right_") limb.limits = {-limb.limits.high, -limb.limits.low};
        }
        if (limb.is_hinge) {
            draft_.guide = direction(table_["bends"]);
        } else {
            limb.cone = table_["cone"].angle({0, 170, "degrees"});
            if (table_["cone_axis"]) draft_.guide = direction(table_["cone_axis"]);
        }
        table_["friction"].read(limb.friction, kLimbTorque);
        table_["strength"].read(limb.strength, kLimbTorque);
        draft_.standing = stance(table_["stand"]);
        draft_.crouching = stance(table_["crouch"]);
    }

    LimbDraft::Stance stance(const Field& field) const {
        if (!field) return {};
        if (draft_.limb.is_hinge) return {.bend = field.angle(kLimbAngle)};
        return {.direction = direction(field)};
    }

    const Field& table_;
    const RagdollDraft& earlier_;
    double scale_;
    std::string side_;
    LimbDraft draft_;
};

}  // namespace

RagdollDraft read_ragdoll(const Field& name, double height, SceneBuilder& builder) {
    const Document document = name ? name.open("ragdolls") : open_document("humanoid", "ragdolls");
    const Field root(document);
    root.allow_keys({"height", "friction", "restitution", "surface", "self_collision", "limb"});
    const double scale = root["height"] ? height / root["height"].number({0.2, 20, "m"}) : 1;
    RagdollDraft draft{.material = read_material(root, builder)};
    root["self_collision"].read(draft.self_collision);
    for (const Field& table : root["limb"].items()) {
        table.allow_keys({"name", "mirror", "parent", "detail", "from", "to", "radius", "width", "box", "weight",
                          "cone", "cone_axis", "twist", "hinge", "bends", "friction", "strength", "stand", "crouch"});
        bool is_pair = false;
        table["mirror"].read(is_pair);
        for (const std::string_view side : is_pair ? Keys{"left_", "right_"} : Keys{""}) {
            if (draft.limbs.size() == sim::RagdollType::kMaxLimbs) table.fail("is past the limit of 64 limbs");
            draft.limbs.push_back(LimbReader(table, draft, scale, side).read());
        }
    }
    if (draft.limbs.empty()) root["limb"].fail("a ragdoll needs at least one limb");
    return draft;
}

}  // namespace crumple::content
