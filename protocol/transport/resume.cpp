#include "protocol/transport/resume.h"

#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

constexpr std::uint8_t kResumeRequest = 7;
constexpr std::uint8_t kResumeAnswer = 8;
constexpr std::size_t kCredentialBytes = sizeof(LongNonce) + sizeof(Key) + sizeof(UserData) + kMacBytes;

/// A random nonce, then the sealed text.
void put_sealed(Bytes& out, ByteView plain, ByteView associated, const Key& key) {
    LongNonce nonce{};
    fill_random(nonce);
    put(out, nonce);
    put(out, seal(plain, associated, nonce, key));
}

std::optional<Bytes> open_sealed(ByteView bytes, ByteView associated, const Key& key) {
    WireReader in(bytes);
    LongNonce nonce{};
    in.fill(nonce);
    return unseal(in.rest(), associated, nonce, key);
}

}  // namespace

ResumeCredential make_credential(const UserData& user_data, const Key& secret) {
    ResumeCredential credential{random_key()};
    Bytes plain;
    put(plain, credential.key);
    put(plain, user_data);
    put_sealed(credential.sealed, plain, {}, secret);
    return credential;
}

UserData with_epoch(UserData user_data, std::uint32_t epoch) {
    Bytes bytes;
    put(bytes, epoch);
    std::ranges::copy(bytes, user_data.end() - sizeof epoch);
    return user_data;
}

std::uint32_t epoch_in(const UserData& user_data) {
    return WireReader(ByteView(user_data).last(sizeof(std::uint32_t))).get<std::uint32_t>();
}

bool is_resume_request(ByteView datagram) { return !datagram.empty() && datagram.front() == kResumeRequest; }
bool is_resume_answer(ByteView datagram) { return !datagram.empty() && datagram.front() == kResumeAnswer; }

Bytes write_resume_request(const ResumeCredential& credential, const LongNonce& nonce) {
    Bytes datagram{kResumeRequest};
    put(datagram, nonce);
    put(datagram, credential.sealed);
    datagram.resize(kMaxDatagramBytes - kMacBytes);
    put(datagram, seal({}, datagram, nonce, credential.key));
    return datagram;
}

std::optional<ResumeRequest> open_resume_request(ByteView datagram, const Key& secret) {
    if (datagram.size() != kMaxDatagramBytes) {
        return std::nullopt;
    }
    ResumeRequest request;
    WireReader in(datagram.subspan(1));
    in.fill(request.nonce);
    const auto plain = open_sealed(in.take(kCredentialBytes), {}, secret);
    if (!plain) {
        return std::nullopt;
    }
    WireReader credential(*plain);
    credential.fill(request.key);
    credential.fill(request.user_data);
    const ByteView signed_part = datagram.first(datagram.size() - kMacBytes);
    if (!unseal(datagram.last(kMacBytes), signed_part, request.nonce, request.key)) {
        return std::nullopt;
    }
    return request;
}

Bytes write_resume_answer(const ResumeAnswer& answer, const ResumeRequest& request) {
    Bytes plain;
    put(plain, answer.epoch);
    if (const auto& token = answer.token) {
        put(plain, token->created);
        put(plain, token->request.expires);
        put(plain, token->request.nonce);
        put(plain, token->request.sealed_token);
        put(plain, token->terms.client_to_server_key);
        put(plain, token->terms.server_to_client_key);
    }
    Bytes datagram{kResumeAnswer};
    put_sealed(datagram, plain, request.nonce, request.key);
    return datagram;
}

std::optional<ResumeAnswer> open_resume_answer(ByteView datagram, const Key& key, const LongNonce& nonce) {
    const auto plain = is_resume_answer(datagram) ? open_sealed(datagram.subspan(1), nonce, key) : std::nullopt;
    if (!plain) {
        return std::nullopt;
    }
    WireReader in(*plain);
    ResumeAnswer answer{in.get<std::uint32_t>()};
    if (!in.rest().empty()) {
        ConnectToken& token = answer.token.emplace();
        token.created = in.get<std::uint64_t>();
        token.request.expires = in.get<std::uint64_t>();
        in.fill(token.request.nonce);
        in.fill(token.request.sealed_token);
        in.fill(token.terms.client_to_server_key);
        in.fill(token.terms.server_to_client_key);
    }
    return in.ok() ? std::optional(std::move(answer)) : std::nullopt;
}

}  // namespace crumple::protocol
