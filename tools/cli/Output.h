// Where a command's results go: standard output, a pager, or a file that appears only when whole.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <memory>
#include <string>

#include <fmt/core.h>

namespace weft::cli {

// Whoever was reading has seen enough. This ends the program quietly, with status 0.
class OutputClosed : public std::exception {};

// Writing throws Failure or OutputClosed. A program has one at a time.
class Output {
public:
  struct Terminal {
    std::string colour = "auto"; // or "always" or "never"
    bool noPager = false;
  };

  // To `path`, or to standard output if that is empty or "-". A new file is for its owner only, as
  // a trace is.
  explicit Output(const std::string &path = {});
  // To standard output, through a pager if that is a terminal.
  explicit Output(const Terminal &terminal);
  Output(const Output &) = delete;
  Output &operator=(const Output &) = delete;
  // Without finish(), a file is thrown away and any earlier one stays as it was.
  ~Output();

  void finish();

  bool isTerminal() const { return isTerminal_; }
  // Also by way of a pipe, as to less or grep.
  bool mayReachTerminal() const;
  bool hasColour() const { return hasColour_; }

  Output &operator<<(std::string_view text) {
    if (text.size() > static_cast<std::size_t>(end_ - next_)) [[unlikely]]
      writeLong(text);
    else
      next_ += text.copy(next_, text.size());
    return *this;
  }
  Output &operator<<(char character) {
    *room(1) = character;
    ++next_;
    return *this;
  }
  Output &operator<<(std::uint64_t number) {
    char *const first = room(20);
    next_ = std::to_chars(first, end_, number).ptr;
    return *this;
  }
  Output &operator<<(std::uint32_t number) { return *this << std::uint64_t{number}; }

  // Slower than <<.
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> text, Arguments &&...arguments) {
    *this << fmt::format(text, std::forward<Arguments>(arguments)...);
  }

private:
  static constexpr std::size_t BufferBytes = 64 << 10;

  char *room(std::size_t size) {
    if (size > static_cast<std::size_t>(end_ - next_)) [[unlikely]]
      flush();
    return next_;
  }
  void writeLong(std::string_view text);
  void flush();
  void writeAll(std::string_view bytes);
  void openFile(const std::string &path);
  [[noreturn]] void fail() const;

  const std::unique_ptr<char[]> buffer_{new char[BufferBytes]};
  char *next_ = buffer_.get();
  char *const end_ = next_ + BufferBytes;
  int descriptor_ = fileno(stdout);
  std::FILE *pager_ = nullptr;
  std::string name_ = "standard output";
  std::string finalPath_, temporaryPath_;
  bool isTerminal_ = false;
  bool hasColour_ = false;
};

} // namespace weft::cli
