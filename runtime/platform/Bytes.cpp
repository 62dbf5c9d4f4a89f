// The runtime's private copies of the functions that compilers and zstd call unasked. The program's
// may be woven or be a sanitizer's, and the writer's process has unmapped them.
#include <cstddef>
#include <cstdint>

namespace {

// Copied as one vector register, at any alignment.
using Piece [[gnu::vector_size(16), gnu::may_alias, gnu::aligned(1)]] = std::uint8_t;

} // namespace

extern "C" {

void *memmove(void *target, const void *source, std::size_t size) {
  auto *const to = static_cast<std::uint8_t *>(target);
  const auto *const from = static_cast<const std::uint8_t *>(source);
  if (reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from) < size) {
    while (size-- > 0)
      to[size] = from[size];
    return target;
  }
  std::size_t done = 0;
  for (; size - done >= sizeof(Piece); done += sizeof(Piece))
    *reinterpret_cast<Piece *>(to + done) = *reinterpret_cast<const Piece *>(from + done);
  for (; done < size; ++done)
    to[done] = from[done];
  return target;
}

[[gnu::alias("memmove")]] void *memcpy(void *target, const void *source, std::size_t size);

void *memset(void *target, int value, std::size_t size) {
  auto *const to = static_cast<std::uint8_t *>(target);
  std::size_t done = 0;
  for (const Piece piece = Piece{} + static_cast<std::uint8_t>(value);
       size - done >= 2 * sizeof piece; done += 2 * sizeof piece) {
    *reinterpret_cast<Piece *>(to + done) = piece;
    *reinterpret_cast<Piece *>(to + done + sizeof piece) = piece;
  }
  for (; done < size; ++done)
    to[done] = static_cast<std::uint8_t>(value);
  return target;
}
}
