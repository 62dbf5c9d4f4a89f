// What is known about a function. The plugin finds these facts, a site stores them and a trace
// repeats them, so a pointcut gets the same answer when compiling, running and viewing.
#pragma once

#include <array>
#include <cstdint>

namespace weft {

// These values are in woven binaries and in traces.
enum FunctionFlag : std::uint32_t {
  InSystemHeader = 1U << 0,
  // Compiled without source facts: `classes` has no bases, and there are no tags or signature.
  NameOnly = 1U << 1,
  // Woven after optimisation: entries and exits only.
  Light = 1U << 2,
  // Defined elsewhere. The site stands for direct calls to it from woven code.
  CallJoinPoint = 1U << 3,
  // The hooks are in the body, which advice can skip but cannot call.
  CannotProceed = 1U << 4,
  // Some call may end in a guaranteed tail call, whose result advice does not see.
  MakesTailCalls = 1U << 5,
  // Callers do not expect an exception from it.
  NoThrow = 1U << 6,
  NoReturn = 1U << 7,
  // Its symbol is private to one object file, so an equal symbol elsewhere is another function.
  LocalSymbol = 1U << 8,
  // Not a function to arm: a note that some object file has a copy of this inline function that
  // is out of its scope, so calls may go unseen. With CallJoinPoint it notes instead that some file
  // was compiled with `calls`, and `signature` holds that option's terms.
  UnwovenCopy = 1U << 9,
  // The part of a coroutine that runs when it is resumed: entries and exits only. It has the
  // coroutine's name, and ".resume" after its symbol.
  Resumption = 1U << 10,
  // It returns by value a class that cannot be copied as bytes.
  ResultIsNotTrivial = 1U << 11,
  ResultNeedsDestructor = 1U << 12,
  // The function, and not its caller, destroys some parameter: a trivial_abi class.
  DestroysArguments = 1U << 13,
  // A weak definition, to which the linker may have preferred another; see Overridden.h.
  Overridable = 1U << 14,

  // The flags after this one are known, and so is `types`. A symbol alone does not give them, and
  // Weft 0.1.0 did not record them.
  HasDeclaration = 1U << 20,
  DeclaredPublic = 1U << 21,
  DeclaredProtected = 1U << 22,
  DeclaredPrivate = 1U << 23,
  DeclaredVirtual = 1U << 24,
  DeclaredStatic = 1U << 25,
  DeclaredConst = 1U << 26,
  DeclaredConstructor = 1U << 27,
  DeclaredDestructor = 1U << 28,
  // Callers need not test its result, as with an operator new that throws.
  NeverReturnsNull = 1U << 29,
};

// No text is null. A list has a line end after every entry.
//
// Names have no return type, ABI tag, or inline or anonymous namespace. Every template instance in
// a name has its arguments, but for trailing defaults. Types are canonical and fully qualified,
// with no `struct` or `enum` before them. White space and the side that `const` is on are free.
//   constructor      shop::Cart<int>::Cart, shop::Cart<int>::~Cart
//   operator         Money::operator+=, Money::operator bool, operator new[], operator""_km
//   its instances    operator< <int>: a space follows an operator that ends in `<`
//   local class      shop::run::Local::f: the enclosing function has no parameters
//   lambda           shop::run::{lambda#2}::operator(), counted from 1 within shop::run
//   unnamed class    shop::{unnamed}::f, unless a typedef names it
//   parameters       (), (const char *, ...), (std::basic_string<char> &&) const &
struct FunctionFacts {
  const char *symbol = "";        // _ZNK4shop4CartIiE3addEi
  const char *name = "";          // shop::Cart<int>::add, without inline or anonymous namespaces
  const char *parameters = "";    // (int) const
  const char *namespaceName = ""; // shop
  const char *classes = "";       // a list: a method's class, then all its bases at any depth
  const char *file = "";          // absolute, or relative to where the compiler ran
  const char *module = "";
  const char *tags = "";      // a list: the function's own and its classes'
  const char *signature = ""; // parameter names, types and places; see common/values/
  // A list, with an entry for the result and then for each parameter. An entry has the type's other
  // spellings, each after a tab: by a typedef (FILE *), or by '+' and a base class (+Shape &). The
  // result's entry starts with its canonical type. Empty entries at the end are left out.
  const char *types = "";
  std::uint32_t line = 0;
  std::uint32_t flags = 0;

  bool is(FunctionFlag flag) const { return (flags & flag) != 0; }
};

// The texts, in the order in which sites and traces store them.
inline constexpr std::array FunctionTexts = {
    &FunctionFacts::symbol,        &FunctionFacts::name,    &FunctionFacts::parameters,
    &FunctionFacts::namespaceName, &FunctionFacts::classes, &FunctionFacts::file,
    &FunctionFacts::module,        &FunctionFacts::tags,    &FunctionFacts::signature,
    &FunctionFacts::types};

// A trace stores `types` only where it is known, so the records of older traces stay valid.
constexpr bool isInTraces(const char *FunctionFacts::*text, std::uint32_t flags) {
  return text != &FunctionFacts::types || (flags & HasDeclaration) != 0;
}

} // namespace weft
