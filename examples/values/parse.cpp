// Parses a document with a mistake in it, to be run under `weft run --values`.
#include <cstdio>

#include <nlohmann/json.hpp>

int main() {
  try {
    return nlohmann::json::parse(R"({"fruit": "pear", "count": })").empty() ? 1 : 0;
  } catch (const std::exception &error) {
    std::puts(error.what());
  }
}
