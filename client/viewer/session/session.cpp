#include "client/viewer/session/session.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

namespace crumple::viewer {
namespace {

constexpr float kNoticeSeconds = 3;
constexpr float kProblemSeconds = 12;
constexpr std::size_t kMaxNotices = 5;
constexpr float kMessageSeconds = 6;
constexpr std::size_t kLongestMessage = 100;

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }

}  // namespace

std::string_view first_line(std::string_view text, std::size_t most) {
    auto size = std::min(static_cast<std::size_t>(std::ranges::find_if(text, is_control) - text.begin()), most);
    while (size > 0 && size < text.size() && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80U) --size;
    return text.substr(0, size);
}

Session::Session(ViewSettings given) : settings(std::move(given)) {
    if (settings.log.empty()) {
        if (settings.admin) admin.emplace(channel);
        return;
    }
    playback.emplace(settings.log);
    if (!playback->warning().empty()) {
        notify("the log ends at tick " + std::to_string(playback->last_tick()) + ": " + playback->warning(), true);
        std::fprintf(stderr, "warning: %s\n", notices.back().text.c_str());
    }
    search.look_for(settings.find, playback->events());
    if (!settings.find.empty() && !settings.tick) {
        if (search.found().empty()) throw InputError("--find: no event has the words \"" + settings.find + "\"");
        settings.tick = search.found().front()->tick;
    }
    if (settings.tick && (*settings.tick < playback->first_tick() || *settings.tick > playback->last_tick())) {
        throw InputError("--tick must be from " + std::to_string(playback->first_tick()) + " to " +
                         std::to_string(playback->last_tick()) + ", which are the log's first and last");
    }
    if (settings.tick) playback->seek(static_cast<double>(*settings.tick));
}

void Session::join() {
    if (!playback) channel.send(Message::Kind::kJoin);
}

void Session::update(float seconds) {
    for (std::vector<Notice>* list : {&notices, &messages}) {
        for (Notice& notice : *list) notice.seconds_left -= seconds;
        std::erase_if(*list, [](const Notice& notice) { return notice.seconds_left < 0; });
    }
    receive();
    if (playback) playback->update(seconds);
    if (client) update_client(seconds);
    if (const View* world = view()) {
        aim_camera(*world);
        camera.set_player(client ? client->seat() : std::nullopt);
        camera.update(*world, seconds);
    }
}

void Session::receive() {
    while (std::optional<Message> message = channel.receive()) {
        if (message->kind != Message::Kind::kToken) {
            notify(std::move(message->text), message->kind == Message::Kind::kProblem);
            continue;
        }
        client.emplace(std::vector<std::uint8_t>(message->text.begin(), message->text.end()),
                       ClientOptions{.assets = {.cache_folder = settings.cache}});
        ++world_number_;
        history = {};
        tuning = {};
        notices.clear();
        known_seat_.reset();
        has_joined_ = asked_for_contacts_ = false;
    }
}

void Session::update_client(float seconds) {
    client->set_conditions(conditions.latency_ms, conditions.jitter_ms, conditions.loss_percent);
    if (is_camera_placed_) client->set_viewpoint(to_array(camera.lens({}).eye));
    client->update();
    for (const std::vector<std::uint8_t>& bytes : client->messages()) {
        const std::string text(bytes.begin(), bytes.end());
        // Any other is for the game's own client to read.
        if (text.empty() || std::ranges::any_of(text, is_control)) continue;
        if (messages.size() == kMaxNotices) messages.erase(messages.begin());
        messages.push_back({std::string(first_line(text, kLongestMessage)), false, kMessageSeconds});
    }
    if (client->status() != ClientStatus::kPlaying) return;
    if (!std::exchange(has_joined_, true)) channel.send(Message::Kind::kJoined);
    history.update(client->statistics(), seconds);
    const bool wants_contacts = settings.overlays.has(Overlay::kContacts);
    if (admin && std::exchange(asked_for_contacts_, wants_contacts) != wants_contacts) {
        admin->show_contacts(wants_contacts);
    }
}

void Session::aim_camera(const View& world) {
    if (world.bodies().empty()) return;
    const std::optional<std::uint32_t> own = seat() != nullptr ? std::optional(seat()->id) : std::nullopt;
    const bool has_moved_seat = std::exchange(known_seat_, own) != own;
    // The seat may be known a moment before its entity is.
    if (!is_camera_placed_ && client && client->seat() && !own) return;
    if (std::exchange(is_camera_placed_, true)) {
        // A free camera stays where it is when a scene reloads.
        const bool was_free = camera.is_free() && camera.followed();
        if (has_moved_seat && own) camera.follow(*own);
        if (was_free) camera.set_free();
        return;
    }
    const Entity* named = entity_named(world, settings.follow);
    if (named == nullptr && !settings.follow.empty()) {
        throw InputError("--follow: there is no entity named \"" + settings.follow + "\" at this tick");
    }
    std::optional<std::uint32_t> subject = named != nullptr ? named->id : own;
    if (const auto kind = settings.camera.kind;
        !subject && (kind == CameraSetting::Kind::kChase || kind == CameraSetting::Kind::kOrbit)) {
        follow_next(1);
        subject = camera.followed();
        if (!subject) throw InputError("--camera: there is no vehicle to look at; name an entity with --follow");
    }
    camera.place(settings.camera, world, subject);
}

