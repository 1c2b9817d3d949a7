#include "crumple/world_c.h"

#include "protocol/c_boundary.h"
#include "server/bindings/from_value.h"

struct crumple_world {  // NOLINT(readability-identifier-naming): C names it
    crumple::World world;
    std::string error;
    crumple::server::Arena events;
    crumple::server::Arena answer;
};

namespace crumple::server {
namespace {

std::string c_text(const char* text) { return text != nullptr ? text : ""; }

template <class Make>
crumple_world* make_c_world(char* error, std::size_t error_size, const Make& make) {
    try {
        return new crumple_world{make()};
    } catch (...) {
        protocol::c_boundary::write_exception(error, error_size);
        return nullptr;
    }
}

template <class Call, class Result = std::invoke_result_t<Call, World&>>
Result with_world(crumple_world* handle, const Call& call) {
    if (handle == nullptr) return {};
    handle->error.clear();
    try {
        return call(handle->world);
    } catch (const std::exception& failure) {
        handle->error = failure.what();
        return {};
    }
}

template <class Call>
std::int32_t succeeds_with(crumple_world* handle, const Call& call) {
    return with_world(handle, [&](World& world) { return call(world), 1; });
}

template <class CStruct>
const CStruct* c_struct_of(const content::Value& value, Arena& arena) {
    if (value.as<std::monostate>() != nullptr) return nullptr;
    auto* made = arena.make<CStruct>();
    from_value(value, *made, arena);
    return made;
}

/// The last answer goes only once this one is made, since the question may point into it.
template <class CStruct, class Query>
const CStruct* c_answer(crumple_world* handle, const Query& query) {
    return with_world(handle, [&](World& world) {
        const content::Value value = to_value(query(world), Zeros::kKeep);
        handle->answer.clear();
        return c_struct_of<CStruct>(value, handle->answer);
    });
}

template <class Call>
const std::string* c_bytes(crumple_world* handle, std::size_t* size, const Call& call) {
    const std::string* bytes = with_world(handle, [&](World& world) {
        const auto made = call(world);
        handle->answer.clear();
        return &handle->answer.keep({made.begin(), made.end()});
    });
    if (size != nullptr) *size = bytes != nullptr ? bytes->size() : 0;
    return bytes;
}

template <class CStruct>
content::Value keys_of_c(const CStruct* given) {
    if (given == nullptr) throw InputError("a struct is null");
    return to_value(*given);
}

/// The C++ struct of a query.
template <class Query, class CStruct>
Query query_of_c(const CStruct* given) {
    return from_value<Query>(keys_of_c(given));
}

const GameEvent& event_at(const World& world, std::size_t index) {
    if (index >= world.events().size()) throw InputError("there is no event with that index");
    return world.events()[index];
}

template <class CStruct>
const CStruct* c_event(crumple_world* handle, std::size_t index, std::string_view type) {
    return with_world(handle, [&](World& world) {
        const GameEvent& event = event_at(world, index);
        return event.type() == type ? c_struct_of<CStruct>(event.value(), handle->events) : nullptr;
    });
}

const char* or_empty(const std::string* text) { return text != nullptr ? text->c_str() : ""; }

}  // namespace

extern "C" {

crumple_world* crumple_world_load(const char* scene, int32_t threads, char* error, size_t error_size) {
    return make_c_world(error, error_size, [&] { return World::load(c_text(scene), {std::max(threads, 1)}); });
}

crumple_world* crumple_world_parse(const char* toml, const char* folder, int32_t threads, char* error,
                                   size_t error_size) {
    return make_c_world(error, error_size,
                        [&] { return World::parse(c_text(toml), c_text(folder), {std::max(threads, 1)}); });
}

crumple_world* crumple_world_build(const crumple_scene_table* scene, const char* folder, int32_t threads, char* error,
                                   size_t error_size) {
    return make_c_world(error, error_size,
                        [&] { return World::build(keys_of_c(scene), c_text(folder), {std::max(threads, 1)}); });
}

void crumple_world_destroy(crumple_world* world) { delete world; }
const char* crumple_world_error(const crumple_world* world) { return world != nullptr ? world->error.c_str() : ""; }

int32_t crumple_world_step(crumple_world* world) {
    return succeeds_with(world, [&](World& own) {
        world->events.clear();
        own.step();
    });
}

int64_t crumple_world_tick(crumple_world* world) {
    return with_world(world, [](World& own) { return own.tick(); });
}
uint64_t crumple_world_hash(crumple_world* world) {
    return with_world(world, [](World& own) { return own.hash(); });
}

int32_t crumple_world_command_json(crumple_world* world, const char* json) {
    return succeeds_with(world, [&](World& own) { own.command(c_text(json)); });
}

int32_t crumple_world_reset(crumple_world* world, const char* entity) {
    return with_world(world, [&](World& own) { return own.reset(c_text(entity)) ? 1 : 0; });
}

int32_t crumple_world_reset_scene(crumple_world* world) {
    return succeeds_with(world, [](World& own) { own.reset_scene(); });
}

size_t crumple_world_event_count(crumple_world* world) {
    return with_world(world, [](World& own) { return own.events().size(); });
}

const char* crumple_world_event_type(crumple_world* world, size_t index) {
    return or_empty(with_world(world, [&](World& own) { return &event_at(own, index).type(); }));
}

const char* crumple_world_event_json(crumple_world* world, size_t index) {
    return or_empty(with_world(world, [&](World& own) { return &event_at(own, index).json(); }));
}

const char* crumple_world_data(crumple_world* world, const char* key, size_t* size) {
    return or_empty(c_bytes(world, size, [&](World& own) { return own.data(c_text(key)); }));
}

const crumple_text_list* crumple_world_entities(crumple_world* world, const char* tag) {
    return c_answer<crumple_text_list>(world, [&](World& own) { return own.entities(c_text(tag)); });
}

const crumple_text_list* crumple_world_overlap(crumple_world* world, const crumple_overlap_command* volume) {
    return c_answer<crumple_text_list>(world,
                                       [&](World& own) { return own.overlap(query_of_c<commands::Overlap>(volume)); });
}

const crumple_entity_state* crumple_world_find(crumple_world* world, const char* entity) {
    return c_answer<crumple_entity_state>(world, [&](World& own) { return own.find(c_text(entity)); });
}

const crumple_entity_details* crumple_world_inspect(crumple_world* world, const char* entity) {
    return c_answer<crumple_entity_details>(world, [&](World& own) { return own.inspect(c_text(entity)); });
}

const crumple_ray_result* crumple_world_raycast(crumple_world* world, const crumple_raycast_command* ray) {
    return c_answer<crumple_ray_result>(world,
                                        [&](World& own) { return own.raycast(query_of_c<commands::Raycast>(ray)); });
}

const crumple_ray_result* crumple_world_sweep(crumple_world* world, const crumple_sweep_command* path) {
    return c_answer<crumple_ray_result>(world,
                                        [&](World& own) { return own.sweep(query_of_c<commands::Sweep>(path)); });
}

const uint8_t* crumple_world_save(crumple_world* world, size_t* size) {
    const std::string* bytes = c_bytes(world, size, [](World& own) { return own.save(); });
    return bytes != nullptr ? reinterpret_cast<const uint8_t*>(bytes->data()) : nullptr;
}

int32_t crumple_world_restore(crumple_world* world, const uint8_t* saved, size_t size) {
    return succeeds_with(world, [&](World& own) { own.restore({saved, saved != nullptr ? size : 0}); });
}

int32_t crumple_world_record(crumple_world* world, const char* file) {
    return succeeds_with(world, [&](World& own) { own.record(c_text(file)); });
}

int32_t crumple_world_stop_recording(crumple_world* world) {
    return succeeds_with(world, [](World& own) { own.stop_recording(); });
}

#define CRUMPLE_DEFINE_C_COMMAND(Type, name)                                                                  \
    int32_t crumple_command_##name(crumple_world* world, const crumple_##name##_command* command) {           \
        return succeeds_with(world, [&](World& own) { own.command(command_of(#name, keys_of_c(command))); }); \
    }
#define CRUMPLE_DEFINE_C_EVENT(Type, name)                                                      \
    const crumple_##name##_event* crumple_event_as_##name(crumple_world* world, size_t index) { \
        return c_event<crumple_##name##_event>(world, index, #name);                            \
    }
CRUMPLE_FOR_EACH_COMMAND(CRUMPLE_DEFINE_C_COMMAND)
CRUMPLE_FOR_EACH_EVENT(CRUMPLE_DEFINE_C_EVENT)

}  // extern "C"

}  // namespace crumple::server
