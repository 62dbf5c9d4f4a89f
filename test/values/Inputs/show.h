// How a generated program prints its own values, as JSON.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

using Wide = unsigned __int128;
using Address = const int *;
using Text = const char *;
using Floats = float __attribute__((vector_size(16)));
enum class Colour : short { Red = -2, Green = 300 };
struct Empty {};

inline void put(const char *text) { std::fputs(text, stdout); }

inline void show(Wide value) {
  if (value >= 10)
    show(value / 10);
  std::putchar('0' + static_cast<int>(value % 10));
}

template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0> void show(T value) {
  put(value < 0 ? "-" : "");
  show(value < 0 ? -static_cast<Wide>(value) : static_cast<Wide>(value));
}

inline void show(std::string_view text) {
  put("\"");
  for (const unsigned char byte : text)
    std::printf(byte < ' ' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
  put("\"");
}

inline void show(const std::string &text) { show(std::string_view(text)); }
inline void show(Text text) { text ? show(std::string_view(text)) : put("null"); }
inline void show(char value) { show(std::string_view(&value, 1)); }
inline void show(bool value) { put(value ? "true" : "false"); }
inline void show(long double value) { std::printf("%.6Lf", value); }
inline void show(double value) { std::printf("%.6f", value); }
inline void show(float value) { std::printf("%.6f", value); }
inline void show(Floats value) {
  std::printf("[%f, %f, %f, %f]", value[0], value[1], value[2], value[3]);
}
inline void show(Empty /*value*/) { put("{}"); }
inline void show(Address value) { std::printf(value ? "\"%p\"" : "null", value); }
inline void show(Colour value) {
  put(value == Colour::Red ? "\"Red\"" : value == Colour::Green ? "\"Green\"" : "9");
}

template <class T> void field(int index, const char *name, const T &value);
template <class T> void showHeld(const T &holder);
template <class T> void showList(const T &list);

template <class T> void show(const std::optional<T> &value) { showHeld(value); }
template <class T> void show(const std::unique_ptr<T> &value) { showHeld(value); }
template <class T> void show(const std::shared_ptr<T> &value) { showHeld(value); }
template <class T> void show(const std::vector<T> &value) { showList(value); }
template <class T> void show(const std::array<T, 2> &value) { showList(value); }
template <class T> void show(const std::pair<T, int> &value) {
  put("{");
  field(0, "first", value.first);
  field(1, "second", value.second);
  put("}");
}

template <class T> void field(int index, const char *name, const T &value) {
  std::printf("%s\"%s\": ", index == 0 ? "" : ", ", name);
  show(value);
}

template <class T> void showHeld(const T &holder) { holder ? show(*holder) : put("null"); }

template <class T> void showList(const T &list) {
  put("[");
  for (const auto &item : list) {
    put(&item == list.data() ? "" : ", ");
    show(item);
  }
  put("]");
}

template <class T, class... Items> std::vector<T> listOf(Items... items) {
  std::vector<T> list;
  (list.push_back(items), ...);
  return list;
}
