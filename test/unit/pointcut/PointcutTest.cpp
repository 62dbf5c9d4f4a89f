// The pointcut language, aspect options, and facts from symbols.
#include "common/abi/symbols/SymbolFacts.h"
#include "common/pointcut/AspectOptions.h"
#include "common/pointcut/UnmatchedTerms.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fnmatch.h>
#include <fstream>
#include <random>

namespace weft {
namespace {

using Texts = std::vector<std::string>;

constinit const Pointcut Constant;

Pointcut parsed(std::string_view text, const PointcutRules &rules = {}) {
  Pointcut pointcut;
  Message error;
  EXPECT_TRUE(pointcut.parse(text, rules, error)) << error.text();
  return pointcut;
}

std::string errorOf(std::string_view text, const PointcutRules &rules = {}) {
  Pointcut pointcut;
  Message error;
  EXPECT_FALSE(pointcut.parse(text, rules, error)) << text;
  EXPECT_TRUE(pointcut.empty());
  return error.text();
}

void expectError(std::string_view text, std::string_view part, const PointcutRules &rules = {}) {
  const std::string error = errorOf(text, rules);
  EXPECT_NE(error.find(part), std::string::npos) << error;
}

Subject named(const char *name) { return {{.symbol = name, .name = name}}; }

// Each text alone, and then in a list that is long enough to be indexed.
void check(const Subject &subject, const Texts &selecting, const Texts &notSelecting) {
  std::string filler;
  for (int count = 0; count < 40; ++count)
    filler += "\nnone";
  for (const std::string &after : {std::string(), filler}) {
    for (const std::string &text : selecting)
      EXPECT_TRUE(parsed(text + after).matches(subject)) << text << " on " << subject.function.name;
    for (const std::string &text : notSelecting)
      EXPECT_FALSE(parsed(text + after).matches(subject))
          << text << " on " << subject.function.name;
  }
}

const Subject Add = {{.symbol = "_ZNK4shop2v24CartIiE3addEi",
                      .name = "shop::web::Cart<int>::add",
                      .parameters = "(int) const",
                      .namespaceName = "shop::web",
                      .classes = "shop::web::Cart<int>\nshop::Store\nBase<shop::Item>\n",
                      .file = "/home/R&D, old/src/net/cart.cpp",
                      .module = "libshop",
                      .tags = "hot\nio path\n"},
                     "/opt/libbar/libfoo.so.1"};

TEST(Pointcut, WithoutTermsMatchesNothing) { EXPECT_FALSE(Constant.matches(Add)); }

TEST(Pointcut, DeclaredTypes) {
  const Subject draw{
      {.name = "draw",
       .parameters = "(const geo::Circle &, _IO_FILE *, std::map<int, char> &&, int **)",
       .types = "unsigned long\n\t+const geo::Shape &\n\tFILE *\n",
       .flags = HasDeclaration | DeclaredStatic}};
  check(draw,
        {"returns:size_t", "returns: unsigned long int", "takes:Circle", "takes:const Circle&",
         "takes:Shape+", "takes:const Shape+ &", "takes:const Shape &+", "takes:FILE*",
         "takes:std::map", "takes:map<int, char>&&", "takes:map&&&is:static", "takes:int * *",
         "takes:Circle&is:static", "takes:Circle const & & ! takes:int", "draw&!\"takes:char &\"",
         "draw(const Circle &, FILE *out, map &&, int **)"},
        {"returns:long", "takes:size_t", "takes:Shape", "takes:Circle &", "takes:Circle *",
         "takes:FILE", "takes:int", "takes:int *", "takes:int+", "takes:map&", "draw&!is:static",
         "draw(const Shape &, FILE *, map &&, int **)", "draw(const Circle &, FILE *)",
         "draw&!draw"});
}

TEST(Pointcut, UnknownFactsMatchNeitherWay) {
  check(named("f"), {"f&!g", "f&!class:C"}, {"f&is:const", "f&!is:const", "f&!returns:int"});
}

TEST(Pointcut, MistakesInDeclaredTerms) {
  expectError("is:pubilc", "column 4: expected public, protected");
  expectError("f&!group:net", "column 10: expected alloc, io or lock");
  expectError("returns:", "expected a type");
  expectError("takes:*", "it has no wildcards");
  expectError("takes:A+B", "expected one type");
  expectError("!f", "'!' just after '&'");
  expectError("f&!", "expected a name");
}

TEST(Pointcut, Names) {
  check(Add,
        {"shop::web::Cart::add", "::shop::*", "*::add", "*", "*Cart<int>::*", "*<int>::add",
         "* :: Cart < int > :: add ( int )", "*add(int) const", "_ZNK4shop2v24CartIiE3addEi",
         "_ZNK4shop*", "\"*::add\"", "shop::(anonymous namespace)::web::Cart[abi:cxx11]::add"},
        {"add", "Cart::add", "shop::web::Cart", "*::ad", "*Cart<long>::add", "*add<int>", "*add()",
         "*add(int) &", "*int*", "*4shop*", "Shop::*"});
  check(named("max<char *>"), {"max", "max<char*>"}, {"max<char>", "max<char**>"});
  check(named("get<3UL, '>', (1 > 2)>"), {"get", "get<3,'>',(1>2)>"}, {"get<4,'>',(1>2)>"});
  check(named("größe::länge"), {"größe::*", "*::länge"}, {"grösse::*"});
  check({{.symbol = "fopen64", .name = "fopen"}}, {"fopen", "fopen64"}, {"fopen6*"});
}

TEST(Pointcut, KeywordsCanBeNames) {
  check(named("system"), {"::system"}, {"system", "::all"});
  check(named("file::open"), {"file::open", "file::*"}, {"file:open"});
  check(named("my_operator"), {"my_operator,x", "my_operator*"}, {"operator"});
}

TEST(Pointcut, EveryOperatorSelectsOnlyItself) {
  const Texts tokens = {
      "<", "<<", "<=", "<=>", "<<=", ">",       ">>",   "->",     "->*",
      "*", "*=", "&",  "&&",  ",",   "()",      "[]",   "=",      "==",
      "-", "+",  "!",  "|",   "~",   "\"\"_km", " new", " new[]", " unsigned int"};
  for (const std::string &token : tokens)
    for (const std::string &other : tokens)
      for (const char *arguments : {"", " <int>"}) {
        const std::string name = "M::operator" + other + arguments;
        const Subject subject = {{.name = name.c_str(), .parameters = "(int)"}};
        for (const std::string &text :
             {"M::operator" + token, "x,*::operator" + token + "(int)&all,y",
              "\"M::operator" + token + "\""})
          EXPECT_EQ(parsed(text).matches(subject), token == other) << text << " on " << name;
      }
  check(named("operator< <int>"), {"operator< <int>", "operator<*"}, {"operator< <long>"});
  check(named("M::operator const char *"), {"M::operator const char*"}, {"M::operator char*"});
  check(named("M::operator int &"), {"M::operator int&", "\"M::operator int&\"&all"}, {});
}

TEST(Pointcut, Lambdas) {
  check(named("run<int>::{lambda#12}::operator()"),
        {"run::*", "run::{lambda}::operator()", "run::{lambda#12}::*", "*lambda*"},
        {"run", "run::{lambda#1}::*"});
}

TEST(Pointcut, TypesMayBeSpelledAsInTheSource) {
  const auto taking = [](const char *parameters) {
    return Subject{{.name = "f", .parameters = parameters}};
  };
  check(
      taking("(const std::basic_string<char> &)"),
      {"f(const std::string&)", "f(std::string const &text)", "f(const basic_string&)",
       "f(std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > const&)"},
      {"f(std::string&)", "f(const std::string&&)", "f(const std::wstring&)", "f(const string&)"});
  check(taking("(shop::Item const*, unsigned int)"),
        {"f(const Item*,unsigned)", "f(const struct shop::Item *const item, const uint32_t n)"},
        {"f(Item*const,unsigned)", "f(const ::Item*,unsigned)", "f(const tem*,unsigned)",
         "f(const Item*,unsigned long)", "f(const Item*)", "f(const Item*,int)"});
  check(taking("()"), {"f()", "f(void)"}, {"f(int)", "f() const", "f(const Item)"});
  check(taking("(void (*)(int), ...) &&"), {"f(void(*)(int),...)", "f(void(*)(int),...) &&"},
        {"f(void(*)(int),...) &", "f(void(*)(int))"});
}

TEST(Pointcut, OtherFacts) {
  check(Add,
        {"class:shop::web::Cart",
         "class:*Cart<int>",
         "class:shop::Store+",
         "class:Base+",
         "class:Base<Item>+",
         "class:::shop::web::Cart+",
         "namespace:shop",
         "namespace:shop::web",
         "namespace:*::web",
         "file:src/net/*",
         "file:cart.cpp",
         "file:./net/",
         "file:*.cpp",
         "file:/home/*",
         "\"file:R&D, old/*\"",
         "file:\"R&D, old\"/*",
         "module:lib*",
         "tag:hot",
         "tag:io path",
         "binary:libfoo*",
         "binary:libbar/*",
         "all",
         "tag:hot&*::add & all"},
        {"class:shop::Store", "class:Cart", "class:Base<int>+", "class:shop::Item+",
         "namespace:sho", "namespace:web", "namespace:shop::web::Cart", "file:art.cpp",
         "file:/src/*", "file:src", "module:shop", "tag:io", "binary:libbar*", "program", "system",
         "none", "exception:*", "tag:hot&none"});
  check(named("free"), {}, {"class:*", "namespace:*", "tag:*"});
  check({.inProgram = true}, {"program"}, {});
}

TEST(Pointcut, System) {
  check({{.flags = InSystemHeader}}, {"system"}, {"-system"});
  check({{.namespaceName = "std"}}, {}, {"system"});
  check({{.namespaceName = "std::chrono", .flags = NameOnly}}, {"system"}, {});
  check({{.namespaceName = "__gnu_cxx", .flags = NameOnly}}, {"system"}, {});
  check({{.namespaceName = "stdx", .flags = NameOnly}}, {}, {"system"});
}

TEST(Pointcut, Exceptions) {
  check({.function = Add.function, .exceptionTypes = "std::range_error\nstd::exception\n"},
        {"exception:std::range_error", "exception:std::exception+&shop::*"},
        {"exception:std::exception", "all,-exception:*"});
  EXPECT_TRUE(parsed("f&exception:E").selectsExceptions());
  EXPECT_FALSE(parsed("-exception:E").selectsExceptions());
  EXPECT_TRUE(parsed("-exception:E").mentionsExceptions());
  EXPECT_FALSE(parsed("all").mentionsExceptions());
}

TEST(Pointcut, TheLastMatchDecides) {
  check(Add, {"-shop::*,*::add", "-other", "none,\n*::add,"},
        {"*::add,-shop::*", "\"-*::add\"", "- \"*::add\"", "other,-another"});
  const Pointcut fromDefault = parsed("-f", {.base = "all,-system"});
  EXPECT_TRUE(fromDefault.matches(Add));
  EXPECT_FALSE(fromDefault.matches({{.flags = InSystemHeader}}));
  expectError("-f", "something to exclude from", {.base = nullptr});
}

TEST(Pointcut, SaysWhichTermNeedsSourceFacts) {
  const Pointcut pointcut = parsed("class:A,f&class:B+,-tag:t");
  EXPECT_EQ(pointcut.termNeeding(SourceFact::Bases), "f&class:B+");
  EXPECT_EQ(pointcut.termNeeding(SourceFact::Tags), "-tag:t");
  EXPECT_EQ(pointcut.termNeeding(SourceFact::File), "");
}

TEST(Pointcut, ErrorsGiveTheTermThePlaceAndWhatWasExpected) {
  EXPECT_EQ(errorOf("f,shop::"), "'shop::', column 7: expected a name or '*'");
  expectError("f, max<int", "'max<int', column 4: expected a '>'");
  expectError("-\"größe\"&clas:X", "column 14: expected '::', or before ':' one of class");
  expectError("void f()", "column 6: expected ','");
  expectError("Store+", "only class:, exception:");
  expectError("max<*>", "literal inside brackets");
  expectError("\x1b[32mf", "not a control character");
  expectError("src/a.c", "write file:");
  expectError("\xE2\x80\x9C"
              "f",
              "typographic");
  expectError("a,b", "one term", {.oneTerm = true});
  for (const char *text : {"program", "f&binary:x", "exception:E"})
    expectError(text, "compile time", {.compileTime = true});
  for (const char *text :
       {"-", "f&", "&f", "f&&g", "f&-g", "class:", "class:+", "tag:", "\"f", "f)", "f(int)x",
        "class:A(int)", "@", "f&@x", "\"\"", "a;b", "f\x1b", "f\xff"})
    expectError(text, "expected");
}

TEST(Pointcut, RefusesPastItsLimits) {
  expectError(std::string(Pointcut::MaxTermBytes + 1, 'a'), "longer than 64 KiB");
  std::string many;
  for (std::size_t count = 0; count <= Pointcut::MaxTerms; ++count)
    many += "f,";
  expectError(many, "more than 200000 terms");
  expectError("@/dev/zero", "longer than 32 MiB");
}

// A matcher that backtracked to every star would never finish this.
TEST(Pointcut, ManyStarsAreQuick) {
  const std::string text = "b" + std::string(5000, 'a');
  std::string pattern;
  for (int count = 0; count < 200; ++count)
    pattern += "*a";
  const char *all = text.c_str();
  check({{.name = all, .namespaceName = all, .classes = all, .file = all, .tags = all}}, {pattern},
        {pattern + "*b", "class:" + pattern + "*b", "file:" + pattern + "*b",
         "tag:" + pattern + "*b"});
}

std::string randomText(std::mt19937 &random, std::string_view letters, unsigned longest) {
  std::string text(1 + random() % longest, ' ');
  for (char &character : text)
    character = letters[random() % letters.size()];
  return text;
}

TEST(Pointcut, WildcardsAgreeWithFnmatch) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 5000; ++round) {
    const std::string pattern = randomText(random, "ab.*", 6);
    const std::string text = randomText(random, "ab.", 7);
    const std::string instance =
        std::string(text).insert(std::min(text.find('.'), text.size()), "<a.b<b>>");
    const bool expected = fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
    ASSERT_EQ(parsed(pattern).matches(named(instance.c_str())), expected) << pattern << ' ' << text;
    ASSERT_EQ(parsed("tag:" + pattern).matches({{.tags = text.c_str()}}), expected);

    const std::string tail = "a" + randomText(random, "ab/*", 4) + "b";
    const std::string path = "/" + randomText(random, "ab/", 9);
    ASSERT_EQ(parsed("file:" + tail).matches({{.file = path.c_str()}}),
              fnmatch(("*/" + tail).c_str(), path.c_str(), 0) == 0)
        << tail << ' ' << path;
  }
}

