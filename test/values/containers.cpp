// Containers, tuples and variants show their contents, and damaged ones do no harm.
// DEFINE: %{run} = rm -rf %t.trace && mkdir %t.trace && env WEFT=trace:dir=%t.trace,values=all,max-items=4 %t \
// DEFINE:   && %replay --bare | FileCheck %s
// RUN: %weft_cxx -std=c++17 -w %s -o %t && %{run}
// RUN: %replay --bare --where 'ages[*].second==7' | FileCheck %s --check-prefix=WHERE
// RUN: trace-dump export --format=jsonl %t.trace | FileCheck %s --check-prefix=JSON
// RUN: %if llvm22 %{ %weft_cxx -std=c++17 -w %libcxx %s -o %t && %{run} %}

// WHERE: trees(ages=
// JSON: "args": {"mixed": [1, "two", {}, [3.5, "4"]], "none": []}
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <queue>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

struct Empty {};
struct alignas(32) Wide {
  int number;
};
struct Block {
  char bytes[300];
};
using Choice = std::variant<std::monostate, int, std::string>;

void trees(const std::map<std::string, int> &ages, const std::set<char> &letters,
           const std::multiset<int> &numbers) {}
void hashed(const std::unordered_map<int, std::string> &names,
            const std::unordered_multiset<long> &same) {}
void lists(const std::list<Wide> &wide, const std::list<char> &letters) {}
void deques(const std::deque<int> &numbers, const std::deque<Block> &blocks,
            const std::queue<int> &queue) {}
void bits(const std::vector<bool> &flags) {}
void tuples(std::tuple<int &, std::string, Empty, std::tuple<double, char>> mixed,
            std::tuple<> none) {}
void variants(const Choice &none, const Choice &number, Choice text) {}

struct All {
  std::map<int, std::string> tree;
  std::unordered_set<int> hashed;
  std::list<int> list;
  std::deque<int> deque;
  std::vector<bool> bits;
  Choice choice;
};
void damaged(const All &all) {}

// Each word is small, or points somewhere into the object itself, which makes cycles.
void damage() {
  alignas(All) static uintptr_t words[sizeof(All) / sizeof(uintptr_t) + 16];
  std::minstd_rand random(1);
  for (int round = 0; round < 300; ++round) {
    for (uintptr_t &word : words)
      word = random() % 4 == 0 ? random() % 3
                               : reinterpret_cast<uintptr_t>(&words[random() % std::size(words)]);
    damaged(*reinterpret_cast<All *>(words));
  }
}

int main() {
  std::multiset<int> numbers;
  for (int number = 1000; number > 0; --number)
    numbers.insert(number);
  trees({{"Bo", 7}, {"Al", 9}}, {'c', 'a', 'b'}, numbers);
  // CHECK: trees(ages=[{first="Al", second=9}, {first="Bo", second=7}], letters=['a', 'b', 'c'], numbers=[1, 2, 3, 4, ... 996 more])
  trees({}, {}, {});
  // CHECK: trees(ages=[], letters=[], numbers=[])

  hashed({{1, "one"}}, {5, 5, 5, 5, 5});
  // CHECK: hashed(names=[{first=1, second="one"}], same=[5, 5, 5, 5, ... 1 more])
  lists({{1}, {2}}, {'x', 'y'});
  // CHECK: lists(wide=[{number=1}, {number=2}], letters=['x', 'y'])

  // The first elements straddle two blocks in both libraries.
  std::deque<int> many;
  for (int number = 0; number < 3000; ++number)
    many.push_back(number);
  for (int number = 0; number < 1022; ++number)
    many.pop_front();
  deques(many, {{"one"}, {"two"}}, std::queue<int>({8, 9}));
  // CHECK: deques(numbers=[1022, 1023, 1024, 1025, ... 1974 more], blocks=[{bytes="one"}, {bytes="two"}], queue=[8, 9])

  std::vector<bool> flags(70);
  flags[1] = flags[2] = true;
  bits(flags);
  // CHECK: bits(flags=[false, true, true, false, ... 66 more])

  int one = 1;
  tuples({one, "two", {}, {3.5, '4'}}, {});
  // CHECK: tuples(mixed=[1, "two", {}, [3.5, '4']], none=[])
  variants({}, 5, "five");
  // CHECK: variants(none={}, number=5, text="five")

  damage();
  // CHECK-COUNT-300: damaged(all={tree=
}
