#include <charconv>

#include "content/geometry/numbers.h"
#include "crumple/rules.h"
#include "protocol/replication/real_numbers.h"
#include "server/sessions/respawning.h"
#include "server/sessions/session_commands.h"
#include "sim/core/world_core.h"
#include "sim/world/systems.h"

namespace crumple {
namespace {

/// In one tick.
constexpr std::size_t kMaxRuleCommands = 1 << 18;

void issue(server::Session& session, sim::Command command) {
    if (!session.submit(std::move(command), {}, std::nullopt, kMaxRuleCommands)) {
        throw InputError("the rules have issued too many commands in one tick");
    }
}

/// Returns whether the entity is there.
template <class Action, class... Rest>
bool issue_to(server::Session& session, std::string_view entity, const Rest&... rest) {
    const std::optional<sim::EntityId> id = session.world().find_entity(entity);
    if (id) issue(session, {Action{*id, rest...}});
    return id.has_value();
}

sim::WorldPoint point_of(const std::array<double, 3>& position) {
    constexpr content::Range kRange = content::ranges::kCoordinate;
    for (const double part : position) {
        if (!kRange.contains(part)) throw InputError("each part of a position must be " + kRange.describe());
    }
    return content::from_double<sim::Coordinate>(content::Vec3d{position[0], position[1], position[2]});
}

sim::Pose exact_pose(const EntityPose& pose) {
    const auto [x, y, z, w] = pose.rotation;
    const double size = std::sqrt(x * x + y * y + z * z + w * w);
    if (!std::isnormal(size)) throw InputError("a rotation must be a quaternion that is not zero");
    const auto part = [size](double value) { return content::from_double<sim::Ratio>(value / size); };
    return {point_of(pose.position), sim::normalised({part(x), part(y), part(z), part(w)})};
}

EntityPose real_pose(const sim::Pose& pose) {
    using protocol::real;
    const sim::Quat& turn = pose.rotation;
    return {real(pose.position), {real(turn.x), real(turn.y), real(turn.z), real(turn.w)}};
}

}  // namespace

std::int64_t Game::tick() const { return session_->world().tick(); }
int Game::tick_rate() const { return session_->world().settings().tick_rate; }
bool Game::is_draining() const { return session_->is_draining(); }

std::string Game::data(const std::string& key) const {
    const auto& fresh = session_->dispatcher().fresh_data();
    if (const auto found = fresh.find(key); found != fresh.end()) return found->second;
    const auto& stored = session_->world().structure().data();
    const auto found = stored.find(key);
    return found == stored.end() ? "" : found->second.value;
}

void Game::set_data(const std::string& key, const std::string& value) {
    if (key.empty() || key.size() > sim::limits::kNameBytes || value.size() > sim::SetData::kMaxValueBytes) {
        throw InputError("a key has from 1 to 1,024 bytes, and a value at most 65,536");
    }
    if (data(key) == value) return;
    issue(*session_, {sim::SetData{key, value}});
    session_->dispatcher().fresh_data()[key] = value;
}

std::int64_t Game::integer(const std::string& key) const {
    const std::string text = data(key);
    std::int64_t value = 0;
    return std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size() ? value : 0;
}

void Game::set_integer(const std::string& key, std::int64_t value) { set_data(key, std::to_string(value)); }

std::vector<std::string> Game::entities() const {
    std::vector<std::string> names;
    for (const auto& [id, entity] : session_->world().structure().entities()) names.push_back(entity.def.name);
    return names;
}

std::vector<std::string> Game::seats() const {
    std::vector<std::string> names;
    for (const sim::EntityId seat : session_->seats().entities()) {
        if (const sim::EntityDef* def = session_->world().core().find_entity(seat)) names.push_back(def->name);
    }
    return names;
}

std::optional<EntityState> Game::find(std::string_view entity) const {
    const sim::World& world = session_->world();
    const std::optional<sim::EntityId> id = world.find_entity(entity);
    if (!id) return std::nullopt;
    const sim::Pose origin = world.core().find_entity(*id)->placement.pose;
    const sim::BodyId body = world.core().main_body(*id);
    const sim::BodyMotion motion = body == sim::BodyId::kNone ? sim::BodyMotion{origin} : world.motion(body);
    return EntityState{real_pose(motion.pose), protocol::real(motion.velocity), protocol::real(motion.angular_velocity),
                       real_pose(origin)};
}

std::optional<RayResult> Game::raycast(const std::array<double, 3>& from, const std::array<double, 3>& to,
                                       std::string_view ignore) const {
    const sim::WorldCore& core = session_->world().core();
    const sim::Polar<sim::Length> path = polar(offset_between(point_of(from), point_of(to)));
    if (path.length == sim::Length{}) return std::nullopt;
    const sim::QueryFilter filter{{.layers = 0xffffffff, .mask = 0xffffffff},
                                  core.main_body(core.entity_named(ignore).value_or(sim::EntityId::kNone))};
    const auto hit = session_->world().systems().vehicles.cast_ray(point_of(from), path, filter);
    if (!hit) return std::nullopt;
    return RayResult{core.find_entity(core.entity_of(hit->body))->name, protocol::real(hit->point),
                     protocol::real(hit->normal)};
}

void Game::command(std::string_view json) {
    const server::SessionCommand run = server::parse_session_command(
        json, [this](std::string_view name) { return server::find_record(*session_, name); }, session_->load_scene());
    if (!run(*session_, kMaxRuleCommands)) throw InputError("the rules have issued too many commands in one tick");
}

bool Game::spawn(const std::string& name, std::string_view like, const EntityPose& pose) {
    const std::optional<sim::EntityRecord> model = server::find_record(*session_, like);
    if (!model) return false;
    sim::EntityDef def = model->def;
    def.name = name;
    def.placement = {exact_pose(pose)};
    issue(*session_, {sim::Spawn{std::move(def)}});
    return true;
}

bool Game::remove(std::string_view entity) { return issue_to<sim::Remove>(*session_, entity); }
bool Game::repair(std::string_view entity) { return issue_to<sim::Repair>(*session_, entity); }

bool Game::teleport(std::string_view entity, const EntityPose& pose) {
    return issue_to<sim::Teleport>(*session_, entity, exact_pose(pose)) &&
           issue_to<sim::SetVelocity>(*session_, entity);
}

bool Game::reset(std::string_view entity) {
    std::vector<sim::Command> commands;
    const bool is_known = server::add_reset(session_->world(), session_->scene_entities(), entity, commands);
    for (sim::Command& command : commands) issue(*session_, std::move(command));
    return is_known;
}

void Game::reset_all() {
    // Their number follows from the scene's size, and is no mistake of the rules.
    for (sim::Command& command : server::reset_all(session_->world(), session_->scene_entities())) {
        session_->submit(std::move(command), {}, std::nullopt, SIZE_MAX);
    }
}

bool Game::respawn(std::string_view entity) {
    const sim::World& world = session_->world();
    const std::optional<sim::EntityId> id = world.find_entity(entity);
    const sim::Body* body = id ? world.core().dynamics().find(world.core().main_body(*id)) : nullptr;
    if (body == nullptr || body->is_static()) return reset(entity);
    const sim::Pose start =
        server::clear_start(world, *id, session_->seats().entities(), session_->submitted_teleports());
    return repair(entity) && issue_to<sim::Teleport>(*session_, entity, start) &&
           issue_to<sim::SetVelocity>(*session_, entity);
}

std::vector<Player> Game::players() const { return session_->players(); }

bool Game::assign_seat(std::string_view player_id, std::string_view entity) {
    const auto seat = entity.empty() ? sim::EntityId::kNone : session_->world().find_entity(entity);
    return seat && session_->assign_seat(player_id, *seat);
}

bool Game::kick(std::string_view player_id, const std::string& reason) { return session_->kick(player_id, reason); }
bool Game::send(std::string_view player_id, std::string_view message) { return session_->send(player_id, message); }
void Game::broadcast(std::string_view message) { session_->send(std::nullopt, message); }
void Game::change_scene(const std::string& scene) { session_->change_scene(session_->load_scene()(scene)); }
void Game::end(const std::string& reason) { session_->end(reason); }

}  // namespace crumple