TEST(Pointcut, LongListsAgreeWithTheirTermsOneByOne) {
  std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
  Texts terms = {"none"};
  Pointcut whole = parsed("none");
  for (int round = 0; round < 300; ++round) {
    terms.push_back((random() % 2 ? "-" : "") + randomText(random, "aaaabbbbcccc*", 4));
    Message error;
    ASSERT_TRUE(whole.parse(terms.back(), {}, error));
    const std::string name = randomText(random, "abc", 4);
    bool expected = false;
    for (const std::string &term : terms)
      if (fnmatch(term.c_str() + (term[0] == '-' ? 1 : 0), name.c_str(), 0) == 0)
        expected = term[0] != '-';
    ASSERT_EQ(whole.matches({{.name = (name + "<int>").c_str()}}), expected) << name;
    ASSERT_EQ(whole.matchesAndTracks(named(name.c_str())), expected) << name;
  }
}

TEST(Pointcut, TermsThatAreFoundByAWordGiveTheSameAnswer) {
  std::mt19937 random(4); // NOLINT(bugprone-random-generator-seed)
  const Texts kinds = {"", "_Z", "class:", "namespace:", "file:", "module:", "tag:", "binary:"};
  const auto condition = [&] {
    return kinds[random() % kinds.size()] + randomText(random, "aabb..*", 5);
  };
  Pointcut whole = parsed("none");
  std::vector<std::pair<Pointcut, bool>> terms;
  for (int round = 0; round < 400; ++round) {
    const std::string term = condition() + (random() % 2 ? "&" + condition() : "");
    const bool selects = random() % 2;
    Message error;
    ASSERT_TRUE(whole.parse((selects ? "" : "-") + term, {}, error)) << error.text();
    terms.emplace_back(parsed(term), selects);

    Texts facts(8);
    for (std::string &fact : facts)
      fact = randomText(random, "ab.", 5);
    facts[0].insert(0, "_Z");
    const Subject subject = {{facts[0].c_str(), facts[1].c_str(), "", facts[2].c_str(),
                              facts[3].c_str(), facts[4].c_str(), facts[5].c_str(),
                              facts[6].c_str()},
                             facts[7].c_str()};
    bool expected = false;
    for (const auto &[alone, decision] : terms)
      expected = alone.matches(subject) ? decision : expected;
    ASSERT_EQ(whole.matches(subject), expected) << round;
  }
}

