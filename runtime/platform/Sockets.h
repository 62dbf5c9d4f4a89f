// Local sockets. Their names are in the abstract namespace, which chroot does not hide.
#pragma once

#include "runtime/platform/Files.h"

namespace weft::platform {

// The name is the prefix, and the number in hexadecimal.
Descriptor listenAt(std::string_view prefix, std::uint64_t number);
// With these two, a peer that stalls for a few seconds gives an error.
Descriptor connectTo(std::string_view prefix, std::uint64_t number);
Descriptor acceptPeer(int listener);

struct Peer {
  std::uint32_t process; // zero if it is outside this process's namespace
  bool isOwnUserOrRoot;
};
Peer peerOf(int socket);

// These return zero, or the error number. A closed socket raises no signal.
int sendAll(int socket, std::span<const std::uint8_t> bytes);
int receiveAll(int socket, void *bytes, std::size_t size);
int sendDescriptor(int socket, int descriptor);
Descriptor receiveDescriptor(int socket);

std::uint64_t randomNumber();

} // namespace weft::platform
