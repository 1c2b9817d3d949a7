#include <algorithm>
#include <array>

#include "client/c_api/bridge.h"
#include "crumple/c_api.h"
#include "crumple/client.h"
#include "protocol/transport/crypto.h"

struct crumple_client {  // NOLINT(readability-identifier-naming): C names it
    crumple::Client client;
    /// Why it has ended, if that was an exception. Keeping this must need no memory.
    std::array<char, 256> failure{};
};

namespace crumple::client::bridge {
namespace {

static_assert(CRUMPLE_STATUS_ENDED == static_cast<int>(ClientStatus::kEnded));

ClientOptions options_from(const crumple_options& given) {
    ClientOptions options{.simulate_cloth = given.no_cloth == 0,
                          .added_latency_ms = given.added_latency_ms,
                          .added_jitter_ms = given.added_jitter_ms,
                          .added_loss_percent = given.added_loss_percent};
    options.predict = given.no_prediction == 0;
    options.own_transport = given.own_transport != 0;
    options.assets.load_looks = given.no_looks == 0;
    for (std::size_t i = 0; i < given.pack_count; ++i) {
        if (given.packs == nullptr || given.packs[i] == nullptr) throw InputError("a pack's name is null");
        options.assets.packs.emplace_back(given.packs[i]);
    }
    if (given.cache_folder != nullptr) options.assets.cache_folder = given.cache_folder;
    if (given.cache_limit_bytes != 0) options.assets.cache_limit_bytes = given.cache_limit_bytes;
    return options;
}

Input input_from(const crumple_input& given) {
    return {.throttle = given.throttle,
            .brake = given.brake,
            .steer = given.steer,
            .handbrake = given.handbrake != 0,
            .boost = given.boost != 0,
            .gear = static_cast<std::int8_t>(std::clamp<std::int32_t>(given.gear, -1, INT8_MAX)),
            .clutch = given.clutch,
            .pitch = given.pitch,
            .roll = given.roll,
            .buttons = static_cast<std::uint16_t>(given.buttons),
            .axes = std::to_array(given.axes),
            .walk = std::to_array(given.walk),
            .jump = given.jump != 0,
            .use = given.use != 0,
            .posture = static_cast<Posture>(std::clamp<std::int32_t>(given.posture, 0, CRUMPLE_POSTURE_PRONE)),
            .aim = given.has_aim != 0 ? std::optional(std::to_array(given.aim)) : std::nullopt,
            .sprint = given.sprint != 0,
            .mantle = given.mantle != 0,
            .grab = given.grab != 0,
            .toss = given.toss != 0,
            .next_place = given.next_place != 0};
}

void fill_statistics(const LinkStatistics& from, crumple_statistics& to) {
    to.round_trip_ms = from.round_trip_ms;
    to.loss_percent = from.loss_percent;
    to.join_ms = from.join_ms;
    to.bytes_to_join = from.bytes_to_join;
    to.bytes_received = from.bytes_received;
    to.bytes_sent = from.bytes_sent;
    to.structure_mismatches = from.structure_mismatches;
    to.server_tick_ms = from.server_tick_ms;
    to.prediction_ms = from.prediction_ms;
    to.correction_m = from.correction_m;
    to.resumes = from.resumes;
    to.resuming = from.resuming ? 1 : 0;
}

void fill_contact(const Contact& from, crumple_contact& to) {
    put(to.position, from.position);
    put(to.normal, from.normal);
    to.force = from.force;
}

void fill_message(const std::vector<std::uint8_t>& from, crumple_message& to) { to = {from.data(), from.size()}; }

void fill_datagram(const OutgoingDatagram& from, crumple_datagram& to) {
    to.bytes = from.bytes.data();
    to.size = from.bytes.size();
    to.host = from.host.c_str();
    to.port = from.port;
}

void fill_own_data(const std::pair<const std::string, std::string>& from, crumple_data_item& to) {
    to = {from.first.c_str(), from.second.c_str(), from.second.size()};
}

/// What `action` returns for the handle's client, or zero.
template <class Handle, class Action>
auto with_client(Handle* handle, const Action& action) noexcept {
    using Result = decltype(action(handle->client));
    return handle == nullptr ? Result{} : guarded(Result{}, [&] { return action(handle->client); });
}

}  // namespace

extern "C" {

const char* crumple_version(void) { return CRUMPLE_VERSION; }

int32_t crumple_token_from_base64(const char* text, uint8_t* token) {
    if (text == nullptr || token == nullptr) return 0;
    return guarded(0, [&] {
        const std::optional<protocol::Bytes> bytes = protocol::from_base64(text);
        if (!bytes || bytes->size() != CRUMPLE_TOKEN_BYTES) return 0;
        std::ranges::copy(*bytes, token);
        return 1;
    });
}

crumple_client* crumple_client_create(const uint8_t* token, size_t token_size, const crumple_options* options,
                                      size_t options_size, char* error, size_t error_size) {
    write_text("", error, error_size);
    try {
        return new crumple_client{
            Client({token, token == nullptr ? 0 : token_size}, options_from(copy_in(options, options_size)))};
    } catch (...) {
        write_exception(error, error_size);
        return nullptr;
    }
}

void crumple_client_destroy(crumple_client* client) { delete client; }

int32_t crumple_client_update(crumple_client* client) {
    if (client == nullptr || client->failure[0] != 0) return CRUMPLE_STATUS_ENDED;
    try {
        client->client.update();
    } catch (...) {
        write_exception(client->failure.data(), client->failure.size());
    }
    return crumple_client_status(client);
}

void crumple_client_leave(crumple_client* client) {
    with_client(client, [](Client& own) {
        own.leave();
        return 1;
    });
}

int32_t crumple_client_receive_datagram(crumple_client* client, const uint8_t* bytes, size_t size) {
    if (bytes == nullptr) return 0;
    return with_client(client, [&](Client& own) { return own.receive_datagram({bytes, size}) ? 1 : 0; });
}

size_t crumple_client_take_datagrams(crumple_client* client, crumple_datagram* out, size_t capacity, size_t item_size) {
    return with_client(client, [&](Client& own) {
        const std::size_t waiting = own.waiting_datagrams();
        if (out != nullptr && item_size > 0 && std::min(capacity, waiting) > 0)
            copy_out(own.take_datagrams(capacity), fill_datagram, out, capacity, item_size);
        return waiting;
    });
}

void crumple_client_set_input(crumple_client* client, const crumple_input* input, size_t size) {
    with_client(client, [&](Client& own) {
        own.set_input(input_from(copy_in(input, size)));
        return 1;
    });
}

void crumple_client_set_viewpoint(crumple_client* client, double x, double y, double z) {
    with_client(client, [&](Client& own) {
        own.set_viewpoint({x, y, z});
        return 1;
    });
}

int32_t crumple_client_set_conditions(crumple_client* client, double latency_ms, double jitter_ms,
                                      double loss_percent) {
    return with_client(client, [&](Client& own) {
        own.set_conditions(latency_ms, jitter_ms, loss_percent);
        return 1;
    });
}

int32_t crumple_client_status(const crumple_client* client) {
    if (client == nullptr || client->failure[0] != 0) return CRUMPLE_STATUS_ENDED;
    return static_cast<int32_t>(client->client.status());
}

const char* crumple_client_end_reason(const crumple_client* client) {
    if (client == nullptr) return "";
    return client->failure[0] != 0 ? client->failure.data() : client->client.end_reason().c_str();
}

double crumple_client_join_progress(const crumple_client* client) {
    return with_client(client, [](const Client& own) { return own.join_progress(); });
}

int32_t crumple_client_statistics(const crumple_client* client, crumple_statistics* out, size_t size) {
    return with_client(client, [&](const Client& own) {
        const LinkStatistics statistics = own.statistics();
        return copy_one(&statistics, fill_statistics, out, size);
    });
}

int32_t crumple_client_seat(const crumple_client* client, uint32_t* entity) {
    return with_client(client, [&](const Client& own) {
        const std::optional<std::uint32_t> seat = own.seat();
        if (seat && entity != nullptr) *entity = *seat;
        return seat ? 1 : 0;
    });
}

size_t crumple_client_contacts(const crumple_client* client, crumple_contact* out, size_t capacity, size_t item_size) {
    return with_client(
        client, [&](const Client& own) { return copy_out(own.contacts(), fill_contact, out, capacity, item_size); });
}

double crumple_client_server_speed(const crumple_client* client) {
    return with_client(client, [](const Client& own) { return own.server_speed(); });
}

const char* crumple_client_own_data(const crumple_client* client, const char* key, size_t* size) {
    const std::string* value = with_client(client, [&](const Client& own) -> const std::string* {
        const auto found = own.own_data().find(key != nullptr ? key : "");
        return found == own.own_data().end() ? nullptr : &found->second;
    });
    if (size != nullptr) *size = value != nullptr ? value->size() : 0;
    return value != nullptr ? value->c_str() : "";
}

size_t crumple_client_all_own_data(const crumple_client* client, crumple_data_item* out, size_t capacity,
                                   size_t item_size) {
    return with_client(
        client, [&](const Client& own) { return copy_out(own.own_data(), fill_own_data, out, capacity, item_size); });
}

int32_t crumple_client_send_message(crumple_client* client, const uint8_t* bytes, size_t size) {
    if (bytes == nullptr && size > 0) return 0;
    return with_client(client, [&](Client& own) { return own.send_message({bytes, size}) ? 1 : 0; });
}

size_t crumple_client_messages(const crumple_client* client, crumple_message* out, size_t capacity, size_t item_size) {
    return with_client(
        client, [&](const Client& own) { return copy_out(own.messages(), fill_message, out, capacity, item_size); });
}

const crumple_view* crumple_client_view(const crumple_client* client) {
    return with_client(client, [](const Client& own) { return handle_of(own.view()); });
}

}  // extern "C"

}  // namespace crumple::client::bridge