TEST(Pointcut, ATermForAFunctionSelectsJustIt) {
  const FunctionFacts functions[] = {
      Add.function,
      {.symbol = "_ZN4shop2v24CartIiE3addEi", .name = Add.function.name},
      {.symbol = "system", .name = "system"},
      {.symbol = "init", .name = "init", .file = "/a \"b\",(c\\.c", .flags = LocalSymbol},
      {.symbol = "init", .name = "init", .file = "/d.c", .flags = LocalSymbol}};
  for (const FunctionFacts &function : functions) {
    Array<char> term;
    appendTermFor(function, term);
    for (const FunctionFacts &other : functions)
      EXPECT_EQ(parsed({term.data(), term.size()}).matches({other}), &function == &other);
  }
}

class RulesFiles : public testing::Test {
protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string write(const std::string &name, const std::string &text) {
    std::ofstream(folder_ + "/" + name, std::ios::binary) << text;
    return "@" + folder_ + "/" + name;
  }

  std::string folder_ = testing::TempDir() + "weft rules XXXXXX";
};

TEST_F(RulesFiles, ReadTheSameHoweverTheyWereSaved) {
  for (const char *text :
       {"größe::*\n-*::{lambda#2}::*\n", "\xEF\xBB\xBFgröße::*\r\n\r\n-*::{lambda#2}::*",
        "# it's (\"\xE9\r größe::*\xC2\xA0\t# f\r-*::{lambda#2}::* , \r"}) {
    const std::string term = write("rules", text);
    check(named("größe::f::{lambda#1}::operator()"), {term}, {});
    check(named("größe::f::{lambda#2}::operator()"), {}, {term});
    check(named("f"), {}, {term});
  }
}

