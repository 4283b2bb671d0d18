#include "compiler/compile.h"

#include <variant>

#include "compiler/buffers/cores.h"
#include "compiler/emit.h"
#include "compiler/ir/text.h"
#include "compiler/lower/lowering.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/schedule.h"
#include "compiler/state/state.h"

namespace jumar::compiler {
namespace {

using Attempt = std::variant<std::vector<Program>, Overflow>;

// Every pass is followed by simplification and a check, so each may leave a mess but not a fault.
void finish(std::string_view pass, Kernel& kernel, const Settings& settings) {
  verify(kernel);
  simplify(kernel);
  verify(kernel);
  if (settings.observe) settings.observe(pass, kernel);
}

// Second versions are given up, one memory at a time, before the kernel is found not to fit.
std::optional<Overflow> build(const Kernel& kernel, CoreKind core, const Settings& settings, Remarks& remarks,
                              std::vector<Program>& programs) {
  const arch::Architecture& architecture = arch::architecture(settings.soc->arch);
  std::set<Space> doubled(kChipSpaces.begin(), kChipSpaces.end());
  for (programs.emplace_back(&architecture, core);;) {
    Program& program = programs.back() = lower(kernel, core, architecture, remarks);
    const auto& grid = kernel.grid;
    const bool runs_once =
        kernel.grid_fixed && (*grid)[0] * (*grid)[1] * (*grid)[2] <= cores_for(programs, *settings.soc);
    program.statements.back().may_repeat = !runs_once;
    multi_buffer(program, doubled, runs_once ? 2 : 1);
    std::optional<Overflow> overflow = place(program, architecture);
    if (!overflow) insert_fences(program, architecture);
    if (!overflow || doubled.erase(overflow->space) == 0) return overflow;
  }
}

// The forms of a core's program, fastest first.
std::vector<Kernel> forms_of(Kernel plain, CoreKind core, bool is_mixed, const Settings& settings) {
  std::vector<Kernel> forms;
  if (core == CoreKind::Vector) {
    const bool has_buffers = uses_buffers(plain);
    const bool has_pair = is_mixed && arch::architecture(settings.soc->arch).vector_cores_per_cube > 1;
    if (Kernel half = plain.clone(); has_pair && share_between_vector_cores(half)) {
      finish("share-between-vector-cores", half, settings);
      plain = std::move(half);
    }
    Kernel fast = plain.clone();
    const bool is_turned = !has_buffers && vectorize(fast);
    if (vectorize_integers(fast) || is_turned)
      finish("vectorize", forms.emplace_back(std::move(fast)), settings);
  }
  forms.push_back(std::move(plain));
  for (auto form = forms.begin(); form != forms.end(); ++form)
    if (Kernel small = form->clone(); compute_math_in_pieces(small))
      form = forms.insert(form + 1, std::move(small));
  return forms;
}

bool needs_expanding(const Op& op) { return op.opcode == Opcode::Math || skips_nan(op.opcode); }

void expand_functions(Kernel& form, bool has_buffers, const Settings& settings) {
  expand_math(form, arch::architecture(settings.soc->arch).has("flushes_subnormals"));
  expand_rare_paths(form, has_buffers);
  legalize(form);
  finish("expand-math", form, settings);
}

Attempt attempt(const Kernel& kernel, const Settings& settings, Remarks& remarks) {
  const bool has_buffers = uses_buffers(kernel);
  const CorePrograms cores = (has_buffers ? split_buffer_kernel : split_cores)(kernel.clone());
  std::vector<Program> programs;
  Remarks found = remarks;
  for (const auto& [core, part] :
       {std::pair{CoreKind::Cube, &cores.cube}, std::pair{CoreKind::Vector, &cores.vector}}) {
    if (!*part) continue;
    if (settings.observe && cores.cube)
      settings.observe(core == CoreKind::Cube ? "split-cores (cube)" : "split-cores (vector)", **part);
    std::optional<Overflow> overflow;
    const Remarks before = found;
    for (Kernel& form : forms_of((*part)->clone(), core, cores.cube && !has_buffers, settings)) {
      if (any_op(form.body, needs_expanding)) expand_functions(form, has_buffers, settings);
      if (!(overflow = build(form, core, settings, found = before, programs))) break;
      programs.pop_back();
    }
    if (overflow) return *overflow;
  }
  remarks = std::move(found);
  return programs;
}

std::string describe(const Overflow& overflow) {
  return fmt::format("the tiles that are live at once need {} bytes of {}, which holds {}; the largest is {}",
                     overflow.needed, name_of(overflow.space), overflow.capacity, overflow.largest);
}

// Cuts the kernel into ever more parts along one axis, and when that axis is used up, along the next.
std::vector<Program> fit_by_sub_tiling(Kernel kernel, const Overflow& whole, const Settings& settings,
                                       Remarks& remarks) {
  const auto refusal = [&](std::string_view obstacle) {
    return CompileError(
        FindingKind::Capacity, whole.location,
        fmt::format("{}. The kernel cannot be run in parts, because {}", describe(whole), obstacle),
        fmt::format("use blocks that are at least {} times smaller",
                    round_up(whole.needed, whole.capacity) / whole.capacity));
  };
  int64_t needed = whole.needed, earlier_parts = 1;
  for (std::vector<int64_t> counts = sub_tile_counts(kernel); !counts.empty();
       counts = sub_tile_counts(kernel)) {
    for (const int64_t parts : counts) {
      // Memory shrinks no faster than the parts multiply.
      if (parts * whole.capacity < needed && parts != counts.back()) continue;
      Kernel cut = kernel.clone();
      if (std::optional<std::string> hazard = sub_tile(cut, parts)) throw refusal(*hazard);
      finish("sub-tile", cut, settings);
      Attempt result = attempt(cut, settings, remarks);
      if (auto* programs = std::get_if<std::vector<Program>>(&result)) {
        remarks.add(Remark{
            FindingKind::Capacity, Severity::Warning, whole.location,
            fmt::format(
                "{}. Jumar runs each program in {} parts; the vendor's compiler may refuse this kernel",
                describe(whole), earlier_parts * parts),
            fmt::format("use blocks that are {} times smaller", earlier_parts * parts)});
        return std::move(*programs);
      }
      if (parts != counts.back()) continue;
      kernel = std::move(cut);
      needed = std::get<Overflow>(result).needed;
      earlier_parts *= parts;
    }
  }
  throw refusal("its tiles do not shrink with those that it stores");
}

// The passes that split a kernel between cores make these forms, and lowering trusts them.
void refuse_own_forms(const Op& op) {
  const bool is_marked = (op.opcode == Opcode::Store || op.opcode == Opcode::Barrier) && !op.text.empty();
  if (is_marked || op.opcode == Opcode::Send || op.opcode == Opcode::Receive)
    throw CompileError(FindingKind::BadParameter, op.location,
                       fmt::format("malformed tile IR: only the compiler writes `{}`{}", name_of(op.opcode),
                                   is_marked ? " with a text" : ""));
}

}  // namespace

void optimize(Kernel& kernel, const Settings& settings, Remarks& remarks) {
  walk(kernel.body, refuse_own_forms);
  finish("simplify", kernel, settings);
  using Rewrite = std::pair<std::string_view, void (*)(Kernel&, Remarks&)>;
  // Constants and closed forms come first, because the proof for a modulo needs their ranges.
  for (const auto& [name, pass] :
       {Rewrite{"specialize-argument", specialize_arguments}, Rewrite{"pointer-to-offset", pointer_to_offset},
        Rewrite{"modulo-to-mask", modulo_to_mask}, Rewrite{"hoist-load", hoist_loads}}) {
    if (!settings.rewrites) break;
    pass(kernel, remarks);
    finish(name, kernel, settings);
  }
  if (uses_buffers(kernel)) check_state(kernel, *settings.soc, remarks);
  using Pass = std::pair<std::string_view, void (*)(Kernel&)>;
  for (const auto& [name, pass] : {Pass{"carry-offsets", carry_offsets}, Pass{"legalize", legalize}}) {
    pass(kernel);
    finish(name, kernel, settings);
  }
}

std::string generate(const Kernel& kernel, const Settings& settings, Remarks& remarks) {
  if (arch::architecture(settings.soc->arch).coupled)
    throw CompileError(FindingKind::Unsupported, kernel.location,
                       fmt::format("the tile compiler does not target {}", name_of(settings.soc->arch)),
                       "use --arch dav-2201 or dav-3510");
  Attempt result = attempt(kernel, settings, remarks);
  const Overflow* overflow = std::get_if<Overflow>(&result);
  if (overflow != nullptr && uses_buffers(kernel))
    throw CompileError(
        FindingKind::Capacity, overflow->location,
        fmt::format("the buffers that are live at once need {} bytes of {}, which holds {}. {}",
                    overflow->needed, name_of(overflow->space), overflow->capacity,
                    join(overflow->contents, "; ")),
        "use smaller blocks, or fewer buffers");
  if (overflow != nullptr) result = fit_by_sub_tiling(kernel.clone(), Overflow(*overflow), settings, remarks);
  return emit(kernel, std::get<std::vector<Program>>(result), *settings.soc);
}

}  // namespace jumar::compiler
