#include "runtime/core/Arming.h"

#include "runtime/core/Gates.h"
#include "runtime/support/Allocator.h"

namespace weft {
namespace {

struct PlanNode : Plan {
  std::uint32_t index; // in PlanIndex::table
};

constinit PlanNode emptyPlan{};
constinit std::uint32_t planCount = 1, planRoom;

const Plan &planOf(const Site &site) {
  const Plan *const plan = stateOf(site).plan;
  return plan ? *plan : emptyPlan;
}

bool makeRoomForPlan() {
  if (planCount < planRoom)
    return true;
  const std::uint32_t room = std::max(2 * planRoom, 64U);
  auto *const larger = static_cast<const Plan **>(resizeMemory(nullptr, 0, room * sizeof(void *)));
  if (!larger)
    return false;
  std::copy_n(PlanIndex::table.load(), planRoom, larger);
  PlanIndex::table.store(larger, std::memory_order_release);
  planRoom = room;
  return true;
}

bool has(const Plan &plan, const Slot *slot) {
  return std::ranges::find(plan.all(), slot) != plan.all().end();
}

Plan *childOf(Plan &parent, Slot *slot) {
  for (Plan *child = parent.firstChild; child; child = child->nextSibling)
    if (child->slots[parent.size] == slot)
      return child;
  PlanNode *const child =
      parent.size < MaxAdvicePerFunction && makeRoomForPlan() ? create<PlanNode>(parent) : nullptr;
  if (!child)
    return nullptr;
  child->index = planCount++;
  PlanIndex::table.load()[child->index] = child;
  child->route = parent.size == 0 ? slot->extras.shortcut : Route::Advice;
  child->slots[child->size++] = slot;
  child->firstSlotIndex = static_cast<std::uint16_t>(child->slots[0]->index);
  child->firstChild = nullptr;
  child->nextSibling = std::exchange(parent.firstChild, child);
  return child;
}

// The plan with `added` in its place and without `removed`. Null if there is no room.
const Plan *changed(const Plan &plan, Slot *added, const Slot *removed) {
  Plan *result = &emptyPlan;
  const auto append = [&](Slot *slot) { result = result ? childOf(*result, slot) : nullptr; };
  for (Slot *slot : plan.all()) {
    if (added && added->runsOutside(*slot))
      append(std::exchange(added, nullptr));
    if (slot != removed)
      append(slot);
  }
  if (added)
    append(added);
  return result;
}

template <class Change>
bool replan(std::span<const Site *const> sites, Change change, Message &error) {
  constexpr std::uint32_t NoPlanYet = ~std::uint32_t{0};
  std::uint32_t from = NoPlanYet;
  const PlanNode *to = nullptr;
  bool complete = true;
  for (const Site *site : sites) {
    SiteState &state = stateOf(*site);
    if (state.plan.get() != from) {
      from = state.plan.get();
      to = static_cast<const PlanNode *>(change(planOf(*site)));
    }
    if (to && to->index != from) {
      state.plan.set(to->index);
      state.setRoute(to->route);
    }
    complete &= to != nullptr;
  }
  return complete || error.fail("no room for more advice; detach some");
}

} // namespace

constinit std::atomic<const Plan **> PlanIndex::table;

bool arm(Slot &slot, std::span<const Site *const> sites, Message &error) {
  const auto add = [&](const Plan &plan) {
    return has(plan, &slot) ? &plan : changed(plan, &slot, nullptr);
  };
  Array<const Site *> kept;
  if (slot.extras.drops) {
    if (!kept.append(sites))
      return error.fail("out of memory");
    kept.eraseIf([](const Site *site) { return stateOf(*site).isDropped; });
    sites = kept.span();
  }
  return connectGates(sites, error) && replan(sites, add, error);
}

bool hasSlot(const Site &site, const Slot *slot) { return has(planOf(site), slot); }

void disarm(Slot &slot, std::span<const Site *const> sites, const Slot *unless) {
  const auto remove = [&](const Plan &plan) {
    return has(plan, unless) ? &plan : changed(plan, nullptr, &slot);
  };
  // A plan that keeps the slot must not see it reused.
  if (Message error; !replan(sites, remove, error))
    slot.lasting = true;
  disconnectIdleGates(sites);
}

const char *whyNoRoom(const Site &site, unsigned flags) {
  const Plan &plan = planOf(site);
  static_assert(MaxAdvicePerFunction == 16 && Frame::StateWords == 5);
  if (plan.size == MaxAdvicePerFunction)
    return "it has 16 pieces of advice, which is the limit";
  const auto keepsState = [](const Slot *slot) { return slot->spec.flags & WEFT_KEEPS_STATE; };
  if ((flags & WEFT_KEEPS_STATE) &&
      std::ranges::count_if(plan.all(), keepsState) == std::ptrdiff_t{Frame::StateWords})
    return "it has 5 pieces of advice that keep state, which is the limit";
  return nullptr;
}

} // namespace weft