TEST_F(RulesFiles, NestAndAreListed) {
  write("inner", "g");
  const std::string outer = write("outer", "f\n@inner");
  check(named("g"), {outer}, {"-" + outer});
  check(named("h"), {"-" + outer}, {outer});
  EXPECT_EQ(parsed(outer).files(), folder_ + "/outer\n" + folder_ + "/inner\n");
}

TEST_F(RulesFiles, Errors) {
  expectError(write("bad", "f\r\n\r\ng::\r\n"), "/bad:3: 'g::', column 4");
  expectError(write("loop", "@loop"), "include itself");
  std::string many;
  for (std::size_t count = 0; count < Pointcut::MaxFiles; ++count)
    many += write("one", "f") + "\n";
  expectError(write("many", many), "more than 256 rules files");
  expectError(write("wide", std::string("\xFF\xFE"
                                        "f\0",
                                        4)),
              "save the file as UTF-8");
  expectError(write("empty", "# nothing\n"), "holds no terms");
  expectError("-" + write("mixed", "f,-g"), "itself excluded");
  expectError("@" + folder_ + "/missing", "No such file");
  expectError("@" + folder_, "Is a directory");
}

Texts reportOf(std::string_view text,
               const std::vector<Subject> &subjects = {
                   named("main"), Add, named("shop::web::Cart::addAll"), named("parse")}) {
  const Pointcut pointcut = parsed(text);
  for (const Subject &subject : subjects)
    pointcut.matchesAndTracks(subject);
  UnmatchedTerms unmatched(pointcut);
  for (const Subject &subject : subjects)
    unmatched.consider(subject);
  Texts lines;
  for (std::size_t index = 0; index < unmatched.size(); ++index) {
    Message message;
    unmatched.describe(index, message,
                       [](const char *name) { return name == std::string("parse1"); });
    lines.emplace_back(message.text());
  }
  return lines;
}

