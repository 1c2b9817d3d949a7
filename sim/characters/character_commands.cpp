#include "sim/characters/character_commands.h"

#include <functional>
#include <optional>

#include "sim/characters/walker.h"
#include "sim/core/blast.h"
#include "sim/core/blast_cover.h"
#include "sim/core/world_core.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

bool is_chassis(const WorldCore& core, BodyId body) {
    const BodyRecord& record = core.record_of(body);
    return record.part.empty() && core.find_entity(record.entity)->kind.holds<VehicleDef>();
}

// The nearest chassis within reach of the point for which is_free() holds, or BodyId::kNone.
BodyId chassis_in_reach(const WorldCore& core, const WorldPoint& point, const std::function<bool(BodyId)>& is_free) {
    BodyId nearest = BodyId::kNone;
    Length reach = EnterVehicle::kReach;
    for (const BodyId body : core.dynamics().bodies_near(point, reach)) {
        if (!is_chassis(core, body) || !is_free(body)) continue;
        const Length distance = core.dynamics().nearest_surface(body, point).distance;
        if (distance >= reach) continue;
        reach = distance;
        nearest = body;
    }
    return nearest;
}

// The first place for the feet that has room and no wall on the way to it: left, right, behind, ahead, on top.
std::optional<WorldPoint> way_out_of(const Dynamics& dynamics, const Body& chassis, const Convex& figure,
                                     const Filter& filter) {
    constexpr Length kClearance = 0.1_m;
    const Aabb around = chassis.shape->bounds().transformed({chassis.basis});
    const Aabb& bounds = chassis.shape->bounds();
    const Offset reach = bounds.size() / 2;
    const Length aside = figure.view().radius + kClearance;
    const Offset middle = around.centre();
    const auto beside = [&](const Direction& side, Length distance) {
        const Offset place = middle + along(direction_of(Direction{side.x, {}, side.z}), distance + aside);
        return Offset{place.x, around.low.y + kClearance, place.z};
    };
    const Basis& axes = chassis.basis;
    for (const Offset& feet : {beside(axes.x, reach.x), beside(-axes.x, reach.x), beside(-axes.z, reach.z),
                               beside(axes.z, reach.z), Offset{middle.x, around.high.y + kClearance, middle.z}}) {
        const Offset waist = feet + figure.bounds().centre();
        const Polar<Length> way = polar(waist - middle);
        if (dynamics.overlapping(figure, {chassis.origin + feet}, {filter}).empty() &&
            !dynamics.cast_ray(chassis.origin + middle, way.direction, way.length, {filter, chassis.id})) {
            return chassis.origin + feet;
        }
    }
    return std::nullopt;
}

class CharacterCommandRunner {
public:
    explicit CharacterCommandRunner(CharacterRoster& roster) : roster_(roster), core_(roster.core) {}

    void operator()(const CharacterCommand& own) { std::visit(*this, own); }

    void operator()(const Walk& walk) { intend(target_of(walk.target), walk.intent); }

    void operator()(const EnterVehicle& command) {
        Character& character = target_of(command.target);
        require(character.state.is_on_foot(), "the character is not on foot");
        const BodyId chassis =
            command.vehicle == EntityId::kNone ? nearest_free_chassis(character) : core_.main_body(command.vehicle);
        require(chassis != BodyId::kNone,
                command.vehicle == EntityId::kNone ? "no free vehicle is within reach" : "the vehicle does not exist");
        require(is_chassis(core_, chassis), "only a vehicle can be entered");
        require(is_free(chassis), "someone is in that vehicle");
        enter(character, chassis);
    }

    void operator()(const LeaveVehicle& command) {
        Character& character = target_of(command.target);
        require(character.state.vehicle != BodyId::kNone, "the character is not in a vehicle");
        require(leave(character), "there is no room to get out");
    }

    void operator()(const Ragdoll& command) {
        Character& character = target_of(command.target);
        roster_.ragdolls.let_fall(character.def, character.state, command);
        roster_.publish(character);
    }

    void operator()(const GetUp& command) {
        Character& character = target_of(command.target);
        require(character.state.is_down(), "the character is not down");
        roster_.stand(character);
        roster_.publish(character);
    }

