// Tells one build of a binary from another, by its program headers and its notes, among which is the
// build ID. A file and its loaded image have the same hash.
#pragma once

#include <algorithm>
#include <cstdint>
#include <link.h>
#include <span>
#include <string_view>

namespace weft::profile {

using Segments = std::span<const ElfW(Phdr)>;

inline std::uint64_t mixHash(std::uint64_t hash, std::string_view bytes) {
  for (const unsigned char byte : bytes)
    hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

// Of a file, or of an image that starts with its header. Empty if it is not ELF.
inline Segments segmentsIn(std::string_view image) {
  if (image.size() < sizeof(ElfW(Ehdr)) || !image.starts_with(ELFMAG))
    return {};
  const auto &header = *reinterpret_cast<const ElfW(Ehdr) *>(image.data());
  if (header.e_phoff > image.size() ||
      header.e_phnum * sizeof(ElfW(Phdr)) > image.size() - header.e_phoff)
    return {};
  return {reinterpret_cast<const ElfW(Phdr) *>(image.data() + header.e_phoff), header.e_phnum};
}

template <class BytesOf> std::uint64_t hashBuild(Segments segments, BytesOf bytesOf) {
  std::uint64_t hash =
      mixHash(1, {reinterpret_cast<const char *>(segments.data()), segments.size_bytes()});
  for (const ElfW(Phdr) &segment : segments)
    if (segment.p_type == PT_NOTE && segment.p_vaddr != 0)
      hash = mixHash(hash, bytesOf(segment));
  return hash;
}

inline std::uint64_t buildOfFile(std::string_view bytes) {
  return hashBuild(segmentsIn(bytes), [&](const ElfW(Phdr) & note) {
    return bytes.substr(std::min<std::size_t>(note.p_offset, bytes.size()), note.p_filesz);
  });
}

// `bias` is what loading added to its addresses.
inline std::uint64_t buildOfLoaded(Segments segments, std::uintptr_t bias) {
  return hashBuild(segments, [&](const ElfW(Phdr) & note) {
    return std::string_view(reinterpret_cast<const char *>(bias + note.p_vaddr), note.p_filesz);
  });
}

// The kernel's own library has no file, but all of it is in memory.
inline std::string_view wholeVdso(const void *start) {
  const auto &header = *static_cast<const ElfW(Ehdr) *>(start);
  return {static_cast<const char *>(start), header.e_shoff + header.e_shnum * sizeof(ElfW(Shdr))};
}

} // namespace weft::profile
