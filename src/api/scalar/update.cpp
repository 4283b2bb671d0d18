#include "api/scalar/update.h"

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

uint64_t abi::atomic_update(Update update, DataType type, volatile void* address, uint64_t value,
                            uint64_t expected) {
  machine::Core& core = machine::Core::current();
  if (!core.has("scalar_atomics"))
    core.not_on_this_chip("a scalar atomic", "`SetAtomicAdd` and a copy to GM");
  void* element = const_cast<void*>(address);
  uint64_t old = 0;
  const auto apply = [&] {
    old = numeric::load(type, element, 0);
    numeric::store(type, element, 0, api::updated(update, type, old, value, expected));
  };
  const auto at = reinterpret_cast<uintptr_t>(element),
             caller = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  if (api::simt::begin_atomic(core, update, at, numeric::bytes_of(type), caller)) {
    apply();
  } else {
    core.scalar_access(at, numeric::bytes_of(type), isa::AccessKind::Atomic, machine::ScalarPath::Bypass);
    core.engine().polls().update(apply);
  }
  return old;
}

uint64_t abi::atomic_result(uint64_t old) {
  machine::Core& core = machine::Core::current();
  return api::simt::use_atomic_result(core, core.engine().polls().use_atomic_result(old));
}

}  // namespace jumar
