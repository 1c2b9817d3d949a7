#include "crumple/world.h"

#include "content/scene/load_scene.h"
#include "content/text/files.h"
#include "protocol/codec/flat.h"
#include "server/bindings/to_value.h"
#include "server/replay/recorder.h"
#include "server/world/world_commands.h"
#include "sim/world/snapshot.h"

namespace crumple {
namespace {

struct SavedWorld {
    /// Of the scene's entities, by which a world knows its own.
    std::vector<std::string> scene;
    sim::Snapshot snapshot;
    /// Without the scene's blobs.
    protocol::LookSet looks;

    CRUMPLE_FIELDS(SavedWorld, scene, snapshot, looks)
};

sim::Execution execution_of(const WorldOptions& options) {
    if (options.threads < 1 || options.threads > sim::limits::kMaxThreads)
        throw InputError("threads must be from 1 to 64");
    return {.threads = options.threads};
}

}  // namespace

struct World::Implementation {
    Implementation(content::LoadedScene loaded, const WorldOptions& options)
        : execution(execution_of(options)),
          plan(server::plan_of(loaded)),
          scene_looks(std::move(loaded.looks)),
          game(std::make_unique<server::GameWorld>(sim::World(loaded.scene, execution), plan, scene_looks)) {}
    ~Implementation() {
        if (recorder) recorder->close(game->world());
    }

    std::vector<std::string> scene_names() const {
        std::vector<std::string> names;
        names.reserve(plan.entities.size());
        for (const sim::EntityRecord& entity : plan.entities) names.push_back(entity.def.name);
        return names;
    }

    protocol::LookSet all_looks() const {
        protocol::LookSet looks = scene_looks;
        looks.merge(added_looks);
        return looks;
    }

    sim::Execution execution;
    server::SessionPlan plan;
    protocol::LookSet scene_looks;
    protocol::LookSet added_looks;
    std::unique_ptr<server::GameWorld> game;
    std::optional<server::Recorder> recorder;
};

World::World(std::unique_ptr<Implementation> implementation) : implementation_(std::move(implementation)) {}
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

World World::load(std::string_view scene, const WorldOptions& options) {
    return World(std::make_unique<Implementation>(content::load_scene(scene), options));
}

World World::parse(std::string_view toml, const std::string& folder, const WorldOptions& options) {
    return build(content::parse_toml(toml, "scene"), folder, options);
}

World World::build(const tables::Scene& scene, const std::string& folder, const WorldOptions& options) {
    return build(server::to_value(scene), folder, options);
}

World World::build(content::Value scene, const std::string& folder, const WorldOptions& options) {
    const std::filesystem::path from = content::resolve_path({}, folder.empty() ? "." : folder);
    const content::Document document{
        .source = "scene", .folder = from, .root = std::move(scene), .scene_folders = {from}};
    return World(std::make_unique<Implementation>(content::load_scene(document), options));
}

void World::step() {
    Implementation& own = *implementation_;
    own.game->step();
    const server::GameWorld::Step& step = own.game->last_step();
    own.added_looks.merge(step.looks);
    own.added_looks.forget(step.forgotten);
    if (!own.recorder) return;
    if (!step.looks.empty()) own.recorder->add_looks(step.looks);
    own.recorder->record(own.game->world(), step.commands, 0, {.senders = step.senders()});
}

std::span<const GameEvent> World::events() const { return game_world().events(); }
std::uint64_t World::hash() const { return game_world().world().hash(); }

std::vector<std::uint8_t> World::save() const {
    const Implementation& own = *implementation_;
    return protocol::encode(SavedWorld{own.scene_names(), own.game->world().snapshot(), own.added_looks});
}

void World::restore(std::span<const std::uint8_t> saved) {
    Implementation& own = *implementation_;
    SavedWorld read = protocol::decode<SavedWorld>(saved);
    if (read.scene != own.scene_names()) throw InputError("what was saved is of another scene");
    sim::World world(read.snapshot, own.execution);
    stop_recording();
    own.added_looks = std::move(read.looks);
    protocol::LookSet bindings{own.scene_looks.bindings};
    bindings.merge({own.added_looks.bindings});
    own.game = std::make_unique<server::GameWorld>(std::move(world), own.plan, bindings);
}

void World::record(const std::string& file) {
    stop_recording();
    Implementation& own = *implementation_;
    own.recorder.emplace(own.game->world(), server::RecorderOptions::offline(content::resolve_path({}, file)),
                         own.all_looks());
}

void World::stop_recording() {
    std::optional<server::Recorder>& recorder = implementation_->recorder;
    if (!recorder) return;
    recorder->close(game_world().world());
    const server::RecorderStatus status = recorder->status();
    recorder.reset();
    status.throw_if_failed();
}

server::GameWorld& World::game_world() const { return *implementation_->game; }

void World::submit(const content::Value& command) {
    server::GameWorld& world = game_world();
    const std::size_t before = world.waiting();
    try {
        server::require_room_for_rules(world);
        for (const content::Document& document : server::split_batch({"command", {}, command}))
            server::read_world_command(document, world.finder())(world, "rules");
    } catch (const InputError&) {
        world.truncate_queue(before);
        throw;
    }
}

void World::refuse(const InputError& mistake, std::string_view /*action*/, std::int64_t /*id*/) { throw mistake; }

std::vector<std::string> World::seat_names() const {
    std::vector<std::string> names;
    for (const sim::EntityId seat : implementation_->plan.seats)
        names.push_back(game_world().scene_entities().find(seat)->def.name);
    return names;
}

}  // namespace crumple