TEST(UnmatchedTerms, AreReportedWithTheNearestNames) {
  EXPECT_EQ(reportOf("main,-system,none,-parse,all"), Texts{});
  const auto expectReport = [](const std::string &term, const std::string &advice) {
    EXPECT_EQ(reportOf("main," + term), Texts{"'" + term + "' matched nothing; " + advice});
  };
  expectReport("Cart::add", "nearest: shop::web::Cart<int>::add, shop::web::Cart::addAll");
  expectReport("-PARSE", "nearest: parse");
  expectReport("class:shop::Stroe+", "nearest: shop::Store");
  expectReport("main&tag:hit", "nearest: hot");
  expectReport("parse1",
               "it is not woven, so to hook the calls to it, build with --weft-calls=parse1");
  EXPECT_EQ(reportOf("jv_load*"), Texts{"'jv_load*' matched nothing"});
  expectReport("main&tag:hot", "no function meets every side of its '&'");
  expectReport("*::add(long)",
               "nearest: shop::web::Cart<int>::add(int) const, shop::web::Cart::addAll");
  EXPECT_EQ(reportOf("a,b,c,d,e,f,g,h,i,j,k,l").back(), "2 more terms matched nothing");
}

TEST(UnmatchedTerms, AMissingScopeIsTheLikeliestMistake) {
  EXPECT_EQ(
      reportOf("put", {named("output"), named("put_all"), named("a::put::{lambda#1}::operator()"),
                       named("store::Table<std::pair<unsigned long, char>>::put")}),
      Texts{"'put' matched nothing; nearest: store::Table<...>::put, output, put_all"});
}

