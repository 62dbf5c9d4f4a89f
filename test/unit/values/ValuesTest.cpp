// Signatures, capture, rendering and conditions, on frames built by hand.
#include "common/values/Render.h"
#include "runtime/capture/Capture.h"
#include "tools/reader/Condition.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

namespace weft {
namespace {

using Bytes = std::vector<std::uint8_t>;

// Colour shop::Cart::add(const Order &order, long, const char *note, double price)
constexpr std::string_view AddSignature =
    "=40 0\t=0 1 this\tc&8 2 order\t=16 3\t=24 4 note\t=32 5 price\n"
    "e4 4 1\tColour\t0 Red\t-3 Green\n"
    "t8 8 24 1\tshop::Cart *\t16 0 0 Base\n"
    "S16 8 0\tOrder\t0 0 3 id\t64 0 6 sizes\t112 3 7 rank\n"
    "i8 8\tlong\n"
    "s8 8 8\tconst char *\n"
    "f8 8 53\tdouble\n"
    "a6 2 7 3\tshort[3]\n"
    "i2 2\tshort\n"
    "c1 1 1\tchar\n";

struct Order {
  long id = 7321;
  short sizes[3] = {1, 2, 3};
  short rank : 3 = -2;
};

struct AddFrame {
  const void *self;
  const Order *order;
  long count;
  const char *note;
  double price;
  int result;
};

struct TrustingSource final : MemorySource {
  std::size_t copy(std::span<const MemoryCopy> copies) override {
    // The reader asks for more than the object, within its page.
    for (const auto &[to, from, size] : copies) {
      const auto *bytes = reinterpret_cast<const volatile std::uint8_t *>(from);
      std::copy(bytes, bytes + size, static_cast<std::uint8_t *>(to));
    }
    return copies.size();
  }
};

std::string render(const ValuePlan &plan, Moment moment, Payload payload, ValueStyle style) {
  Array<char> text;
  renderValues(plan, moment, payload, style, text);
  return {text.begin(), text.end()};
}

class Values : public testing::Test {
protected:
  void SetUp() override { ASSERT_TRUE(plan.compile(AddSignature)); }

  Bytes capture(Moment moment = Moment::Entry, std::size_t room = 4096) const {
    Bytes bytes(room);
    bytes.resize(captureValues(plan, moment, &frame, context, bytes));
    return bytes;
  }

  std::string entry(ValueStyle style = ValueStyle::Text) const {
    return render(plan, Moment::Entry, capture(), style);
  }

  // The text between two others.
  std::string shown(std::string_view before, std::string_view after, ValueStyle style) const {
    const std::string text = entry(style);
    const std::size_t start = text.find(before) + before.size();
    return text.substr(start, text.rfind(after) - start);
  }

  std::string note(const char *text, ValueStyle style) {
    frame.note = text;
    return style == ValueStyle::Json ? shown("\"note\": ", ", \"price", style)
                                     : shown("note=", ", price", style);
  }

  bool holds(std::string_view text) const {
    ValueCondition condition;
    Message error;
    EXPECT_TRUE(condition.parse(text, error)) << error.text();
    return condition.holds(plan, capture(), capture(Moment::Return));
  }

