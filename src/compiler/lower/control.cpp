// The loop over programs, blocks, loops and branches.
#include "compiler/analysis/waits.h"
#include "compiler/buffers/lowering.h"
#include "compiler/lower/lowering.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

void flatten(Statements& statements) {
  for (auto place = statements.begin(); place != statements.end();) {
    for (Statements* inner : {&place->test, &place->body, &place->otherwise}) flatten(*inner);
    const bool is_group = place->kind == Statement::Kind::Group;
    if (is_group) statements.splice(place, place->body);
    place = is_group ? statements.erase(place) : std::next(place);
  }
}

}  // namespace

Program lower(const Kernel& kernel, CoreKind core, const arch::Architecture& architecture, Remarks& remarks) {
  return Lowering(kernel, core, architecture, remarks).run();
}

Lowering::Lowering(const Kernel& kernel, CoreKind core, const arch::Architecture& architecture,
                   Remarks& remarks)
    : kernel_(kernel),
      architecture_(architecture),
      remarks_(remarks),
      uses_(kernel),
      ranges_(kernel),
      written_(written_arrays(kernel)),
      waits_(any_op(kernel.body, [](const Op& op) { return is_wait(op) || op.text == "volatile"; })),
      program_{&architecture, core},
      names_(static_cast<int>(kernel.parameters.size())),
      cursor_{&program_.statements, kernel.location} {}

Program Lowering::run() {
  walk(kernel_.body, [&](const Op& op) {
    for (Value* result : op.results)
      if (!result->type.is_scalar()) row_unit_ = std::max(row_unit_, block_lanes(result->type));
  });
  for (const Parameter& parameter : kernel_.parameters)
    scalars_[parameter.value] = parameter_name(parameter, kernel_);
  std::optional<BufferLowering> buffer_level;
  // Only the value level exchanges tiles, and all that it has of the buffer level is the vector core's
  // number.
  const bool exchanges = any_op(kernel_.body, [](const Op& op) { return op.opcode >= Opcode::Send; });
  program_.is_paired = asks_for_sub_core(kernel_) || any_op(kernel_.body, [](const Op& op) {
                         return op.opcode >= Opcode::Send && !op.numbers.empty();
                       });
  if (uses_buffers(kernel_) && !exchanges) buffer_level_ = &buffer_level.emplace(*this);
  Statement& programs =
      loop("int32_t program = group; program < grid.count(); program += groups", Iterations::Programs, [&] {
        emit(Pipe::S, "TILE_OBSERVE(begin(program));");
        lower_block(kernel_.body);
        if (buffer_level) buffer_level->end_program();
      });
  buffer_level_ = nullptr;
  // Programs that take locks pass data to one another.
  if (program_.needs_one_core) programs.iterations = Iterations::Dependent;
  flatten(program_.statements);
  return std::move(program_);
}

void Lowering::lower_block(const Block& block) {
  for (Op* op : block.ops) {
    if (op->opcode == Opcode::Yield) return;
    Statement& place = emit(Pipe::S, "");
    place.kind = Statement::Kind::Group;
    places_[op] = &place.body;
    if (!is_pure(op->opcode)) write_into(place.body, op->location, [&] { lower_op(*op); });
  }
}

void Lowering::lower_op(Op& op) {
  if (is_control(op.opcode)) return lower_control(op);
  if (op.opcode == Opcode::Core) {
    scalars_[op.result()] = "sub_core";
    return;
  }
  if (is_buffer_level(op.opcode)) return buffer_level_->lower(op);
  if (op.opcode == Opcode::Print || op.opcode == Opcode::Assert) return lower_message(op);
  // Another program may take what follows for a flag.
  if (waits_ && (op.opcode == Opcode::Barrier || op.opcode == Opcode::Atomic)) {
    Statement& barrier = emit(Pipe::S, "tile::barrier<PIPE_ALL>();");
    barrier.kind = Statement::Kind::Written;
    barrier.source = Pipe::S;
    barrier.drains = true;
  }
  const bool is_scalar_load = op.opcode == Opcode::Load && op.type().is_scalar();
  if (program_.core == CoreKind::Cube && !is_scalar_load) return lower_on_cube(op);
  if (is_access(op.opcode)) return lower_access(op);
  if (op.opcode == Opcode::Reduce || op.opcode == Opcode::Scan) return lower_reduction(op);
  if (op.opcode == Opcode::Send || op.opcode == Opcode::Receive) return lower_exchange(op);
  // A barrier orders the threads of a program, and here a program is one thread whose hazards are all fenced.
  if (op.text == kBetweenHalves) emit(Pipe::S, "tile::meet_other_vector_core();");
}

// Each carried value is one variable, one buffer or one sum in L0C, under all of its names.
void Lowering::declare_carried(const Carried& carried) {
  const Type& type = carried.result()->type;
  const bool is_loop = carried.op->opcode != Opcode::If;
  const std::string& hint = (is_loop ? carried.argument() : carried.result())->name;
  if (type.is_scalar()) {
    const std::string name = fresh_name(hint);
    emit(Pipe::S,
         fmt::format("{} {} = {};", scalar_type(type), name, is_loop ? scalar(carried.initial()) : "{}"));
    for (const Value* alias : carried.aliases()) scalars_[alias] = name;
  } else if (program_.core == CoreKind::Cube) {
    const Sum sum = sum_of(is_loop ? carried.initial() : carried.result());
    for (const Value* alias : carried.aliases()) sums_[alias] = sum;
  } else {
    const bool takes_over = is_loop && uses_.of(carried.initial()).size() == 1 &&
                            owns_buffer_in(carried.initial(), uses_.block(carried.op));
    const Tile storage = takes_over ? tile(carried.initial()) : new_tile(type, hint);
    if (is_loop && !takes_over) copy_tile(storage, carried.initial());
    for (const Value* alias : carried.aliases()) tiles_[alias] = storage;
  }
}