TEST(AspectOptions, SplitOutsideQuotesAndBrackets) {
  Array<AspectText> aspects;
  Message error;
  ASSERT_TRUE(splitAspects("trace:operator<,dir=\"a;b\" ; ;./x.so;log:", aspects, error));
  Texts found;
  for (const AspectText &aspect : aspects)
    found.push_back(std::string(aspect.name) + "|" + std::string(aspect.options));
  EXPECT_EQ(found, (Texts{"trace|operator<,dir=\"a;b\"", "./x.so|", "log|"}));

  Array<AspectOption> options;
  ASSERT_TRUE(splitOptions("f<a,b>, operator=,-operator==,values=M::operator,,dir=my-operator,"
                           "max-depth=\"1,2\"\nto=",
                           options, error));
  found.clear();
  for (const AspectOption &option : options)
    found.push_back(std::string(option.key) + "|" + std::string(option.value));
  EXPECT_EQ(found, (Texts{"|f<a,b>", "|operator=", "|-operator==", "values|M::operator,",
                          "dir|my-operator", "max-depth|\"1,2\"", "to|"}));

  EXPECT_FALSE(splitAspects("log;trace:f(int", aspects, error));
  EXPECT_STREQ(error.text(), "'trace:f(int', column 8: expected a ')' to close this '(', or double "
                             "quotes around it");
}

