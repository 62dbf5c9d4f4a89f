// A front end of your own: prints the calls that ended in an exception, with their callers.
//
//   c++ -std=c++17 read_trace.cpp $(pkg-config --cflags --libs weft-reader) -o read_trace
//   ./read_trace [TRACE...]
#include <weft/reader.hpp>

#include <iostream>

class Throws : public weft::reader::Visitor {
  void leave(const weft::reader::Call &call) override {
    if (call.exit == weft::reader::Exit::Throw)
      std::cout << call.function->name << " threw into "
                << (call.caller ? call.caller->name : "unwoven code") << '\n';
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
    std::cerr << error.what() << '\n';
    return 2;
  }
}