const View* Session::view() const {
    if (playback) return &playback->view();
    return client && client->statistics().bytes_to_join > 0 ? &client->view() : nullptr;
}

const CharacterView* Session::character() const {
    if (!client || !client->seat()) return nullptr;
    const std::span<const CharacterView> characters = client->view().characters();
    const auto found = std::ranges::find(characters, *client->seat(), &CharacterView::entity);
    return found == characters.end() ? nullptr : &*found;
}

const Entity* Session::seat() const {
    if (!client || !client->seat()) return nullptr;
    const std::optional<Seating> seating = client->view().seating_of(*client->seat());
    return client->find_entity(seating && seating->place == 0 ? seating->vehicle : *client->seat());
}

std::optional<Session::Sights> Session::sights() const {
    // To aim at anything nearer would turn it away from the camera.
    constexpr double kNearestMark = 3;
    constexpr double kFurthestMark = 200;
    const CharacterView* own = character();
    const std::optional<glm::dvec3> head = camera.head();
    if (own == nullptr || !head || camera.followed() != own->entity) return std::nullopt;
    const Lens lens = camera.lens({});
    const glm::dvec3 ahead(lens.forward);
    const glm::dvec3 abreast = lens.eye + ahead * dot(*head - lens.eye, ahead);
    const std::array ignore{own->entity, own->vehicle.value_or(own->entity)};
    const auto hit = view()->cast_ray(
        {.from = to_array(abreast), .to = to_array(abreast + ahead * kFurthestMark), .ignore = ignore});
    const glm::vec3 way(abreast + ahead * (hit ? std::max(hit->distance, kNearestMark) : kFurthestMark) - *head);
    return Sights{{std::atan2(way.x, way.z), std::atan2(way.y, std::hypot(way.x, way.z))}, hit ? hit->limb : ""};
}

const VehicleView* Session::vehicle() const {
    const std::optional<std::uint32_t> entity = seat() != nullptr ? seat()->id : camera.followed();
    if (view() == nullptr || !entity) return nullptr;
    const std::span<const VehicleView> vehicles = view()->vehicles();
    const auto found = std::ranges::find(vehicles, *entity, &VehicleView::entity);
    return found == vehicles.end() ? nullptr : &*found;
}

void Session::click(const Ray& ray) {
    if (view() == nullptr) return;
    const std::optional<RayHit> hit = cast_ray(*view(), ray, Lens::kFar, [](const Drawable&) { return true; });
    const Entity* target = hit ? view()->find_entity(hit->entity) : nullptr;
    if (target == nullptr) return;
    if (tool.kind != Tool::Kind::kFollow && admin) {
        admin->use(tool, ray, hit->distance, *target);
        return;
    }
    // A stray click on the ground should not take the camera away.
    const Body* body = body_of(*view(), target->id);
    if (body != nullptr && (!body->is_static || target->kind != Entity::Kind::kBody)) camera.follow(target->id);
}

void Session::follow_next(int step) {
    if (view() == nullptr) return;
    std::vector<const Entity*> actors;
    for (const Entity& entity : view()->entities()) {
        if (entity.kind == Entity::Kind::kVehicle || entity.kind == Entity::Kind::kCharacter) actors.push_back(&entity);
    }
    if (actors.empty()) return;
    std::ranges::sort(actors, {}, &Entity::name);
    const auto now =
        std::ranges::find_if(actors, [this](const Entity* actor) { return actor->id == camera.followed(); });
    const auto count = std::ssize(actors);
    camera.follow(actors[now == actors.end() ? 0 : (now - actors.begin() + step + count) % count]->id);
}

void Session::go_to(const TimelineEvent& event) {
    playback->set_paused(true);
    playback->seek(static_cast<double>(event.tick));
    const Entity* entity = view()->find_entity(event.entity);
    const Body* body = entity != nullptr ? body_of(*view(), entity->id) : nullptr;
    if (body != nullptr && (!body->is_static || entity->kind != Entity::Kind::kBody)) camera.follow(entity->id);
}

void Session::notify(std::string text, bool is_problem) {
    if (notices.size() == kMaxNotices) notices.erase(notices.begin());
    notices.push_back({std::move(text), is_problem, is_problem ? kProblemSeconds : kNoticeSeconds});
}

}  // namespace crumple::viewer