// All sources are read before any target changes, since one target may be the source of another.
void Lowering::assign(const Values& targets, const Values& sources) {
  std::vector<std::function<void()>> updates;
  for (size_t slot = 0; slot < targets.size(); ++slot) {
    Value *target = targets[slot], *source = sources[slot];
    if (target->type.is_scalar()) {
      const Code next = targets.size() == 1 ? scalar(source) : define(source->type, "next", scalar(source));
      updates.emplace_back([=, this] { emit(Pipe::S, fmt::format("{} = {};", scalars_.at(target), next)); });
    } else if (program_.core == CoreKind::Cube) {
      sum_of(source);
    } else if (uniform(source) != nullptr) {
      updates.insert(updates.begin(), [=, this] { copy_tile(tiles_.at(target), source); });
    } else if (Tile next = tile(source); next.buffer != tiles_.at(target).buffer) {
      const Code lanes = std::to_string(layout_of(source->type).lanes());
      const auto holds_next = [&](Value* other) {
        return tiles_.contains(other) && tiles_[other].buffer == next.buffer;
      };
      if (std::ranges::any_of(targets, holds_next)) copy_tile(next = new_tile(source->type, "next"), source);
      updates.emplace_back([=, this] { vector_call("tile::copy", tiles_.at(target), {next}, lanes); });
    }
  }
  for (const std::function<void()>& update : updates) update();
}

void Lowering::lower_control(Op& op) {
  for (size_t slot = 0; slot < op.results.size(); ++slot) declare_carried({&op, slot});
  const auto region = [&](size_t index) {
    return [&op, index, this] {
      lower_block(op.regions[index]);
      assign(op.results, op.regions[index].yielded());
    };
  };
  if (op.opcode == Opcode::If) return branch(scalar(op.operands[0]), region(0), region(1));
  if (op.opcode == Opcode::For) {
    const Value* counter = op.regions[0].arguments[0];
    const Code& name = scalars_[counter] = fresh_name(counter->name);
    const Code lower = scalar(op.operands[kLower]), upper = scalar(op.operands[kUpper]),
               step = scalar(op.operands[kStep]), type = scalar_type(counter->type);
    const Interval range = ranges_.of(op.regions[0].arguments[0]);
    const int64_t most = INT64_MAX >> (64 - width_of(counter->type.element));
    const Code next = range.high > most - std::max<int64_t>(ranges_.of(op.operands[kStep]).high, 0)
                          ? fmt::format("= tile::advanced<{}>({}, {}, {})", type, name, step, upper)
                          : "+= " + step;
    Statement& statement =
        loop(fmt::format("{1} {0} = {2}; {0} < {3}; {0} {4}", name, type, lower, upper, next),
             Iterations::Dependent, region(0));
    statement.may_skip = ranges_.may_skip(op);
    statement.may_repeat = range.low != range.high;
    return;
  }
  Statement& statement = loop("", Iterations::Dependent, region(1));
  statement.is_while = true;
  write_into(statement.test, op.location, [&] {
    lower_block(op.regions[0]);
    statement.text = scalar(op.regions[0].yielded()[0]);
  });
}

void Lowering::lower_message(const Op& op) {
  const Code text = compiler::quoted(op.text);
  enum Style : uint8_t { Plain, Format, Unsigned, Hexadecimal };
  const int64_t style = op.opcode == Opcode::Print && !op.numbers.empty() ? op.numbers.front() : Plain;
  if (style == Format) {
    std::vector<Code> arguments{text};
    for (Value* operand : op.operands) arguments.push_back(lane(operand, Index(operand->type.rank(), "0")));
    emit(Pipe::S, fmt::format("AscendC::printf({});", join(arguments)));
    return;
  }
  if (op.operands.empty()) emit(Pipe::S, fmt::format("AscendC::printf(\"%s\\n\", {});", text));
  for (Value* operand : op.operands) {
    const Type& type = operand->type;
    for_each_index(type, type.long_axes(), [&](const Index& index) {
      const Code value = lane(operand, index);
      // A finding quotes the condition, so that holds the text too.
      if (op.opcode == Opcode::Assert)
        emit(Pipe::S, fmt::format("ascendc_assert({0} && {1}, \"%s\\n\", {1});", value, text)).may_fail =
            true;
      else if (type.is_float())
        emit(Pipe::S, fmt::format("AscendC::printf(\"%s%f\\n\", {}, {});", text, value));
      else if (style == Plain)
        emit(Pipe::S, fmt::format("AscendC::printf(\"%s%ld\\n\", {}, int64_t({}));", text, value));
      else
        emit(Pipe::S, fmt::format("AscendC::printf(\"%s{}\\n\", {}, uint64_t({}) & {:#x}U);",
                                  style == Unsigned ? "%lu" : "0x%lx", text, value,
                                  UINT64_MAX >> (64 - width_of(type.element))));
    });
  }
}

}  // namespace jumar::compiler
