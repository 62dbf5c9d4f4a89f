// Does COUNT units of the named kind of work, for bench/scale_values.py.
#include <weft/formatter.hpp>
#include <weft/weft.hpp>

#include <cstdlib>
#include <map>
#include <stdexcept>
#include <thread>

namespace {

volatile std::size_t effects;

struct Order {
  std::string name;
  std::vector<int> sizes;
  std::map<int, std::string> notes;
};

struct Shape {
  virtual ~Shape() = default;
  virtual void draw() { effects = 1; }
};

int step(int number) { return number + 1; }
void place(const Order &order) { effects = order.sizes.size(); }
void fail() { throw std::runtime_error("out of stock"); }

Order orderOfSize(int size) {
  Order order{std::string(size, 'x'), std::vector<int>(size), {}};
  for (int index = 0; index < size; ++index)
    order.notes[index] = "a note that is kept on the heap";
  return order;
}

void steps(int count) {
  for (int index = 0; index < count; ++index)
    effects = step(index);
}

void orders(int count, int size = 2) {
  const Order order = orderOfSize(size);
  for (int index = 0; index < count; ++index)
    place(order);
}

void threads(int count) {
  std::vector<std::thread> all(count);
  for (std::thread &thread : all)
    thread = std::thread([] { orders(10); });
  for (std::thread &thread : all)
    thread.join();
}

void descend(int depth, void (*atBottom)()) {
  depth == 0 ? atBottom() : descend(depth - 1, atBottom);
  effects = depth;
}

void survive(int depth) {
  try {
    descend(depth, fail);
  } catch (const std::exception &) {
    effects = 0;
  }
}

void marks(int count) {
  for (int index = 0; index < count; ++index) {
    const weft::Span span("round");
    weft::counter("index", index);
    weft::mark("retry");
  }
}

void objects(int count) {
  for (Shape &shape : std::vector<Shape>(count))
    shape.draw();
}

void run(std::string_view kind, int count) {
  if (kind == "steps")
    steps(count);
  if (kind == "orders")
    orders(count);
  if (kind == "large")
    orders(200, count);
  if (kind == "threads")
    threads(count);
  if (kind == "deep")
    descend(count, [] {});
  if (kind == "deep throw")
    survive(count);
  for (int index = 0; kind == "throws" && index < count; ++index)
    survive(1);
  if (kind == "marks")
    marks(count);
  if (kind == "objects")
    objects(count);
  for (int index = 0; kind == "blocks" && index < count; ++index)
    effects = weft::traceBlock([] { objects(2); }).objects().size();
}

} // namespace

// usage: scale_values KIND COUNT [block|formatter]
int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
  const auto work = [&] { run(argv[1], static_cast<int>(std::strtol(argv[2], nullptr, 10))); };
  const std::string_view way = argc > 3 ? argv[3] : "";
  std::optional<weft::Formatter<Order>> formatter;
  if (way == "formatter")
    formatter.emplace([](const Order &order) { return order.name; });
  if (way == "block")
    effects = weft::traceBlock(work).functions().size();
  else
    work();
}