    void operator()(const PlayCharacter& play) {
        Character& character = target_of(play.target);
        CharacterState& state = character.state;
        const bool jumps = !std::exchange(state.holds_jump, play.jump) && play.jump;
        const bool uses = !std::exchange(state.holds_use, play.use) && play.use;
        if (state.is_down() && jumps) return (*this)(GetUp{play.target});
        if (uses && state.vehicle != BodyId::kNone) {
            leave(character);
        } else if (uses && state.is_on_foot() && nearest_free_chassis(character) != BodyId::kNone) {
            enter(character, nearest_free_chassis(character));
        }
        if (core_.dynamics().find(state.vehicle) != nullptr)
            return core_.tell_systems({VehicleCommand{Drive{core_.entity_of(state.vehicle), play.controls}}});
        const Polar<Tuning> stick = polar(Vec3<Tuning>{play.x, {}, play.z});
        const int slowing = play.posture == Posture::kStand ? 1 : play.posture == Posture::kCrouch ? 2 : 5;
        const Speed pace = character.build.run_speed * std::min(stick.length, Tuning::one()) / slowing;
        intend(character, {along(stick.direction, pace), jumps || (play.jump && state.intent.jump), play.posture});
    }

    void operator()(const Teleport& teleport) {
        Character* character = roster_.find(core_.main_body(teleport.target));
        if (character == nullptr) return;
        roster_.stand(*character);
        CharacterState& state = character->state;
        state.feet = teleport.pose.position;
        state.heading = heading_of(teleport.pose.rotation);
        state.launch(state.own_velocity);
        roster_.publish(*character);
    }

    void operator()(const SetVelocity& set) {
        Character* character = roster_.find(core_.main_body(set.target));
        if (character == nullptr) return;
        if (character->state.is_on_foot()) character->state.launch(set.velocity);
        for (const BodyId limb : character->state.limbs) {
            if (core_.dynamics().find(limb) != nullptr) core_.dynamics().set_velocity(limb, set.velocity, {});
        }
    }

    void operator()(const Impact& impact) {
        if (Character* character = roster_.find(core_.main_body(impact.target)))
            roster_.knock_down(*character, impact.speed, impact.by);
    }

    // A ragdoll's limbs are then pushed as any other bodies are.
    void operator()(const Explode& blast) {
        if (roster_.all.empty()) return;
        const BlastCover cover(core_, blast);
        for (auto& [id, character] : roster_.all) {
            if (!character.state.is_on_foot()) continue;
            const Number strength =
                blast_strength(blast, core_.dynamics().nearest_surface(id, blast.position).distance);
            if (strength == Number{}) continue;
            const ConvexView& solid = character.build.solid(character.state.posture)->core();
            const Direction away = direction_of(offset_between(blast.position, character.state.feet + solid.centre));
            const Area area = exposed_area(solid, away) * cover.exposure(core_.dynamics().body(id), solid);
            if (area == Area{}) continue;
            const Speed blow = to<Speed>(blast.impulse * area * strength / character.build.mass);
            if (!roster_.knock_down(character, blow, blast.by))
                knock(character.state, along(away, std::min(blow, limits::kSpeed)));
        }
    }

    template <class Other>
    void operator()(const Other& /*command*/) {}

private:
    Character& target_of(EntityId target) {
        Character* character = roster_.find(core_.main_body(target));
        require(character != nullptr, "the target must be a character");
        return *character;
    }

    static void intend(Character& character, Intent intent) {
        if (!character.state.is_on_foot()) return;
        intent.velocity.y = {};
        const Polar<Speed> pace = polar(intent.velocity);
        if (pace.length > Intent::kFastest) intent.velocity = along(pace.direction, Intent::kFastest);
        character.state.intent = intent;
    }

    bool is_free(BodyId chassis) const {
        return std::ranges::none_of(roster_.all,
                                    [&](const auto& each) { return each.second.state.vehicle == chassis; });
    }

    BodyId nearest_free_chassis(const Character& character) const {
        return chassis_in_reach(core_, character.state.feet + Offset{{}, character.build.height / 2, {}},
                                [&](BodyId chassis) { return is_free(chassis); });
    }

    void enter(Character& character, BodyId chassis) {
        CRUMPLE_ASSERT(character.state.is_on_foot() && is_free(chassis));
        CharacterState& state = character.state;
        state.vehicle = chassis;
        state.intent = {};
        state.posture = Posture::kCrouch;
        state.footing = Footing::kGrounded;
        roster_.ride(character);
        roster_.publish(character);
    }

    bool leave(Character& character) {
        if (const Body* chassis = core_.dynamics().find(character.state.vehicle)) {
            const std::optional<WorldPoint> feet =
                way_out_of(core_.dynamics(), *chassis, character.build.space(Posture::kStand), character.def.filter);
            if (!feet) return false;
            character.state.feet = *feet;
        }
        roster_.stand(character);
        roster_.publish(character);
        return true;
    }

    CharacterRoster& roster_;
    WorldCore& core_;
};

}  // namespace

void apply_to_characters(CharacterRoster& roster, const Command& command) {
    std::visit(CharacterCommandRunner(roster), command.action);
}

}  // namespace crumple::sim
