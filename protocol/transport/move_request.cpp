#include "protocol/transport/move_request.h"

#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

constexpr std::uint8_t kMoveRequest = 9;
constexpr std::size_t kMoveRequestBytes = 400;

}  // namespace

bool is_move_request(ByteView datagram) { return !datagram.empty() && datagram.front() == kMoveRequest; }

Bytes write_move_request(const MoveRequest& request, const Key& key) {
    Bytes datagram{kMoveRequest};
    put(datagram, request.token.first);
    put(datagram, request.token.second);
    put(datagram, request.sequence);
    datagram.resize(kMoveRequestBytes - kMacBytes);
    put(datagram, seal({}, datagram, request.sequence, key));
    return datagram;
}

std::optional<MoveRequest> read_move_request(ByteView datagram) {
    if (datagram.size() != kMoveRequestBytes) {
        return std::nullopt;
    }
    WireReader in(datagram.subspan(1));
    MoveRequest request;
    request.token.first = in.get<std::uint64_t>();
    in.fill(request.token.second);
    request.sequence = in.get<std::uint64_t>();
    return request;
}

bool is_signed_with(ByteView datagram, const MoveRequest& request, const Key& key) {
    const ByteView signed_part = datagram.first(datagram.size() - kMacBytes);
    return unseal(datagram.last(kMacBytes), signed_part, request.sequence, key).has_value();
}

}  // namespace crumple::protocol