  ValuePlan plan;
  TrustingSource memory;
  CaptureContext context{.memory = memory};
  Order order;
  AddFrame frame{nullptr, &order, -5, "ripe pear", 0.1, -3};
};

TEST(Signature, GivesEachSlotItsPlaceAndType) {
  const Signature signature(AddSignature);
  ASSERT_TRUE(signature.hasThis());
  ASSERT_EQ(signature.parameterCount(), 4U);
  const ValueSlot order = signature.parameter(0);
  EXPECT_EQ(order.name, "order");
  EXPECT_TRUE(order.isReference() && order.refersToConst);
  EXPECT_EQ(signature.type(order.type).spelling, "Order");
  EXPECT_EQ(signature.type(order.type).size, sizeof(Order));

  Order object;
  AddFrame frame{nullptr, &object};
  EXPECT_EQ(order.object(&frame), &object);
  EXPECT_EQ(signature.parameter(3).object(&frame), &frame.price);
  EXPECT_EQ(signature.result().object(&frame), &frame.result);
  EXPECT_TRUE(Signature("").empty());
  EXPECT_FALSE(Signature("=0 0\t=8 0 this\ni4 4\tint\n").hasThis());
}

TEST_F(Values, RenderInEachStyle) {
  EXPECT_EQ(entry(), R"(this=null, order={id=7321, sizes=[1, 2, 3], rank=-2}, arg1=-5, )"
                     R"(note="ripe pear", price=0.1)");
  EXPECT_EQ(entry(ValueStyle::Json),
            R"({"this": null, "order": {"id": 7321, "sizes": [1, 2, 3], "rank": -2}, "arg1": -5, )"
            R"("note": "ripe pear", "price": 0.1})");
  EXPECT_EQ(render(plan, Moment::Return, capture(Moment::Return), ValueStyle::Text), "Green");
  EXPECT_EQ(render(plan, Moment::Return, capture(Moment::Return), ValueStyle::Json), "\"Green\"");
}

TEST_F(Values, FindTheCompleteObject) {
  const std::intptr_t vtable[] = {-16, 0, 0};
  const void *object = &vtable[2];
  frame.self = static_cast<const void *>(&object);
  CapturedThis self;
  ASSERT_TRUE(decodeThis(plan, capture(), self));
  EXPECT_EQ(self.address, reinterpret_cast<std::uintptr_t>(&object));
  EXPECT_EQ(self.completeObject, self.address - 16);
  EXPECT_EQ(plan.members(*self.type)[0].name, "Base");
  EXPECT_TRUE(entry(ValueStyle::Comparable).starts_with("this=0x?, order={id=7321"));
}

TEST_F(Values, MarkWhatALimitCuts) {
  context.limits = {.characters = 4, .elements = 2};
  EXPECT_EQ(shown("sizes=", ", rank", ValueStyle::Text), "[1, 2, ... 1 more]");
  EXPECT_EQ(shown("\"sizes\": ", ", \"rank", ValueStyle::Json), R"([1, 2, "... 1 more"])");
  EXPECT_EQ(note("pears", ValueStyle::Text), "\"pear\"...");
  EXPECT_EQ(note("pears", ValueStyle::Json), "\"pear...\"");
  EXPECT_EQ(note("pear", ValueStyle::Text), "\"pear\"");
  EXPECT_EQ(note("caf\xc3\xa9", ValueStyle::Text), "\"caf\"...");
  context.limits.depth = 0;
  EXPECT_EQ(shown("order=", ", arg1", ValueStyle::Text), "{...}");
}

TEST_F(Values, KeepScalarsWhenRoomIsShort) {
  const std::string longNote(200, 'x');
  frame.note = longNote.c_str();
  for (std::size_t room = 0; room < 200; ++room) {
    const Bytes bytes = capture(Moment::Entry, room);
    ASSERT_LE(bytes.size(), room);
    const std::string text = render(plan, Moment::Entry, bytes, ValueStyle::Text);
    EXPECT_NE(text.find("..."), text.npos) << text;
    EXPECT_TRUE(room < 36 || (text.ends_with("price=0.1") && text.find("arg1=-5") != text.npos))
        << text;
  }
}

TEST_F(Values, KeepTextAsText) {
  const char *hostile = "\"\\\n\x1b[2J\x7f\xc2\x9b\xff\xed\xa0\x80\xe2\x80\xae\xc3\xa9\xe2\x80\xac";
  EXPECT_EQ(note(hostile, ValueStyle::Text), R"("\"\\\n\x1b[2J\x7f\u009b\xff\xed\xa0\x80\u202e)"
                                             "\xc3\xa9"
                                             R"(\u202c")");
  EXPECT_EQ(note(hostile, ValueStyle::Json),
            R"("\"\\\n\u001b[2J\u007f\u009b\ufffd\ufffd\ufffd\ufffd\u202e)"
            "\xc3\xa9"
            R"(\u202c")");
}

TEST_F(Values, ShowFloatsThatReadBackExactly) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    frame.price = std::bit_cast<double>(random() >> (round % 2 == 0 ? 0 : random() % 64));
    const std::string text = shown("\"price\": ", "}", ValueStyle::Json);
    if (std::isfinite(frame.price))
      EXPECT_EQ(std::strtod(text.c_str(), nullptr), frame.price) << text;
    else
      EXPECT_EQ(text.front(), '"');
  }
}

