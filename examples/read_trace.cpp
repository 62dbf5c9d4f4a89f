// A front end of your own: prints the calls that ended in an exception, with their callers.
//
//   c++ -std=c++17 read_trace.cpp $(pkg-config --cflags --libs weft-reader) -o read_trace
//   ./read_trace [TRACE...]
#include <weft/reader.hpp>

#include <cstdio>

class Throws : public weft::reader::Visitor {
  void leave(const weft::reader::Call &call) override {
    if (call.exit == weft::reader::Exit::Throw)
      std::printf("%s threw into %s\n", call.function->name.c_str(),
                  call.caller ? call.caller->name.c_str() : "unwoven code");
  }
};

int main(int argc, char **argv) {
  try {
    const weft::reader::Trace trace(std::vector<std::string>(argv + 1, argv + argc));
    weft::reader::Selection selection;
    selection.hide = trace.match("system");
    Throws throws;
    trace.walk(selection, throws);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
