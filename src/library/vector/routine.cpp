#include "library/vector/routine.h"

#include <cstring>

#include "jumar/abi/buffers.h"

namespace jumar::library {
namespace {

using isa::AccessKind;

constexpr int64_t kStripColumns = 16;
constexpr int kJunkByte = 0xFF;  // as in fresh memory: a NaN in every float type

class Whole final : public isa::Instruction {
 public:
  Whole(const char* api, isa::Footprint accesses, std::function<void(isa::Body&)> operations,
        std::function<void()> effect)
      : Instruction(api, Opcode::VectorFunction, Pipe::V),
        operations_(std::move(operations)),
        effect_(std::move(effect)) {
    footprint = std::move(accesses);
  }

  void execute() const override {
    effect_();
    for (const isa::Access& access : footprint)
      if (access.junk)
        access.region.for_each_run([](uintptr_t begin, uintptr_t end) {
          std::memset(reinterpret_cast<void*>(begin), kJunkByte, end - begin);
        });
  }
  void describe(isa::Body& body) const override { operations_(body); }

 private:
  std::function<void(isa::Body&)> operations_;
  std::function<void()> effect_;
};

// Stands for the steps of a chip's routine that keep their own data at the top of UB.
struct ReservedUbUse final : isa::vector::VectorInstruction {
  explicit ReservedUbUse(const char* api) : VectorInstruction(api, Opcode::OtherStep, DataType::Float, 1) {
    reserved_bytes = isa::vector::kBlockBytes;
  }
  void execute() const override {}
};

}  // namespace

Routine::Routine(const Invocation& invocation)
    : invocation_(invocation),
      call_{invocation.api},
      request_(call_),
      acting_(request_.core(), request_.core().site(), isa::Origin::Library),
      has_registers_(request_.has("vector_registers")) {}

View Routine::operand(const char* name, const Argument& argument, const Extents& extents,
                      int64_t fractal_rows, AccessKind kind) {
  request_.in_range("number of rows", extents.rows, 0, INT32_MAX);
  request_.in_range("row length", extents.columns, 0, extents.rows > 1 ? extents.pitch : INT32_MAX);
  if (argument.form == Form::Absent) return {};
  if (argument.form == Form::Scalar) return View::of_scalar(argument.type, argument.tensor.address);

  const int64_t bits = bits_of(argument.type);
  const bool single = argument.form == Form::Element;
  View view{name, Form::Vector, argument.type, request_.place(name, argument.tensor)};
  view.on_a_block = !single && extents.columns != 1;
  if (!single && !view.on_a_block && lines_start_blocks_) check_starts_a_block(view);
  const auto cover = [&](int64_t column, int64_t length, int64_t strips) {
    const isa::Region region(view.at(0, column).place.address, divide_up(length * bits, 8),
                             {{static_cast<uint64_t>(strips), view.strip_step / 8},
                              {static_cast<uint64_t>(single ? 1 : extents.rows), view.pitch / 8}});
    const auto size = static_cast<uint16_t>(divide_up(bits, 8));
    if (request_ && !region.empty())
      footprint_.push_back({name, kind, view.place, region, size,
                            view.on_a_block ? static_cast<uint16_t>(isa::vector::kBlockBytes) : size});
  };
  if (single) {
    cover(0, 1, 1);
    return view;
  }
  view.step = bits;
  if (fractal_rows == 0) {
    view.pitch = round_up(extents.pitch * bits, 8);
    cover(0, extents.columns, 1);
  } else {
    view.strip_columns = kStripColumns;
    view.pitch = kStripColumns * bits;
    view.strip_step = fractal_rows * view.pitch;
    cover(0, kStripColumns, extents.columns / kStripColumns);
    cover(extents.columns / kStripColumns * kStripColumns, extents.columns % kStripColumns, 1);
  }
  elements_ = std::max(elements_, extents.rows * extents.columns);
  return view;
}

View Routine::input(const char* name, const Argument& argument, const Extents& extents,
                    int64_t fractal_rows) {
  return operand(name, argument, extents, fractal_rows, AccessKind::Read);
}

View Routine::output(const char* name, const Argument& argument, const Extents& extents,
                     int64_t fractal_rows) {
  return operand(name, argument, extents, fractal_rows, AccessKind::Write);
}

View Routine::input_line(const char* name, const Argument& argument, int64_t count, int64_t width) {
  return input(name, argument, {count, 1, width}).line();
}

View Routine::output_line(const char* name, const Argument& argument, int64_t count, int64_t width) {
  View line = output(name, argument, {count, width, width}).line();
  line.copies = width;
  return line;
}

Program& Routine::program(Kept kept, int64_t length) {
  return programs_.emplace_back(request_, kept, length);
}

void Routine::clear_padding(const View& view, const Extents& extents) {
  if (extents.pitch > extents.columns)
    pass(extents.rows, extents.pitch - extents.columns).store(view.at(0, extents.columns), 0);
}

std::optional<abi::Operand> Routine::offered_scratch() const {
  if (invocation_.scratch.form != Form::Absent) return invocation_.scratch.tensor;
  if (abi::current_pipe() == nullptr) return std::nullopt;
  const abi::Buffer stack = abi::unreserved(Space::UB);
  return abi::Operand{stack.offset, stack.bytes, stack.id, Space::UB};
}

void Routine::add_operands(const isa::Footprint& accesses) {
  footprint_.insert(footprint_.end(), accesses.begin(), accesses.end());
}

void Routine::spoil(const View& source) {
  for (const isa::Access& read : footprint_) {
    const auto takes_its_place = [&](const isa::Access& other) {
      return other.writes() && other.region.overlaps(read.region);
    };
    if (read.operand != source.name || std::ranges::any_of(footprint_, takes_its_place)) continue;
    isa::Access& junk = spoilt_.emplace_back(read);
    junk.kind = AccessKind::Write;
    junk.junk = true;
  }
}

void Routine::reuse_floats(const View& source) {
  if (invocation_.reuses_source &&
      require(source.type == DataType::Float, "float for `isReuseSource`", Severity::Warning))
    spoil(source);
}

// The vendor's routine is sure to need the least only where it cannot keep its steps in registers.
bool Routine::has_enough(const abi::Operand& buffer, const Scratch& scratch) {
  if (std::cmp_greater_equal(buffer.length, scratch.least)) return true;
  const bool given = invocation_.scratch.form != Form::Absent,
             certain = scratch.need == Scratch::Always && !has_registers_;
  if (given || certain || scratch.least > abi::scratch::least(1))
    request_.core()
        .report(FindingKind::Capacity, certain ? Severity::Error : Severity::Warning,
                "`{}` needs {} bytes of scratch space, but {} has {}", call_.api, scratch.least,
                given ? "its `sharedTmpBuffer`" : "the UB that the TPipe has not given out", buffer.length)
        .note(
            fmt::format("a chip's routine may need {}: the vendor's host function for its size says how much",
                        certain ? "more" : "more, or less"))
        .fix(given ? "give it a larger buffer" : "leave more of UB free, or pass a sharedTmpBuffer");
  return false;
}

std::optional<abi::Operand> Routine::clear_part(abi::Operand buffer, const Scratch& scratch) {
  const uintptr_t start = request_.place("sharedTmpBuffer", buffer).address;
  for (const isa::Access& access : footprint_) {
    if (!access.region.overlaps(isa::Region(start, buffer.length))) continue;
    const bool needs_those_bytes = access.region.touches(start, start + scratch.least);
    // A buffer that is cut from a larger one reaches to its end, though a chip may use only its start.
    const bool may_need_no_more = scratch.need == Scratch::Perhaps || has_registers_;
    if (may_need_no_more && access.region.low() > start && !needs_those_bytes) {
      buffer.length = access.region.low() - start;
      continue;
    }
    if (invocation_.scratch.form != Form::Absent)
      request_.core()
          .report(FindingKind::Overlap,
                  needs_those_bytes && !may_need_no_more ? Severity::Error : Severity::Warning,
                  "the `sharedTmpBuffer` of `{}` overlaps its `{}`", call_.api, access.operand)
          .note("on a chip the intermediate results may overwrite it")
          .fix("give the scratch space a buffer of its own");
    return std::nullopt;
  }
  return buffer;
}

std::optional<abi::Operand> Routine::claim(const Scratch& scratch, int64_t wanted) {
  if (scratch.need == Scratch::None || !request_) return std::nullopt;
  std::optional<abi::Operand> buffer = offered_scratch();
  const bool given = invocation_.scratch.form != Form::Absent;
  // A tensor that was made from a bare address does not say how long it is.
  if (!buffer || (given && buffer->length == 0 && buffer->buffer == 0)) return std::nullopt;
  if (!has_enough(*buffer, scratch) && (scratch.need == Scratch::Always || buffer->length == 0))
    return std::nullopt;
  const int64_t most = scratch.most != 0 ? scratch.most : abi::scratch::most(elements_);
  buffer->length = std::min<uint64_t>(buffer->length, std::max(most, has_registers_ ? 0 : wanted));
  buffer = clear_part(*buffer, scratch);
  if (!buffer || !request_) return std::nullopt;

  const isa::Place place = request_.place("sharedTmpBuffer", *buffer);
  if (place.address % isa::vector::kBlockBytes != 0)
    request_.core().error(FindingKind::Misaligned,
                          "the `sharedTmpBuffer` of `{}` does not start on a block of 32 bytes", call_.api);
  const bool runs_there = !has_registers_ && wanted > 0 && std::cmp_greater_equal(buffer->length, wanted);
  if (given || runs_there || scratch.need == Scratch::Always)
    spoilt_.push_back({.operand = "sharedTmpBuffer",
                       .kind = AccessKind::Write,
                       .place = place,
                       .region = isa::Region(place.address, buffer->length),
                       .alignment = 1,
                       .junk = true});
  return runs_there ? buffer : std::nullopt;
}

void Routine::run_programs(const Scratch& scratch, bool is_last) {
  std::deque<Program> programs = std::exchange(programs_, {});
  if (!request_) return;
  request_.lanes(isa::vector::kRepeatBytes);  // like any call that takes a count, it resets the mask
  if (is_last && arch::routine_entry(request_.chip(), call_.api).has_form("reserved_ub"))
    request_.issue(ReservedUbUse(call_.api));
  const bool may_use_destination = !has_registers_ && !isa::vector::writes_what_it_reads(footprint_);
  int64_t wanted = 0;
  for (Program& program : programs) {
    for (Pass& pass : program.passes) pass.plan(may_use_destination);
    wanted = std::max(wanted, least_room(program));
  }

  const std::optional<abi::Operand> buffer = claim(scratch, wanted);
  const bool in_memory = buffer || (wanted == 0 && !has_registers_);
  const auto listing = in_memory ? nullptr : std::make_shared<Listing>();
  Room room;
  if (buffer) room = {request_.place("sharedTmpBuffer", *buffer), static_cast<int64_t>(buffer->length)};
  if (listing) room = {{.address = listing->address(), .space = Space::UB}, Listing::kRegisterBytes};

  Emitter emitter(request_, call_.api, listing.get());
  for (const Program& program : programs) run_in_tiles(program, room, emitter);
  if (!listing || listing->instructions.empty()) return;
  issue_whole(
      footprint_, [listing](isa::Body& body) { listing->describe(body); },
      [listing] {
        for (const auto& instruction : listing->instructions) instruction->execute();
      },
      is_last);
}

void Routine::run_whole(uint64_t repeats, std::function<void()> effect) {
  request_.lanes(isa::vector::kRepeatBytes);
  if (repeats == 0) return;
  const isa::Body::Operation steps{Opcode::OtherStep, DataType::Opaque, static_cast<uint32_t>(repeats)};
  issue_whole(footprint_, [steps](isa::Body& body) { body.add(steps); }, std::move(effect));
}

void Routine::finish() {
  if (!spoilt_.empty()) issue_whole({}, [](isa::Body&) {}, [] {});
}

void Routine::issue_whole(isa::Footprint accesses, std::function<void(isa::Body&)> operations,
                          std::function<void()> effect, bool is_last) {
  if (is_last) std::ranges::copy(std::exchange(spoilt_, {}), std::back_inserter(accesses));
  request_.issue(Whole(call_.api, std::move(accesses), std::move(operations), std::move(effect)));
  barrier();
}

void Routine::barrier() {
  if (!request_.chip().vector_pipe_in_order) request_.core().order(Pipe::V, Pipe::V);
}

}  // namespace jumar::library
