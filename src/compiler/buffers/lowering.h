// Lowers the buffer level's operations into statements. Scalars, control flow and value tiles stay with
// Lowering, whose cursor this writes at.
#pragma once

#include "compiler/buffers/regions.h"
#include "compiler/lower/lowering.h"

namespace jumar::compiler {

class BufferLowering {
 public:
  explicit BufferLowering(Lowering& values);

  void lower(const Op& op);
  // A core runs its programs one after another, and each expects an idle core.
  void end_program();

 private:
  using Code = Lowering::Code;
  using Index = Lowering::Index;
  using Tile = Lowering::Tile;

  static constexpr int64_t kScaledDepth = 64;  // that one pair of scales covers

  struct Axis {
    int64_t extent;
    Code count;  // of the lanes that exist, from 0 to `extent`
    Code stride;
    int64_t divisor;  // of the stride

    static Axis whole(int64_t extent, int64_t stride);
    bool is_whole() const { return count == std::to_string(extent); }
    bool steps_by(int64_t elements) const { return stride == std::to_string(elements); }
  };
  // A region, without its axes of extent 1. At least one axis is left.
  struct Part {
    Scope scope;
    Buffers buffers;  // several only for a pointer that may reach several arrays
    Code base;
    Element element;
    std::string format;
    Code offset = "0";
    int64_t divisor = 0;  // of the offset
    std::vector<Axis> axes;
    int64_t height = 1, width = 1;  // of the buffer's matrices

    std::string type() const;
    int64_t bytes() const { return bytes_of(element); }
    int64_t lanes() const;
    Shape shape() const;
    // Whether the lanes that exist are consecutive, and how many they are.
    bool is_run() const;
    Code run_length() const;
    // Whether its rows are consecutive lanes, which evidently start on 32 bytes.
    bool has_aligned_rows() const;
    Part at(const Index& outer) const;
    Part reshaped(const Shape& shape) const;
    // Its first element: as a pointer or a tensor of its stored type, and as a tensor of its format.
    Code start() const;
    Code typed_start() const { return typed(start()); }
    Code typed(const Code& tensor) const;
  };

  // lowering.cpp
  void for_each_outer(const std::vector<Axis>& axes, size_t kept,
                      const std::function<void(const Index&)>& body);
  Statement& emit(Pipe pipe, Code text, const std::vector<Part>& reads, const Part& target);
  CompileError refusal(const std::string& message, std::string fix = {},
                       FindingKind kind = FindingKind::Unsupported) const;

  // parts.cpp
  void allocate(const Op& op);
  Part part_of(Value* region);
  Part whole_tile(const Tile& tile, const Type& type) const;
  Part padded_like(const Part& part, std::string_view hint);
  Code count_of(Value* count, int64_t extent);
  static Code smaller(const Code& left, const Code& right);
  static Code plus(const Code& left, const Code& right) { return Lowering::plus(left, right); }
  static Code times(const Code& left, const Code& right);
  static std::string describe(const Part& part);

  // renewal.cpp
  void renew(Value* region, Pipe pipe, const Op& from);

  // elements.cpp
  void read(const Op& op);
  void write(const Op& op);
  static Code element_of(const Part& part, bool is_cached = false);
  void set_element(const Part& part, const Code& value);
  bool outlives_contents(const Op& read) const;
  bool can_compute_into(const Op& write) const;

  // copies.cpp
  void copy(const Op& op);
  void match(Part& target, Part& source) const;
  void for_each_plane(Part target, Part source, const std::function<void(const Part&, const Part&)>& body);
  void load(const Part& target, const Part& source, const std::optional<Code>& padding);
  void store(const Part& target, const Part& source, std::string_view atomic);
  void move(Part target, Part source);
  void move_lanes(const Part& target, const Part& source);
  Part spread_out(const Part& local, Part& global);
  static std::vector<Axis> common_axes(const Part& target, const Part& source);
  static Code box_of(const Part& global, const Part& local);

  // matrices.cpp
  void load_matrix(const Part& target, const Part& source);
  void stage_matrix(const Part& target, const Part& source, bool transposes, Code depth = {});
  void stage_scales(const Part& target, const Part& source);
  void store_matrix(const Part& target, const Part& source, std::string_view atomic, bool rectifies);
  Part as_matrix(Part part) const;
  Code fractals_of(const Part& matrix) const;
  static int64_t padded_side(int64_t extent, Element element);

  // products.cpp
  struct Product;
  void multiply(const Op& op);
  Product checked_product(const Op& gemm);
  Part scales_for(const Op& gemm, size_t side, const Part& operand);
  void multiply_step(const Product& product, const Code& start, const Code& length, const Code& clears);
  Part stage_step(const Product& product, size_t side, const Code& start, const Code& length);
  void clear_sum(const Part& sum);

  // instructions.cpp
  void instruction(const Op& op);
  void elementwise(const Op& op, const std::vector<Part>& parts);
  void broadcast(const Part& target, const Part& source, int64_t axis);
  void reduce(const Op& op, const Part& target, const Part& source);
  void rearrange(const Op& op, const std::vector<Part>& parts);
  Part with_aligned_rows(const Part& part);
  void into_aligned_rows(const Part& target, const std::function<void(const Part&)>& compute);
  int64_t number(const Op& op, int64_t least, int64_t most) const;

  // sync.cpp
  void reserve_events();
  void synchronize(const Op& op);
  void set_mode(const Op& op);
  void track_atomic_mode();
  Code shielded(Code store, const Part& target, std::string_view atomic) const;
  Statement& written_fence(Code text, Pipe source, Pipe waiter);

  Lowering& values_;
  Program& program_;
  std::map<const Value*, Buffer*> buffers_;
  std::vector<Code> atomic_modes_;
};

}  // namespace jumar::compiler
