// What the tests of checked mocks and spies stand in for.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

extern "C" int c_double(int value);

namespace app {
inline namespace v2 {

struct Db {
  bool write(int amount);
  int put(int key);
  int put(const std::string &key);
  int get();
  int get() const;
  std::size_t size() const noexcept;
  const std::string &name() const;
  bool operator<(const Db &other) const;
  static Db *open(const char *path);
  int total = 0;
};

} // namespace v2

struct Shape {
  virtual ~Shape();
  virtual int sides(int scale) const = 0;
  virtual Shape *self();
  int plain();
};
struct Label {
  virtual ~Label();
  int label = 7;
};
struct Square : Label, Shape {
  int sides(int scale) const override;
  int sides(long scale) const;
  Square *self() override;
  virtual int plain();
};

struct Pinned {
  explicit Pinned(int value) : value(value) {}
  Pinned(const Pinned &) = delete;
  int value;
};

template <class T> int width(const Db &first, const Db &second);
template <class T> struct Box {
  std::vector<T> merge(const std::vector<T> &left, const std::vector<T> &right);
};

std::string greet(std::string name);
std::size_t sink(std::string &&text);
Pinned pin(int value);
int consume(std::unique_ptr<int> owner, std::vector<std::unique_ptr<int>> &more);
int sum(int count, ...);
int S0_read();
int S1_read();
int notWoven();
int light();
int callOwnHelper();

} // namespace app
