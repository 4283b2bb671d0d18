// The cube core's copies. L1 and L0C hold a matrix as columns of fractals (NZ), so a part that
// starts on a column of fractals is such a matrix too, with the height of the whole. A region of L0A or L0B
// is packed from the start of its matrix on, as Mmad wants it.
#include "compiler/buffers/lowering.h"

namespace jumar::compiler {
namespace {

constexpr int64_t kNibbleSquare = 64;

}  // namespace

int64_t BufferLowering::padded_side(int64_t extent, Element element) {
  return round_up(extent, element == Element::I8 ? 32 : 16);
}

BufferLowering::Part BufferLowering::as_matrix(Part part) const {
  if (part.axes.size() == 1) {
    const bool is_row = part.axes[0].steps_by(1) && part.width > 1;
    part.axes.insert(part.axes.begin() + (is_row ? 0 : 1), Axis::whole(1, is_row ? part.width : 1));
  }
  if (!holds_matrices(part.scope) || part.axes.size() != 2 || !part.axes[0].steps_by(part.width) ||
      !part.axes[1].steps_by(1) || part.axes[0].extent > part.height || part.axes[1].extent > part.width)
    throw refusal(fmt::format("{} is not a part of one matrix in L1 or L0", describe(part)),
                  "index all axes but the last two", FindingKind::Layout);
  return part;
}

BufferLowering::Code BufferLowering::fractals_of(const Part& matrix) const {
  const int64_t lanes = matrix.height * matrix.width, height = padded_side(matrix.height, matrix.element),
                width = padded_side(matrix.width, matrix.element);
  const int64_t unit = matrix.scope == Scope::L0C ? 16 : 32 / matrix.bytes();
  if ((matrix.scope == Scope::L0A || matrix.scope == Scope::L0B) && matrix.divisor % lanes != 0)
    throw refusal(fmt::format("{} must start where one of its buffer's matrices does", describe(matrix)), {},
                  FindingKind::Layout);
  if (matrix.offset == std::to_string(matrix.divisor) && matrix.divisor % matrix.width % unit != 0)
    throw refusal(fmt::format("{} starts at column {}, inside a fractal", describe(matrix),
                              matrix.divisor % matrix.width),
                  fmt::format("start at a multiple of {}", unit), FindingKind::Layout);
  Part moved = matrix;
  if (matrix.offset != "0" && (matrix.divisor % lanes != 0 || height * width != lanes))
    moved.offset = fmt::format("tile::in_fractals({}, {}, {}, {}, {}, {})", bare(matrix.offset),
                               matrix.height, matrix.width, height, width, unit);
  return moved.start();
}

void BufferLowering::load_matrix(const Part& target, const Part& source) {
  for_each_plane(target, source, [&](const Part& plane, const Part& from) {
    if (!plane.axes[0].steps_by(plane.width))
      throw refusal("a copy to L1 needs rows that are consecutive in global memory",
                    "copy the transposed matrix, and transpose it in the product", FindingKind::Layout);
    const Part to = as_matrix(plane);
    emit(Pipe::MTE2,
         fmt::format("tile::load_fractals({}, {}, {}, {}, {}, {});", fractals_of(to),
                     padded_side(to.height, to.element), to.axes[0].count, to.axes[1].count,
                     bare(from.start()), box_of(from, to)),
         {from}, to);
  });
}

// The target is M x K in L0A, or K x N in L0B. `depth` replaces K, if it is given.
void BufferLowering::stage_matrix(const Part& target, const Part& source, bool transposes, Code depth) {
  const bool is_left = target.scope == Scope::L0A, runs_along_outer = transposes == is_left;
  if (source.format == "e2m1" && runs_along_outer) {
    // The source pairs its values along the outer axis, and the target along K.
    const int64_t outer = target.axes[is_left ? 0 : 1].extent;
    if (outer % kNibbleSquare != 0)
      throw refusal(
          fmt::format("4-bit matrices are transposed in squares of {}, and {} is no multiple of that",
                      kNibbleSquare, outer),
          {}, FindingKind::Layout);
    emit(Pipe::MTE1,
         fmt::format("tile::stage_nibbles({}, {}, {}, {}, {});", fractals_of(target), fractals_of(source),
                     padded_side(source.height, source.element), outer,
                     round_up(2 * target.axes[is_left ? 1 : 0].extent, kNibbleSquare)),
         {source}, target);
    return;
  }
  Shape shape = source.shape();
  if (transposes) std::swap(shape[0], shape[1]);
  if (shape != target.shape())
    throw refusal(fmt::format("{}{} does not have the shape of {}", transposes ? "the transpose of " : "",
                              describe(source), describe(target)),
                  {}, FindingKind::BadParameter);
  const int64_t outer = round_up(shape[is_left ? 0 : 1], 16);
  if (runs_along_outer && outer != padded_side(outer, source.element))
    throw refusal(
        fmt::format("8-bit matrices are transposed in squares of 32, and {} is no multiple of that", outer),
        {}, FindingKind::Layout);
  if (depth.empty()) depth = std::to_string(shape[is_left ? 1 : 0]);
  emit(Pipe::MTE1,
       fmt::format("tile::stage<tile::Side::{}, {}>({}, {}, {}, {}, {});", is_left ? "Left" : "Right",
                   runs_along_outer, fractals_of(target), fractals_of(source),
                   padded_side(source.height, source.element), outer, bare(depth)),
       {source}, target);
}

// The chip keeps the scales of a matrix in L0 beside it, at a place that follows from its address.
void BufferLowering::stage_scales(const Part& target, const Part& source) {
  const bool is_left = target.scope == Scope::L0A;
  const int64_t depth = target.axes[is_left ? 1 : 0].extent * (target.format == "e2m1" ? 2 : 1);
  if (!values_.architecture_.has("mx_scales") || source.element != Element::I16 ||
      source.axes[0].extent * kScaledDepth > depth ||
      source.axes[1].extent > target.axes[is_left ? 0 : 1].extent)
    throw refusal(
        fmt::format("{} cannot be the scales of {}", describe(source), describe(target)),
        fmt::format("on dav-3510, give a 16-bit pair of scales for every {} elements along K", kScaledDepth),
        FindingKind::BadParameter);
  emit(Pipe::MTE1,
       fmt::format("tile::stage_scales({}, {}, {}, {}, {});", fractals_of(target), fractals_of(source),
                   padded_side(source.height, source.element), round_up(source.axes[1].extent, 16),
                   bare(source.axes[0].count)),
       {source}, target);
}

void BufferLowering::store_matrix(const Part& target, const Part& source, std::string_view atomic,
                                  bool rectifies) {
  if (target.element != source.element &&
      (source.element != Element::F32 || !Type{target.element}.is_float()))
    throw refusal(
        fmt::format("Fixpipe cannot convert {} to {} without a scale", describe(source), describe(target)),
        "copy it as it is, and convert it in UB");
  for_each_plane(target, source, [&](const Part& to, const Part& plane) {
    if (!plane.axes[0].steps_by(plane.width))
      throw refusal("a copy from L0C needs rows that are consecutive in global memory", {},
                    FindingKind::Layout);
    const Part from = as_matrix(plane);
    emit(Pipe::FIX,
         shielded(fmt::format("tile::store_fractals<{}>({}, {}, {}, {}, {});", update_name(atomic),
                              bare(to.start()), box_of(to, from), fractals_of(from),
                              padded_side(from.height, from.element), rectifies),
                  to, atomic),
         {from}, to);
  });
}

}  // namespace jumar::compiler
