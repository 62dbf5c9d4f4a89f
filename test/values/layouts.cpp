// Containers show the same under every layout that the two libraries offer.
// DEFINE: %{check} = -std=c++23 -w %s -o %t && %record,values=all,max-items=4 %t && %replay --bare | FileCheck %s
// RUN: %weft_cxx %{check}
// RUN: %weft_cxx -g -D_GLIBCXX_USE_CXX11_ABI=0 -D_GLIBCXX_DEQUE_BUF_SIZE=8 %{check}
// RUN: %weft_cxx -D_GLIBCXX_DEBUG %{check}
// RUN: %weft_cxx %libcxx -static-libstdc++ %{check}
// RUN: %replay --bare --where 'early<1970-01-01 && early==-1 && steady>-1.6s && steady<-1.4s' | grep 'times('
// RUN: %replay --bare --where 'steady<-10s' | not grep 'times('
// LINT-FLAGS: -std=c++23
#include <chrono>
#include <deque>
#include <expected>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <set>
#include <string>
#include <system_error>
#include <unordered_set>
#include <vector>

struct alignas(64) Wide {
  int value;
  auto operator<=>(const Wide &) const = default;
};

// Its fields have the names of the containers' own.
struct Decoy {
  bool operator()(int left, int right) const { return left < right; }
  // NOLINTNEXTLINE(bugprone-reserved-identifier)
  long _M_node_count = 9, __size_ = 9, *_M_left = nullptr, *__begin_node_ = nullptr;
};

template <class T> struct NarrowAllocator {
  using value_type = T;
  using size_type = unsigned;
  NarrowAllocator() = default;
  template <class U> NarrowAllocator(const NarrowAllocator<U> &) {}
  T *allocate(unsigned count) { return std::allocator<T>().allocate(count); }
  void deallocate(T *block, unsigned count) { std::allocator<T>().deallocate(block, count); }
  bool operator==(const NarrowAllocator &) const = default;
};
using NarrowDeque = std::deque<int, NarrowAllocator<int>>;

void texts(const std::string &text, const std::wstring &wide, const std::filesystem::path &path) {}
void lists(const std::list<int> &some, const std::list<int> &none, const std::list<Wide> &wide) {}
void forward(const std::forward_list<char> &four, const std::forward_list<int> &five,
             const std::forward_list<int> &none) {}
void blocks(const std::deque<int> &numbers, const std::vector<bool> &bits, const NarrowDeque &odd) {
}
void nodes(const std::map<char, std::string> &map, const std::set<int, Decoy> &set,
           const std::unordered_set<long> &hashed) {}
void outcomes(std::expected<int, std::string> good, std::expected<int, std::string> bad,
              std::expected<void, int> done, std::error_code code, std::chrono::sys_seconds when) {}

void times(std::chrono::sys_time<std::chrono::milliseconds> early, std::chrono::local_days day,
           std::chrono::steady_clock::time_point steady, std::chrono::sys_seconds last,
           std::chrono::sys_time<std::chrono::duration<int, std::ratio<1, 3>>> thirds) {}

int main() {
  texts(std::string("a\0b", 3), L"wide", "/etc/hosts");
  // CHECK: texts(text="a\x00b", wide="wide", path="/etc/hosts")
  lists({5, 6}, {}, {{7}});
  // CHECK: lists(some=[5, 6], none=[], wide=[{value=7}])
  forward({'a', 'b', 'c', 'd'}, {1, 2, 3, 4, 5}, {});
  // CHECK: forward(four=['a', 'b', 'c', 'd'], five=[1, 2, 3, 4, ...], none=[])
  std::deque<int> numbers;
  for (int number = 2000; number > 0; --number)
    numbers.push_front(number);
  blocks(numbers, {true, false}, {8});
  // CHECK: blocks(numbers=[1, 2, 3, 4, ... 1996 more], bits=[true, false], odd={{.8.|.\.\.\..}})
  nodes({{'b', "two"}, {'a', "one"}}, {3, 1, 2}, {4});
  // CHECK: nodes(map=[{first='a', second="one"}, {first='b', second="two"}], set=[1, 2, 3], hashed=[4])
  outcomes(1, std::unexpected("no"), {}, std::make_error_code(std::errc::no_such_file_or_directory),
           std::chrono::sys_seconds(std::chrono::seconds(86400)));
  // CHECK: outcomes(good=1, bad={error="no"}, done={}, code={value=2, category=generic_error_category}, when=1970-01-02T00:00:00Z)
  using namespace std::chrono;
  times(sys_time<milliseconds>(-1ms), local_days(year(2024) / 2 / 29),
        steady_clock::time_point(-1500000001ns), sys_seconds::max(),
        sys_time<duration<int, std::ratio<1, 3>>>(duration<int, std::ratio<1, 3>>(7)));
  // CHECK: times(early=1969-12-31T23:59:59.999Z, day=2024-02-29T00:00:00, steady=-1.500000001s, last=9223372036854775807, thirds=7)
}
