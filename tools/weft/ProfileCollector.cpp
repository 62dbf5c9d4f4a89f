#include "tools/weft/ProfileCollector.h"

#include "common/profile/Log.h"
#include "tools/weft/ControlRequest.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <poll.h>
#include <random>
#include <sstream>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

namespace weft {
namespace {

using profile::LogHeader;

constexpr std::chrono::milliseconds BeatPeriod{200};

// An aspect's options take whole numbers up to 2^53.
std::uint64_t randomNumber() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>(1, 1ULL << 52)(random);
}

// Only the pages that are used take memory.
std::size_t sizeForLogs() {
  rlimit limit{RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return std::min<rlim_t>(limit.rlim_cur, 1 << 30);
}

struct Status {
  char state = 'X';
  pid_t parent = 0;
  int threads = 0;
};

Status statusOf(pid_t process) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line, '\0');
  // The second field is a name in parentheses, which may hold anything.
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  Status status;
  fields >> status.state >> status.parent;
  for (int field = 5; field < 20; ++field)
    fields >> line;
  fields >> status.threads;
  return status;
}

bool isDescendant(pid_t process) {
  while (process > 1 && process != getpid())
    process = statusOf(process).parent;
  return process == getpid();
}

void sendDescriptor(int socket, int descriptor) {
  char byte = 0;
  iovec piece{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {};
  const msghdr message{
      .msg_iov = &piece, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  cmsghdr *const header = CMSG_FIRSTHDR(&message);
  *header = {
      .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

LogHeader &headerAt(std::uint8_t *bytes) { return *reinterpret_cast<LogHeader *>(bytes); }

} // namespace

// A main thread that has ended is a zombie, while the others run on.
bool processHasEnded(pid_t process) {
  const Status status = statusOf(process);
  return (kill(process, 0) != 0 && errno == ESRCH) || (status.state == 'Z' && status.threads <= 1);
}

ProfileCollector::ProfileCollector(pid_t only)
    : only_(only), number_(randomNumber()), logBytes_(sizeForLogs()),
      listener_(listenAt(profile::CollectorPrefix, number_)),
      thread_(threadWithoutSignals([this] { serve(); })) {}

ProfileCollector::~ProfileCollector() {
  finish();
  close(listener_);
}

std::vector<ProfileLog> ProfileCollector::finish() {
  if (!isFinished_.exchange(true)) {
    // That wakes the thread, and refuses later processes.
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    for (const SharedLog &shared : shared_)
      take(shared);
  }
  return std::move(logs_);
}

void ProfileCollector::serve() {
  using Clock = std::chrono::steady_clock;
  Clock::time_point lastBeat = Clock::now();
  for (pollfd arrival{.fd = listener_, .events = POLLIN}; !isFinished_;) {
    if (poll(&arrival, 1, BeatPeriod.count()) > 0 && !isFinished_) {
      const int peer = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
      admit(peer);
      close(peer);
    }
    if (Clock::now() - lastBeat < BeatPeriod)
      continue;
    lastBeat = Clock::now();
    std::erase_if(shared_, [&](const SharedLog &shared) {
      ++std::atomic_ref(headerAt(shared.bytes).heartbeat);
      return kill(shared.process, 0) != 0 && errno == ESRCH && (take(shared), true);
    });
  }
}

// Any user can see the socket's name.
void ProfileCollector::admit(int peer) {
  ucred who{};
  socklen_t size = sizeof who;
  if (getsockopt(peer, SOL_SOCKET, SO_PEERCRED, &who, &size) != 0 ||
      !(only_ != 0 ? who.pid == only_ : who.uid == geteuid() || isDescendant(who.pid)))
    return;
  const int memory = memfd_create("weft-profile", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  void *const bytes = ftruncate(memory, static_cast<off_t>(logBytes_)) == 0 &&
                              fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK) == 0 &&
                              logBytes_ >= sizeof(LogHeader)
                          ? mmap(nullptr, logBytes_, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0)
                          : MAP_FAILED;
  if (bytes != MAP_FAILED) {
    shared_.push_back({who.pid, logs_.size(), static_cast<std::uint8_t *>(bytes)});
    logs_.emplace_back();
    sendDescriptor(peer, memory);
  }
  close(memory);
}

void ProfileCollector::take(const SharedLog &shared) {
  LogHeader &header = headerAt(shared.bytes);
  const std::size_t size = std::atomic_ref(header.bytes).load(std::memory_order_acquire);
  logs_[shared.index].assign(shared.bytes, shared.bytes + std::min(size, logBytes_));
  std::atomic_ref(header.heartbeat) = LogHeader::Stop;
  munmap(shared.bytes, logBytes_);
}

} // namespace weft
