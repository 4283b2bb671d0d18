// The buffer level of the tile IR: what its operations' operands and texts mean.
#pragma once

#include "compiler/ir/ir.h"

namespace jumar::compiler {

// `Workspace` is global memory that the compiler gives to each group of cores.
enum class Scope : uint8_t { Global, UB, L1, L0A, L0B, L0C, Scalar, Workspace };
std::optional<Scope> scope_named(std::string_view name);
Space space_of(Scope scope);  // variables have none
constexpr bool holds_matrices(Scope scope) { return scope >= Scope::L1 && scope <= Scope::L0C; }
constexpr bool is_global(Scope scope) { return scope == Scope::Global || scope == Scope::Workspace; }

// Numbers of Alloc, and operands of Copy, Gemm, Vector and Write.
enum AllocNumber { kVersions, kAddress };
enum BufferOperand { kTarget, kSource, kPadding, kLeft = 1, kRight, kClear, kScales };

bool is_region(const Value* value);
// The buffer or the pointer that a region is part of.
Value* base_of(Value* region);
Scope scope_of(Value* region);
// The region that an operation writes, or null.
Value* target_of(const Op& op);
bool writes_in(const Op& op, Scope scope);
// Operands of a Region.
Value* offset_in(const Op& region);
Value* stride_in(const Op& region, int axis);
Value* count_in(const Op& region, int axis);

bool uses_buffers(const Kernel& kernel);
bool has_pragma(const Kernel& kernel, std::string_view name);
bool is_sub_core(const Op& op);
// Whether the kernel tells the two vector cores of a group apart.
bool asks_for_sub_core(const Kernel& kernel);

std::vector<std::string> words_of(const Op& op);
bool has_word(const Op& op, std::string_view word);
// Of a Copy or an Atomic: `add`, `max` or `min`, which a DMA can do, or else nothing.
std::string_view atomic_kind(const Op& op);
std::optional<Pipe> pipe_named(std::string_view name);

// What is wrong with the signature of an operation, as far as the buffer level is concerned.
std::optional<std::string> buffer_fault(const Op& op);

}  // namespace jumar::compiler
