// Local sockets, for a service thread. An int result is a descriptor or minus the error number.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::platform {

// The name is in the abstract namespace.
int listenAt(std::string_view name);
// A peer that stalls for a few seconds gets an error, so it cannot hold the service up.
int acceptPeer(int listener);
// Whether the peer runs as this process's user, or as root.
bool isOwnUser(int peer);

std::uint64_t randomNumber();

} // namespace weft::platform
