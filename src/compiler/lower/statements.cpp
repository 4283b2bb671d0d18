// Writing statements, and naming and laying out what they use.
#include <utility>

#include "compiler/lower/lowering.h"

namespace jumar::compiler {
namespace {

// Compare works on whole repeats of this size, so every tile has room for them.
constexpr int64_t kRepeatBytes = 256;
// Fewer lanes than this are not worth a remark.
constexpr int64_t kLanesWorthNoting = 64;

}  // namespace

std::string Lowering::fresh_name(std::string_view hint) {
  return fmt::format("{}_{}", identifier(hint), names_++);
}

void Lowering::write_into(Statements& statements, const Location& location,
                          const std::function<void()>& write) {
  Cursor outer = std::exchange(cursor_, Cursor{&statements, location});
  write();
  cursor_ = std::move(outer);
}

void Lowering::write_at_definition(const Value* value, const std::function<void()>& write) {
  write_into(*places_.at(value->op), value->op->location, write);
}

Statement& Lowering::emit(Pipe pipe, Code text, Buffers reads, Buffers writes) {
  return cursor_.statements->emplace_back(Statement{.text = std::move(text),
                                                    .pipe = pipe,
                                                    .reads = std::move(reads),
                                                    .writes = std::move(writes),
                                                    .location = cursor_.location});
}

Statement& Lowering::loop(Code head, Iterations iterations, const std::function<void()>& body) {
  Statement& statement = emit(Pipe::S, std::move(head));
  statement.kind = Statement::Kind::Loop;
  statement.iterations = iterations;
  write_into(statement.body, cursor_.location, body);
  return statement;
}

void Lowering::branch(Code condition, const std::function<void()>& body,
                      const std::function<void()>& otherwise) {
  if (condition == "true") return body();
  Statement& statement = emit(Pipe::S, std::move(condition));
  statement.kind = Statement::Kind::Branch;
  write_into(statement.body, cursor_.location, body);
  if (otherwise) write_into(statement.otherwise, cursor_.location, otherwise);
}

// The other axes stay at 0.
void Lowering::for_each_index(const Type& type, const std::vector<int>& axes,
                              const std::function<void(const Index&)>& body, Iterations iterations) {
  Index index(type.rank(), "0");
  const std::function<void(size_t)> nest = [&](size_t depth) {
    if (depth == axes.size()) return body(index);
    const Code& counter = index[axes[depth]] = fresh_name("i");
    loop(fmt::format("int32_t {0} = 0; {0} < {1}; ++{0}", counter, type.shape[axes[depth]]), iterations,
         [&] { nest(depth + 1); });
  };
  nest(0);
}

void Lowering::for_each_lane(const Type& type, const std::vector<int>& axes, const Index& origin,
                             const std::function<void(const Index&)>& body) {
  for_each_index(type, axes, [&](Index index) {
    for (int axis = 0; axis < type.rank(); ++axis) index[axis] = plus(origin[axis], index[axis]);
    body(index);
  });
}

Lowering::Code Lowering::define(const Type& type, std::string_view hint, const Code& code, Buffers reads) {
  const std::string name = fresh_name(hint);
  emit(Pipe::S, fmt::format("{} const {} = {};", scalar_type(type), name, bare(code)), std::move(reads));
  return name;
}

Buffer* Lowering::new_buffer(Space space, std::string_view hint, std::string element, int64_t element_bytes,
                             int64_t count, std::string purpose) {
  const int64_t bytes = round_up(count * element_bytes, space == Space::UB ? kRepeatBytes : 1024);
  return &program_.buffers.emplace_back(Buffer{program_.buffers.size(), fresh_name(hint), space,
                                               std::move(element), element_bytes, bytes, std::move(purpose),
                                               cursor_.location});
}

std::string Lowering::tile_type(const Type& type) {
  return type.pointer ? "uint64_t" : stored_type(type.is(Element::Bool) ? Element::F16 : type.element);
}

int64_t Lowering::lane_bytes(const Type& type) {
  return type.pointer ? 8 : type.is(Element::Bool) ? 2 : bytes_of(type.element);
}

Lowering::Tile Lowering::new_tile(const Type& type, std::string_view hint) {
  Buffer* buffer = new_buffer(Space::UB, hint, tile_type(type), lane_bytes(type), layout_of(type).lanes(),
                              to_string(type));
  return {buffer, buffer->name};
}

Lowering::Tile Lowering::Tile::at(const Code& offset) const {
  return {buffer, offset == "0" ? code : fmt::format("{}[{}]", code, offset)};
}

Lowering::Tile Lowering::Tile::as(std::string_view element) const {
  return {buffer, fmt::format("tile::view<{}>({})", element, code)};
}

Lowering::Layout Lowering::layout_of(const Type& type) const {
  const int64_t columns = type.count() == 1 ? 1 : type.shape[type.column_axis()];
  return {type.count() / columns, columns, round_up(columns, row_unit_)};
}

Lowering::Code Lowering::offset_of(const Type& type, const Index& index) const {
  const std::vector<int> axes = type.long_axes();
  Code offset = "0";
  int64_t stride = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    offset = plus(times(index[*axis], stride), offset);
    stride *= axis == axes.rbegin() ? layout_of(type).pitch : type.shape[*axis];
  }
  return offset;
}

Lowering::Code Lowering::plus(const Code& left, const Code& right) {
  return left == "0" ? right : right == "0" ? left : fmt::format("({} + {})", left, right);
}

Lowering::Code Lowering::times(const Code& code, int64_t factor) {
  return code == "0" || factor == 1 ? code : fmt::format("({} * {})", code, factor);
}

void Lowering::note_scalar_loop(const Type& type, const std::string& why, std::string fix) {
  if (type.count() < kLanesWorthNoting) return;
  remarks_.add(
      Remark{FindingKind::ScalarLoop, Severity::Advice, cursor_.location,
             fmt::format("the scalar unit handles this {} one lane at a time: {}", to_string(type), why),
             std::move(fix)});
}

}  // namespace jumar::compiler
