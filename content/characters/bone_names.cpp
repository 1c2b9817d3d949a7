#include "content/characters/bone_names.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "content/text/text.h"

namespace crumple::content {
namespace {

/// In lower case, without its namespace, numbers and separators: "rig:LeftUpLeg.001" has left, up and leg.
std::vector<std::string> words_of_bone(std::string_view name) {
    const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    name.remove_prefix(name.find_last_of(":|") + 1);
    std::vector<std::string> words;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (!is_upper(name[at]) && !is_lower(name[at])) continue;
        const char before = at > 0 ? name[at - 1] : ' ';
        const char after = at + 1 < name.size() ? name[at + 1] : ' ';
        const bool goes_on =
            is_lower(name[at]) ? is_lower(before) || is_upper(before) : is_upper(before) && !is_lower(after);
        if (!goes_on) words.emplace_back();
        words.back() += lower_case(name.substr(at, 1));
    }
    return words;
}

BoneName::Part part_called(const std::string& word) {
    using enum BoneName::Part;
    static const std::map<std::string, BoneName::Part> parts{
        {"hips", kPelvis},      {"hip", kPelvis},        {"pelvis", kPelvis},     {"spine", kSpine},
        {"chest", kSpine},      {"upperchest", kSpine},  {"torso", kSpine},       {"abdomen", kSpine},
        {"waist", kSpine},      {"belly", kSpine},       {"body", kSpine},        {"neck", kNeck},
        {"head", kHead},        {"shoulder", kCollar},   {"clavicle", kCollar},   {"collar", kCollar},
        {"uparm", kUpperArm},   {"armupper", kUpperArm}, {"upperarm", kUpperArm}, {"forearm", kForearm},
        {"lowerarm", kForearm}, {"armlower", kForearm},  {"elbow", kForearm},     {"hand", kHand},
        {"wrist", kHand},       {"arm", kArm},           {"thigh", kThigh},       {"upleg", kThigh},
        {"upperleg", kThigh},   {"legupper", kThigh},    {"shin", kShin},         {"calf", kShin},
        {"lowerleg", kShin},    {"leglower", kShin},     {"knee", kShin},         {"foot", kFoot},
        {"ankle", kFoot},       {"toe", kToes},          {"toes", kToes},         {"ball", kToes},
        {"leg", kLeg}};
    const auto found = parts.find(word);
    return found == parts.end() ? kUnknown : found->second;
}

}  // namespace

BoneName parse_bone_name(std::string_view name) {
    // What exporters put around every name: "mixamorigHips", "DEF-spine", "J_Bip_C_Hips", "CC_Base_Hip", "LeftToeBase".
    constexpr std::array<std::string_view, 13> kFiller{"mixamorig", "def",  "j",     "bip", "c",    "cc",      "b",
                                                       "base",      "bone", "joint", "jnt", "bind", "skeleton"};
    BoneName parsed;
    std::string rest;
    for (const std::string& word : words_of_bone(name)) {
        if (word == "l" || word == "left") {
            parsed.side = BoneName::Side::kLeft;
        } else if (word == "r" || word == "right") {
            parsed.side = BoneName::Side::kRight;
        } else if (std::ranges::count(kFiller, word) == 0) {
            rest += word;
        }
    }
    parsed.part = part_called(rest);
    return parsed;
}

}  // namespace crumple::content
