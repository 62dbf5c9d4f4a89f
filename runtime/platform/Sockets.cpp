#include "runtime/platform/Sockets.h"

#include "runtime/platform/Clock.h"
#include "runtime/platform/SystemCall.h"

#include <charconv>
#include <cstddef>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>

namespace weft::platform {
namespace {

void limitWaiting(int socket) {
  const timeval patience{.tv_sec = 3};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    systemCall(SYS_setsockopt, socket, SOL_SOCKET, option, &patience, sizeof patience);
}

// `call` is bind or connect.
Descriptor openSocket(long call, std::string_view prefix, std::uint64_t number) {
  Descriptor socket(intCall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (socket.failure())
    return socket;
  if (call == SYS_connect)
    limitWaiting(socket.get());
  sockaddr_un address{.sun_family = AF_UNIX};
  char *const digits = std::ranges::copy(prefix, address.sun_path + 1).out;
  const char *const end = std::to_chars(digits, std::end(address.sun_path), number, 16).ptr;
  const int result =
      intCall(call, socket.get(), &address, end - reinterpret_cast<char *>(&address));
  return result == 0 ? std::move(socket) : Descriptor(result);
}

// One byte, with room for one descriptor.
struct Envelope {
  char byte = 0;
  iovec piece{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{
      .msg_iov = &piece, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};

  cmsghdr *header() { return reinterpret_cast<cmsghdr *>(control); }
};

} // namespace

Descriptor listenAt(std::string_view prefix, std::uint64_t number) {
  Descriptor listener = openSocket(SYS_bind, prefix, number);
  const int result = listener.failure() ? 0 : intCall(SYS_listen, listener.get(), SOMAXCONN);
  return result == 0 ? std::move(listener) : Descriptor(result);
}

Descriptor connectTo(std::string_view prefix, std::uint64_t number) {
  return openSocket(SYS_connect, prefix, number);
}

Descriptor acceptPeer(int listener) {
  Descriptor peer(intCall(SYS_accept4, listener, nullptr, nullptr, SOCK_CLOEXEC));
  if (!peer.failure())
    limitWaiting(peer.get());
  return peer;
}

Peer peerOf(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (systemCall(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return {};
  return {static_cast<std::uint32_t>(peer.pid),
          peer.uid == 0 || peer.uid == static_cast<uid_t>(systemCall(GetUserCall))};
}

int sendAll(int socket, std::span<const std::uint8_t> bytes) {
  return -transferAll(bytes.size(), [&](std::size_t done) {
    return systemCall(SYS_sendto, socket, &bytes[done], bytes.size() - done, MSG_NOSIGNAL, 0, 0);
  });
}

int receiveAll(int socket, void *bytes, std::size_t size) {
  return -transferAll(size, [&](std::size_t done) {
    return systemCall(SYS_read, socket, static_cast<char *>(bytes) + done, size - done);
  });
}

int sendDescriptor(int socket, int descriptor) {
  Envelope envelope;
  *envelope.header() = {
      .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(envelope.header()), &descriptor, sizeof descriptor);
  return -transferAll(1, [&](std::size_t) {
    return systemCall(SYS_sendmsg, socket, &envelope.message, MSG_NOSIGNAL);
  });
}

Descriptor receiveDescriptor(int socket) {
  Envelope envelope;
  int descriptor = transferAll(1, [&](std::size_t) {
    return systemCall(SYS_recvmsg, socket, &envelope.message, MSG_CMSG_CLOEXEC);
  });
  if (descriptor < 0)
    return Descriptor(descriptor);
  // The kernel drops a descriptor that it has no number for.
  if (envelope.header()->cmsg_type != SCM_RIGHTS)
    return Descriptor(-EMFILE);
  std::memcpy(&descriptor, CMSG_DATA(envelope.header()), sizeof descriptor);
  return Descriptor(descriptor);
}

std::uint64_t randomNumber() {
  std::uint64_t number = monotonicNs();
  systemCall(SYS_getrandom, &number, sizeof number, GRND_NONBLOCK);
  return number;
}

} // namespace weft::platform