TEST_F(Values, AnswerConditions) {
  for (const char *text :
       {"order.id==7321", "order.id = 0x1c99", "arg1<-4", "arg1>=-5.5", "price==0.1", "this==null",
        "order.sizes[1]==2", "order.sizes[*]>2", "note==\"ripe pear\"", "note~pe", "note!=plum",
        "result==Green", "result==Colour::Green", "result==-3 && order.rank==-2"})
    EXPECT_TRUE(holds(text)) << text;
  for (const char *text : {"order.id!=7321", "id==7321", "missing!=1", "arg1>-5", "note==ripe",
                           "order.sizes[0]==2", "result==Red", "arg1==-5&&price>1"})
    EXPECT_FALSE(holds(text)) << text;

  context.limits.characters = 4;
  EXPECT_FALSE(holds("note==ripe"));
  EXPECT_FALSE(holds("note!='ripe pear'"));
}

TEST_F(Values, RefuseBadConditions) {
  for (const char *text :
       {"", "id", "==1", "id==", "id===1", "a==\"b", "a==b c", "a==1 &&", "a==1||b==2"}) {
    Message error;
    EXPECT_FALSE(ValueCondition().parse(text, error)) << text;
    EXPECT_FALSE(error.empty());
  }
  ValueCondition condition;
  Message error;
  ASSERT_TRUE(condition.parse("price>0 && nome==x", error));
  condition.holds(plan, capture(), {});
  EXPECT_EQ(condition.pathNeverSeen(), "nome");
}

TEST_F(Values, SurviveDamagedSignaturesAndPayloads) {
  std::mt19937 random(2);
  const Bytes whole = capture();
  constexpr std::string_view Alphabet = "0123456789 \t\n-=*&abcdefinoprstuvwxzBlOqQSTVW\x1b\xff\"";
  int compiled = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string signature(AddSignature);
    for (unsigned edits = random() % 4; edits > 0; --edits)
      signature[random() % signature.size()] = Alphabet[random() % Alphabet.size()];
    Bytes bytes = whole;
    for (unsigned edits = random() % 4; edits > 0; --edits)
      bytes[random() % bytes.size()] = random() % 2 == 0 ? random() % 7 : random();
    bytes.resize(bytes.size() - random() % 8 * (random() % 8));

    ValuePlan damaged;
    compiled += damaged.compile(signature);
    const std::string text = render(damaged, Moment::Entry, bytes, ValueStyle::Json);
    ASSERT_TRUE(
        std::ranges::none_of(text, [](std::uint8_t byte) { return byte < ' ' || byte == 0xff; }));
    ASSERT_LT(text.size(), 100 * whole.size());
  }
  EXPECT_GT(compiled, 10000);
}

TEST(Decode, StopsInATypeThatHoldsItself) {
  ValuePlan plan;
  ASSERT_TRUE(plan.compile("=0 0\nW8 8 0 0\tLoop\n"));
  EXPECT_EQ(render(plan, Moment::Return, Bytes(1 << 20, 0), ValueStyle::Text), "{...}");
}

} // namespace
} // namespace weft