TEST(AspectOptions, QuotingKeepsAnyValue) {
  std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed)
  const Texts pieces = {"\"", "\\", ",", ";", "(", "<", " ", "a", "operator"};
  for (int round = 0; round < 3000; ++round) {
    std::string value;
    for (const char digit : randomText(random, "012345678", 5))
      value += pieces[digit - '0'];
    Array<char> text;
    text.append(std::string_view("dir="));
    appendQuoted(value, text);
    Array<AspectOption> options;
    Message error;
    ASSERT_TRUE(splitOptions({text.data(), text.size()}, options, error)) << value;
    ASSERT_EQ(options.size(), 1U) << value;
    Array<char> back;
    appendUnquoted(options[0].value, back);
    ASSERT_EQ(std::string(back.begin(), back.end()), value);
  }
}

TEST(SymbolFacts, AreSpelledAsSourceFactsAre) {
  const std::pair<const char *, const char *> cases[] = {
      {"main", "main||"},
      {"_Zbad", "_Zbad||"},
      {"_ZNK4shop4CartIiE3addEi.cold", "shop::Cart<int>::add|(int) const|shop"},
      {"_ZN4shop4CartD2Ev", "shop::Cart::~Cart|()|shop"},
      {"_ZNO1a1B1fEv", "a::B::f|() &&|a"},
      {"_ZN1a12_GLOBAL__N_11fB5cxx11Ev", "a::f|()|a"},
      {"_Z3maxIiET_S0_S0_", "max<int>|(int, int)|"},
      {"_ZNSt6vectorIiSaIiEE5clearEv", "std::vector<int>::clear|()|std"},
      {"_ZNKSt3__16vectorIiNS_9allocatorIiEEE4sizeEv", "std::vector<int>::size|() const|std"},
      {"_ZltIiEbT_1M", "operator< <int>|(int, M)|"},
      {"_ZlsIiEbT_1M", "operator<< <int>|(int, M)|"},
      {"_ZNK1McvPKcEv", "M::operator const char*|() const|"},
      {"_ZNK1McvN1a1BEEv", "M::operator a::B|() const|"},
      {"_Zli3_kmy", "operator\"\"_km|(unsigned long long)|"},
      {"_Znam", "operator new[]|(unsigned long)|"},
      {"_ZZ4mainENK3$_0clEv", "main::{lambda#1}::operator()|() const|"},
      {"_ZZN1a3runIiEEvT_ENKUliE0_clEi", "a::run<int>::{lambda#2}::operator()|(int) const|a"},
      {"_ZZNK1a1BclEiEN5Local1fEv", "a::B::operator()::Local::f|()|a::B"}};
  for (const auto &[symbol, expected] : cases) {
    const FunctionInfo info = factsFromSymbol(symbol);
    EXPECT_EQ(info.name + "|" + info.parameters + "|" + info.namespaceName, expected);
    EXPECT_EQ(info.flags, NameOnly);
  }
  EXPECT_EQ(factsFromSymbol("_ZNK4shop4CartIiE3addEi").classes, "shop::Cart<int>\n");
}

} // namespace
} // namespace weft
