// Parses one JSON document of 100 orders with nlohmann/json, and survives running out of memory.
#include <nlohmann/json.hpp>

int main() {
  static char text[1 << 16] = "[";
  std::size_t size = 1;
  for (int order = 0; order < 100; ++order)
    size += std::snprintf(
        text + size, sizeof text - size,
        R"({"id": %d, "customer": "the customer with number %d", )"
        R"("items": [{"name": "pear", "count": 2}, {"name": "plum", "price": 0.5}]},)",
        order, order);
  text[size - 1] = ']';
  try {
    return nlohmann::json::parse(text).size() == 100 ? 0 : 1;
  } catch (const std::bad_alloc &) {
    return 1;
  }
}
