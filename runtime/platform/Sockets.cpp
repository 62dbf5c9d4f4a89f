#include "runtime/platform/Sockets.h"

#include "runtime/platform/Clock.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/SystemCall.h"

#include <cstddef>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace weft::platform {

int listenAt(std::string_view name) {
  const int listener =
      static_cast<int>(systemCall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (listener < 0)
    return listener;
  sockaddr_un address{.sun_family = AF_UNIX};
  std::ranges::copy(name, address.sun_path + 1);
  constexpr int Backlog = 16;
  long result =
      systemCall(SYS_bind, listener, &address, offsetof(sockaddr_un, sun_path) + 1 + name.size());
  result = result ? result : systemCall(SYS_listen, listener, Backlog);
  if (result == 0)
    return listener;
  closeFile(listener);
  return static_cast<int>(result);
}

int acceptPeer(int listener) {
  const int peer =
      static_cast<int>(systemCall(SYS_accept4, listener, nullptr, nullptr, SOCK_CLOEXEC));
  const timeval patience{.tv_sec = 5};
  if (peer >= 0)
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
      systemCall(SYS_setsockopt, peer, SOL_SOCKET, option, &patience, sizeof patience);
  return peer;
}

bool isOwnUser(int peer) {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  return systemCall(SYS_getsockopt, peer, SOL_SOCKET, SO_PEERCRED, &credentials, &size) == 0 &&
         (credentials.uid == 0 || credentials.uid == geteuid());
}

std::uint64_t randomNumber() {
  std::uint64_t number = monotonicNs();
  systemCall(SYS_getrandom, &number, sizeof number, GRND_NONBLOCK);
  return number;
}

} // namespace weft::platform
