// The passes on the tile IR. Each keeps the kernel's meaning; compile.cpp gives their order.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/remarks.h"

namespace jumar::compiler {

// Folds constants and identities, merges equal operations, hoists invariant scalars and removes dead code.
void simplify(Kernel& kernel);

// Removes whatever no effect depends on, including values that a loop only passes to itself.
void remove_dead_code(Kernel& kernel);

// The four rewrites. Each reports every candidate as applied or refused, and wants simplified input.

// Makes constants of the grid, and of given integers that feed addresses, masks or loop bounds.
void specialize_arguments(Kernel& kernel, Remarks& remarks);
// Turns `p += s` in a loop into `p0 + t * s`.
void pointer_to_offset(Kernel& kernel, Remarks& remarks);
// Turns `i % m` in an address into `i` and a mask, where nothing can observe the lanes that wrapped.
void modulo_to_mask(Kernel& kernel, Remarks& remarks);
// Moves a load above those that must wait for a store.
void hoist_loads(Kernel& kernel, Remarks& remarks);

// Makes a loop carry one scalar offset in place of a tile whose lanes all advance together.
void carry_offsets(Kernel& kernel);

// Makes each function of a large tile a loop over its pieces, which is slower but needs less room. Returns
// whether there was any.
bool compute_math_in_pieces(Kernel& kernel);

// Writes every function in terms of the vector unit's own: exp, log, sqrt, floor, ceil and rint on f32. It
// leaves sin, cos and fmod on f32 to expand_rare_paths.
void expand_math(Kernel& kernel, bool flushes_subnormals);

// Expands sin, cos, fmod and the reductions that skip NaN into a short path, and a long one for the tiles
// that need it. A tile is tested as a whole, so this must follow the passes that cut tiles.
void expand_rare_paths(Kernel& kernel, bool lanes_may_be_undefined);

// Rewrites operations that the vector or cube unit lacks into ones that it has.
void legalize(Kernel& kernel);

// Whether the vector unit reduces f32 with this combiner, once expand_rare_paths has run.
bool has_reduce_instruction(std::optional<Opcode> combiner);
// A Reduce or Scan of one tile, done in f32 with one of the vector unit's own combiners.
Value* combine_in_f32(const Op& op, Opcode combiner, Builder& build);
// A Convert of values that the narrower type holds, so that it cannot matter that Cast saturates.
Value* convert_exactly(Value* value, Element element, Builder& build);
inline constexpr std::string_view kExact = "exact";

// These two rewrite what would be scalar loops, at a cost in UB. Each takes the vector core's program, and
// returns whether it changed.

// Unsigned comparisons, and conversions that wrap or extend with zeros.
bool vectorize_integers(Kernel& kernel);
// Accesses, reductions, scans and joins, at the value level.
bool vectorize(Kernel& kernel);
// The lanes at which a few vector instructions overtake the scalar unit.
inline constexpr int64_t kLanesWorthAStep = 64;

// The numbers of parts, ascending, into which sub_tile could cut the kernel's largest store.
std::vector<int64_t> sub_tile_counts(const Kernel& kernel);
// Runs each program in `parts` steps, each on a slice of its tiles. Returns why not, if that is unsafe; the
// kernel is then unusable.
std::optional<std::string> sub_tile(Kernel& kernel, int64_t parts);

// Gives each vector core of a group half the rows of a mixed kernel's vector program. Sends and Receives of
// half a message then have a number. Returns false if that is unsafe or saves nothing; the kernel is then
// unusable.
bool share_between_vector_cores(Kernel& kernel);
// Marks a Barrier at which the two meet.
inline constexpr std::string_view kBetweenHalves = "halves";

// The work of the two kinds of core, which exchange tiles with Send and Receive. Either may be absent.
struct CorePrograms {
  std::optional<Kernel> cube, vector;
};
CorePrograms split_cores(Kernel kernel);
// The error for an operation that the cube core would need and cannot do.
CompileError steers_cube_core(const Op& op);

}  // namespace jumar::compiler
