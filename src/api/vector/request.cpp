#include "api/vector/request.h"

#include <utility>

#include "machine/pipes/engine.h"
#include "numeric/convert.h"

namespace jumar::api::vector {
namespace {

using isa::vector::first_lanes;
using isa::vector::kBlockBytes;
using isa::vector::LaneBits;

void store_mask(machine::Modes& modes, LaneBits mask) {
  modes.mask = {static_cast<uint64_t>(mask), static_cast<uint64_t>(mask >> 64)};
}

}  // namespace

Request::Request(const Call& call) : call_(call), core_(machine::Core::current()) {
  if (core_.kind() != CoreKind::Cube) return;
  // The machine skips it in a MIX kernel, and reports it in any other.
  core_.issue(isa::vector::Generate(call.api, Opcode::Move, {}, {}, {}));
  valid_ = false;
}

const Results& Request::settled_results() const {
  core_.drain(Pipe::V);
  return results();
}

void Request::require_scalar_form(const Argument& a, const Argument& b) const {
  const bool is_flexible = a.form == Form::Element || b.form == Form::Element ||
                           (a.form == Form::Scalar && b.form != Form::Absent);
  if (is_flexible && !has("flexible_scalar"))
    core_.not_on_this_chip(fmt::format("`{}` with its scalar first, or in a tensor", call_.api),
                           "a plain scalar as the last source");
}

void Request::require_same_type(const Argument& a, const Argument& b) const {
  if (a.type != b.type && b.form != Form::Absent)
    core_.not_on_this_chip(fmt::format("`{}` on {} and {} together", call_.api, a.type, b.type));
}

bool Request::in_range(const char* parameter, int64_t value, int64_t low, int64_t high) {
  const bool inside =
      (value >= low && value <= high) || core_.check_range(call_.api, parameter, value, low, high);
  valid_ = valid_ && inside;
  return inside;
}

void Request::check_not_empty(const char* parameter, int64_t value) const {
  if (value != 0 || core_.origin() != isa::Origin::User || has("empty_vector_calls_do_nothing")) return;
  core_
      .warning(FindingKind::BadParameter,
               "`{}` has a {} of 0, and this chip does not promise to skip such a call", call_.api, parameter)
      .note("Jumar skips it")
      .fix(fmt::format("make the call only if the {} is above 0", parameter));
}

uint64_t Request::repeats() const {
  check_not_empty("repeatTime", call_.repeats);
  core_.check_range(call_.api, "repeatTime", call_.repeats, 0, kMaxRepeats);
  return call_.repeats & kMaxRepeats;
}

void Request::set_mask_for_call(uint32_t width) {
  machine::Modes& registers = modes();
  bool& cancelled = core_.registers<Registers>().counter_mode_cancelled;
  switch (call_.coverage) {
    case Coverage::Count:
      if (has("counts_ignore_mask")) return;
      cancelled = std::exchange(registers.mask_counts, false) || cancelled;
      return store_mask(registers, first_lanes(128));
    case Coverage::Leading:
      if (!in_range("mask", call_.mask, 0, INT64_MAX)) return;
      if (!registers.mask_counts && call_.mask > width)
        core_
            .warning(FindingKind::BadParameter,
                     "`{}` has a mask of {}, but a repeat of this type has {} elements", call_.api,
                     call_.mask, width)
            .note("the mask is clamped, so the rest are not computed")
            .fix("use more repeats, or the form that takes a count");
      cancelled = false;
      return store_mask(registers, registers.mask_counts ? call_.mask : first_lanes(call_.mask));
    case Coverage::Bits:
      cancelled = false;
      registers.mask = {call_.bits[0], width > 64 && !registers.mask_counts ? call_.bits[1] : 0};
      return;
    case Coverage::Register:
      if (cancelled)
        core_
            .warning(FindingKind::StateLeak,
                     "`{}` relies on the mask register, but Counter mode is no longer on", call_.api)
            .label({registers.mask_mode_site, "Counter mode was turned on here"})
            .note("a vector call that takes a count turns Counter mode off and resets the mask")
            .fix("call SetMaskCount and SetVectorMask again after that call");
  }
}

Lanes Request::lanes(uint32_t width, int64_t max_repeats) {
  set_mask_for_call(width);
  if (call_.coverage == Coverage::Count) {
    check_not_empty("count", call_.mask);
    return Lanes::counted(width, in_range("count", call_.mask, 0, INT32_MAX) ? call_.mask : 0);
  }
  const machine::Modes& registers = modes();
  if (registers.mask_counts) {
    if (registers.mask[0] == 0) check_not_empty("count", 0);
    if (registers.mask[0] <= INT32_MAX) return Lanes::counted(width, registers.mask[0]);
    core_
        .error(FindingKind::StateLeak,
               "`{}` runs in Counter mode, which takes the mask {:#x} as a count of elements", call_.api,
               registers.mask[0])
        .label({registers.mask_mode_site, "Counter mode was turned on here"})
        .fix("call SetMaskNorm before this, or give the mask a count");
    return Lanes::counted(width, 0);
  }
  if (max_repeats != kMaxRepeats) check_not_empty("repeatTime", call_.repeats);
  const uint64_t count = max_repeats == kMaxRepeats                              ? repeats()
                         : in_range("repeatTime", call_.repeats, 0, max_repeats) ? call_.repeats
                                                                                 : 0;
  const LaneBits mask = LaneBits{registers.mask[1]} << 64 | registers.mask[0];
  if (mask == 0 && call_.coverage != Coverage::Leading) check_not_empty("mask", 0);
  // The C API sets the mask before its type is known. All ones is the mask after a reset.
  if (!call_.auto_synced && width < 128 && mask >> width != 0 && ~mask != 0)
    abi::vector::warn(call_.api, "has a mask with bits beyond the elements of a repeat");
  return Lanes::masked(width, count, mask);
}

isa::Place Request::place(const char* name, const abi::Operand& operand) {
  if (operand.space == Space::UB) return core_.resolve(operand);
  core_.error(FindingKind::BadParameter, "`{}` works only on UB, but its `{}` is in {}", call_.api, name,
              operand.space);
  valid_ = false;
  return {};
}

Layout Request::layout(const char* name, const Argument& argument, uint32_t width) {
  Layout result = Layout::dense(name, place(name, argument.tensor), argument.type, width);
  if (in_range("block stride", argument.block_stride, 0, UINT16_MAX))
    result.block_step *= argument.block_stride;
  if (argument.repeat_stride != abi::vector::kDense &&
      in_range("repeat stride", argument.repeat_stride, 0, UINT16_MAX))
    result.repeat_step = int64_t{kBlockBytes} * argument.repeat_stride;
  return result;
}

Layout Request::destination(const Argument& argument, const Lanes& lanes) {
  const Layout result = layout("dst", argument, lanes.width);
  if (result.block_step == 0 && lanes.end > result.block_lanes && !lanes.empty())
    core_
        .warning(FindingKind::BadParameter,
                 "`{}` has a dst block stride of 0, so the blocks of a repeat overwrite each other",
                 call_.api)
        .note("the result on a chip is undefined");
  return result;
}

Source Request::source(const char* name, const Argument& argument, uint32_t width) {
  if (argument.form == Form::Absent) return {};
  if (argument.form != Form::Scalar) return {argument.form, layout(name, argument, width)};
  return {Form::Scalar, Layout::dense(name, {}, argument.type, width), argument.tensor.address};
}

void Request::check_overlap(const Layout& dst, const Layout& src, Aliasing aliasing, bool accumulates) const {
  if (aliasing < Aliasing::Shifted) return;
  const uintptr_t base = core_.base_of(Space::UB);
  const auto describe = [&](diag::FindingDraft draft) {
    if (draft)
      draft
          .note(fmt::format("`dst` starts at UB {:#x} and `{}` at UB {:#x}", dst.place.address - base,
                            src.name, src.place.address - base))
          .fix(fmt::format("give `dst` a buffer that `{}` does not share", src.name));
    return draft;
  };
  if (aliasing == Aliasing::Shifted) {
    // The C API makes no exception for a change of width.
    if (dst.bits == src.bits || !call_.auto_synced)
      describe(core_.warning(FindingKind::Overlap,
                             "within a repeat, the `dst` of `{}` overlaps part of its `{}`", call_.api,
                             src.name))
          .note("a repeat's operands must be the same bytes, or share none");
    return;
  }
  const bool running_result = dst.place.address == src.place.address && dst.bits == src.bits &&
                              (dst.repeat_step == 0 || src.repeat_step == 0);
  if (running_result && accumulates) return;
  describe(core_.report(FindingKind::Overlap, running_result ? Severity::Warning : Severity::Error,
                        "`{}` overwrites its `{}` before a later repeat has read it", call_.api, src.name))
      .note(running_result ? "only the `src1` of Add, Sub, Mul, Max, Min, AddRelu and SubRelu may carry a "
                             "result between repeats, for half, float and int32_t"
                           : "a chip reports nothing, and computes on the overwritten values");
}

void Request::check_overlap(const Layout& dst, const Source& source, const Lanes& lanes) const {
  if (source.is_vector())
    check_overlap(dst, source.layout, isa::vector::aliasing(dst, lanes, source.layout, lanes));
}

// The chip's loop over the repeats loads the scalar anew each time.
void Request::check_scalar_element(const Layout& dst, const Source& scalar, const Lanes& lanes) const {
  if (scalar.form != Form::Element || lanes.empty()) return;
  const uintptr_t offset = scalar.layout.place.address - dst.place.address;
  if (offset >= dst.extent(lanes)) return;
  if (offset >= static_cast<uintptr_t>(dst.offset(lanes.repeats - 1, 0)))
    warn_of_overlap("dst", scalar.layout.name);
  else
    core_
        .error(FindingKind::Overlap, "`{}` overwrites the element that is its scalar before its last repeat",
               call_.api)
        .fix("keep the scalar outside `dst`");
}

diag::FindingDraft Request::warn_of_overlap(const char* dst, const char* src) const {
  return core_.warning(FindingKind::Overlap, "the `{}` of `{}` overlaps its `{}`", dst, call_.api, src)
      .fix(fmt::format("give `{}` a buffer of its own", dst));
}

void Request::note_result(abi::vector::Result which, DataType type, const char* flaw) const {
  core_.block_state<LeftBehind>().producers[index_of(which)] = {type, core_.engine().sequence(), flaw};
}

const Registers::DeqScale& Request::deq_scale(DataType wanted) const {
  const Registers::DeqScale& deq = core_.registers<Registers>().deq;
  if (deq.type == wanted) return deq;
  const auto form_of = [](DataType type) {
    return type == DataType::Half    ? "a half"
           : type == DataType::Float ? "a float, an offset and a sign mode"
                                     : "a table";
  };
  core_
      .error(FindingKind::BadParameter, "`{}` needs a deq scale that is {}, but {}", call_.api,
             form_of(wanted),
             deq.type == DataType::Opaque ? "none has been set"
                                          : fmt::format("the last one set is {}", form_of(deq.type)))
      .fix("call that form of SetDeqScale first");
  return deq;
}

void Request::report_overlap() const {
  core_.error(FindingKind::Overlap, "the destination of `{}` overlaps its source", call_.api)
      .note("this call cannot work in place; a chip reports nothing, and gives wrong values")
      .fix("give the destination a buffer of its own");
}

}  // namespace jumar::api::vector
