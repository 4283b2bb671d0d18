// Turns operations on views into basic instructions.
//
// In memory, each goes to the vector pipe, with a barrier before the next operation. In registers, as on
// dav-3510, the same instructions are kept, and all of them run as one vector function.
#pragma once

#include <memory>

#include "api/vector/request.h"
#include "isa/body.h"
#include "isa/vector/arithmetic.h"
#include "library/vector/pass.h"

namespace jumar::library {

// What a vector function consists of.
struct Listing {
  // Far more than a chip has, since a step takes a whole tile at once.
  static constexpr int64_t kRegisterBytes = 48 << 10;

  Listing() {}  // NOLINT(modernize-use-equals-default): which would clear the registers
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(registers); }
  bool holds(const isa::Place& place) const { return place.address - address() < kRegisterBytes; }
  void describe(isa::Body& body) const;

  std::vector<std::unique_ptr<isa::Instruction>> instructions;
  std::byte registers[kRegisterBytes];
};

class Emitter {
 public:
  // With no listing, it issues the instructions.
  Emitter(api::vector::Request& request, const char* routine, Listing* listing)
      : request_(request), routine_(routine), listing_(listing) {}

  void map(const isa::vector::Formula& formula, const View& dst, const View& a, const View& b, Size size);
  void map(Operation operation, const View& dst, const View& a, const View& b, Size size) {
    map({operation, dst.type}, dst, a, b, size);
  }
  // Between any two views of one type.
  void copy(const View& dst, const View& src, Size size);
  // Fills a block of dst with the first element of each row.
  void spread(View dst, const View& src, int64_t rows);
  // `sources` are as in Step::Choose.
  void choose(Comparison comparison, const View& dst, const std::array<View, 4>& sources, const View& mask,
              Size size);
  void choose_by_bit(const View& dst, const View& bits, const View& yes, const View& no, Size size);
  void number(const View& dst, int64_t first, int64_t columns);
  void exactly(double (*function)(double, double), const View& dst, const View& a, const View& b, Size size);
  // Each row, of at most one repeat, to one element of `line`.
  void reduce(Operation operation, const View& line, const View& src, Size size);

 private:
  // What one instruction covers. Its repeats go down the rows, or along one.
  struct Piece {
    int64_t row, column;
    isa::vector::Lanes lanes;
    bool down_rows;

    isa::vector::Source source(const View& view) const;
    isa::vector::Layout layout(const View& view) const { return source(view).layout; }
  };

  static std::vector<Piece> pieces(std::initializer_list<const View*> views, Size size);
  // As in "Exp in SoftMax".
  const char* name(Opcode opcode) const;
  template <class Instruction>
  void emit(Instruction instruction);
  void barrier();

  api::vector::Request& request_;
  const char* routine_;
  Listing* listing_;
};

}  // namespace jumar::library
