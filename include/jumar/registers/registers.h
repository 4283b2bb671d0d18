// Register-vector programming for dav-3510: AscendC::Reg, also spelled MicroAPI.
#pragma once

#include "jumar/debug/dump.h"
#include "jumar/registers/across_lanes.h"
#include "jumar/registers/arithmetic.h"
#include "jumar/registers/builtins.h"
#include "jumar/registers/memory.h"

template <class T, class R, jumar::reg::IfRegisters<R> = 0>
JUMAR_INLINE void asc_dump_reg(const R& input, uint32_t desc, uint32_t dump_size) {
  if constexpr (jumar::debug::kDumps)
    jumar::abi::dump_register(jumar::reg::single(input).bytes, 256,
                              {jumar::data_type_of<T>, desc, dump_size});
}
template <class T, class R, jumar::reg::IfRegisters<R> = 0>
JUMAR_INLINE void asc_dump(const R& input, uint32_t desc, uint32_t dump_size) {
  asc_dump_reg<T>(input, desc, dump_size);
}
