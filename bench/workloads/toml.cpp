// A TOML library at work: C++ with virtual calls, ordered maps and a hand-written Unicode parser.
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>

#include <toml++/toml.h>

static std::string makeDocument() {
  std::ostringstream text;
  for (int i = 0; i < 300; ++i)
    text << "[servers.host" << i << "] # one of many\nname = \"café " << i << "\"\nports = [" << i
         << ", " << i * 7 << "]\nsince = 2020-01-15T08:30:00Z\nlimits = { soft = " << i
         << ", strict = true }\n";
  return text.str();
}

// NOLINTNEXTLINE(bugprone-exception-escape): the document is valid
int main(int argc, char **argv) {
  const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
  const std::string document = makeDocument();
  std::size_t total = 0;
  for (int round = 0; round < rounds; ++round) {
    const toml::table parsed = toml::parse(document);
    std::ostringstream text;
    text << parsed << toml::json_formatter(parsed);
    total += text.str().size();
  }
  std::printf("%zu\n", total);
}
