#include "api/scalar/update.h"

#include "api/rules.h"
#include "api/simt/function.h"
#include "machine/core.h"
#include "machine/pipes/engine.h"
#include "numeric/convert.h"

namespace jumar {
namespace {

uint64_t sum(DataType type, uint64_t a, uint64_t b, int sign) {
  if (!numeric::is_float(type)) return a + sign * b;
  return numeric::encode(type, numeric::decode(type, a) + sign * numeric::decode(type, b));
}

bool less(DataType type, uint64_t a, uint64_t b) {
  if (numeric::is_float(type)) return numeric::decode(type, a) < numeric::decode(type, b);
  if (numeric::is_unsigned(type)) return a < b;
  return numeric::decode_integer(type, a) < numeric::decode_integer(type, b);
}

}  // namespace

uint64_t api::updated(abi::Update update, DataType type, uint64_t old, uint64_t value, uint64_t expected) {
  using enum abi::Update;
  switch (update) {
    case Add: return sum(type, old, value, 1);
    case Sub: return sum(type, old, value, -1);
    case Max: return less(type, old, value) ? value : old;
    case Min: return less(type, value, old) ? value : old;
    case Exchange: return value;
    case CompareExchange: return old == expected ? value : old;
    case And: return old & value;
    case Or: return old | value;
    case Xor: return old ^ value;
    case Increment: return old >= value ? 0 : old + 1;
    case Decrement: return old == 0 || old > value ? value : old - 1;
  }
  return old;
}

size_t api::AtomicCall::bytes() const { return numeric::bytes_of(type) * (is_pair ? 2 : 1); }

uint64_t api::AtomicCall::applied_to(uint64_t old) const {
  if (!is_pair || swaps()) return updated(update, type, old, value, expected);
  const auto half = [&](int shift) {
    return updated(update, type, old >> shift & UINT16_MAX, value >> shift & UINT16_MAX, 0) << shift;
  };
  return half(0) | half(16);
}

bool api::AtomicCall::tests_word() const {
  using enum abi::Update;
  return update == CompareExchange || update == Max || update == Min || update == And || update == Or;
}

abi::Atomic api::AtomicCall::operation() const {
  switch (update) {
    case abi::Update::Add:
    case abi::Update::Sub: return abi::Atomic::Add;
    case abi::Update::Max: return abi::Atomic::Max;
    case abi::Update::Min: return abi::Atomic::Min;
    default: return abi::Atomic::None;
  }
}

uint64_t abi::atomic_update(Update update, DataType type, volatile void* address, uint64_t value,
                            uint64_t expected, bool is_pair) {
  machine::Core& core = machine::Core::current();
  if (!core.has("scalar_atomics"))
    core.not_on_this_chip("a scalar atomic", "`SetAtomicAdd` and a copy to GM");
  void* element = const_cast<void*>(address);
  const api::AtomicCall atomic{update, type,     reinterpret_cast<uintptr_t>(element),
                               value,  expected, reinterpret_cast<uintptr_t>(__builtin_return_address(0)),
                               is_pair};
  const DataType stored = is_pair ? DataType::UInt32 : type;
  uint64_t old = 0;
  const auto apply = [&] {
    old = numeric::load(stored, element, 0);
    numeric::store(stored, element, 0, atomic.applied_to(old));
  };
  api::simt::Function* function = api::simt::Function::running(core);
  api::simt::check_atomic(core, atomic, function != nullptr);
  if (function) {
    function->claim_atomic(atomic);
    apply();
  } else {
    api::require_type(core, "a scalar atomic", core.architecture().operation("copy.ScalarAtomic"), type);
    core.engine().scalar().begin_atomic(atomic.address, atomic.bytes(), atomic.operation());
    core.engine().polls().update(apply);
    core.engine().polls().note_result(old);
  }
  return old;
}

void abi::check_basic_swap(const char* api, DataType type) {
  machine::Core& core = machine::Core::current();
  if (core.has("scalar_atomics") && !api::simt::Function::running(core))
    api::require_type(core, api, core.architecture().operation("scalar.AtomicSwap"), type);
}

uint64_t abi::atomic_result(uint64_t old) {
  machine::Core& core = machine::Core::current();
  api::simt::Function* function = api::simt::Function::running(core);
  return function ? function->use_atomic_result(old) : core.engine().polls().use_atomic_result(old);
}

}  // namespace jumar
