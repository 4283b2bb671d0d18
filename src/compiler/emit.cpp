#include "compiler/emit.h"

#include <algorithm>

namespace jumar::compiler {
namespace {

// Keywords of C++, and the types, variables and macros of the headers. A function may only be overloaded.
constexpr std::string_view kReservedNames =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return "
    "co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete "
    "do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long "
    "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch "
    "template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual "
    "void volatile while xor xor_eq "
    "AscendC LocalTensor NoQuant ascendc_assert assert assert_perror block_idx block_num complex32 complex64 "
    "daylight errno g_coreType getdate_err half jumar jumar_selector likely linux main offsetof std stderr "
    "stdin stdout tile timezone tzname unix unlikely va_arg va_copy va_end va_list va_start vector_address "
    "vector_align vector_bf16 vector_bool vector_float vector_half vector_hif8 ";

// Names of these forms are macros or types too: NULL, size_t, aclError, vector_f32.
bool has_reserved_form(std::string_view name) {
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const bool is_register = name.starts_with("vector_") && name.find_first_of("0123456789") == 8;
  return std::ranges::none_of(name, is_lower) || name.ends_with("_t") || name.starts_with("acl") ||
         is_register;
}

std::string kernel_name(const Kernel& kernel) {
  const std::string name = identifier(kernel.name);
  const bool is_taken =
      kReservedNames.find(" " + name + " ") != std::string_view::npos || has_reserved_form(name);
  return is_taken ? name + "_kernel" : name;
}

std::string_view position_of(Space space) {
  switch (space) {
    case Space::L1: return "A1";
    case Space::L0A: return "A2";
    case Space::L0B: return "B2";
    case Space::L0C: return "CO1";
    default: return "VECCALC";
  }
}

class Emitter {
 public:
  Emitter(const Kernel& kernel, const std::vector<Program>& programs, const arch::Soc& soc)
      : kernel_(kernel), programs_(programs), soc_(soc) {
    for (const Program& program : programs) {
      message_bytes_ = std::max(message_bytes_, round_up(program.message_bytes, 512));
      own_bytes_ = std::max(own_bytes_, round_up(program.workspace_bytes, 512));
    }
    // Each of the two channels has two slots. Those of all groups come first.
    workspace_bytes_ = 4 * message_bytes_ + own_bytes_;
  }

  std::string run() {
    line(fmt::format("// `{}` for {}, compiled from tile IR. It needs no automatic sync.",
                     kernel_name(kernel_), name_of(soc_.arch)));
    line("#include \"ascend_tile/tile.h\"\n");
    write_kernel();
    line("");
    write_launcher();
    return std::move(out_);
  }

 private:
  void line(std::string_view text) {
    out_.append(text.empty() ? 0 : 2 * depth_, ' ').append(text).append("\n");
  }

  void block(std::string_view head, const std::function<void()>& body) {
    line(fmt::format("{} {{", head));
    ++depth_;
    body();
    --depth_;
    line("}");
  }

  // Each line that a finding or a profile can point at names its line of Python.
  void located(const Location& location, std::string_view text) {
    out_ += fmt::format("#line {}", std::max(location.line, 1));
    if (location.file != file_) out_ += " " + compiler::quoted(file_ = location.file);
    out_ += "\n";
    line(text);
  }

  static std::string ring_name(const Ring& ring) {
    return fmt::format("ring_{}_{}", name_of(ring.producer), name_of(ring.consumer));
  }

  void declare(const Program& program, const Buffer& buffer) {
    std::string address = std::to_string(buffer.address);
    if (buffer.ring >= 0)
      address += fmt::format(" + {}.version * {}", ring_name(program.rings[buffer.ring]), buffer.stride);
    located(buffer.location, fmt::format("LocalTensor<{}> {}(TPosition::{}, {}, {});  // {}", buffer.element,
                                         buffer.name, position_of(buffer.space), address,
                                         buffer.bytes / buffer.element_bytes, buffer.purpose));
  }

  void write(const Program& program, const Statements& statements) {
    for (const Statement& statement : statements) write(program, statement);
  }

  void write(const Program& program, const Statement& statement) {
    const Location& location = statement.location;
    const auto body = [&] { write(program, statement.body); };
    switch (statement.kind) {
      case Statement::Kind::Loop:
        if (!statement.is_while) return block(fmt::format("for ({})", statement.text), body);
        return block("while (true)", [&] {
          write(program, statement.test);
          line(fmt::format("if (!{}) break;", statement.text));
          body();
        });
      case Statement::Kind::Branch:
        return block(fmt::format("if ({})", bare(statement.text)), [&] {
          body();
          if (statement.otherwise.empty()) return;
          out_.append(2 * (depth_ - 1), ' ').append("} else {\n");
          write(program, statement.otherwise);
        });
      case Statement::Kind::Fence:
        return located(location, fence_call(program, statement.source, statement.pipe));
      case Statement::Kind::Written: return located(location, statement.text);
      case Statement::Kind::Renew: return;
      case Statement::Kind::Acquire:
        located(location, ring_name(program.rings[statement.writes[0]->ring]) + ".acquire();");
        for (const Buffer* buffer : statement.writes) declare(program, *buffer);
        return;
      case Statement::Kind::Release:
        return located(location, ring_name(program.rings[statement.writes[0]->ring]) + ".release();");
      default:
        const bool is_plain = statement.reads.empty() && statement.writes.empty() && !statement.may_fail;
        return is_plain ? line(statement.text) : located(location, statement.text);
    }
  }

  // Definedness is known by the word, so undefined padding would taint the real lanes beside it.
  void clear_padding(const Program& program) {
    int64_t used = 0;
    for (const Buffer& buffer : program.buffers)
      if (buffer.space == Space::UB) used = std::max(used, buffer.address + buffer.stride + buffer.bytes);
    located(kernel_.location, fmt::format("tile::clear_ub({});", used));
  }

  void write_program(const Program& program) {
    if (program.is_paired)
      line(fmt::format(
          "const int32_t group = GetBlockIdx() / 2, sub_core = GetBlockIdx() % 2, groups = GetBlockNum(){};",
          has_cube() ? "" : " / 2"));
    else
      line("const int32_t group = GetBlockIdx(), groups = GetBlockNum();");
    if (program.workspace_bytes > 0)
      line(fmt::format("GM_ADDR const group_workspace = workspace + {}int64_t(group) * {};",
                       message_bytes_ > 0 ? fmt::format("int64_t(groups) * {} + ", 4 * message_bytes_) : "",
                       own_bytes_));
    if (message_bytes_ > 0)
      line(
          fmt::format("tile::Channel to_cube(workspace, group, {0}, 0), to_vector(workspace, group, {0}, 1);",
                      message_bytes_));
    if (program.compares_padding) clear_padding(program);
    for (const Ring& ring : program.rings) {
      const std::vector<int> ids = free_events(program, ring.consumer, ring.producer);
      located(kernel_.location,
              fmt::format("tile::Ring<HardEvent::{}_{}, {}, {}> {};", name_of(ring.consumer),
                          name_of(ring.producer), ids[1], ids[2], ring_name(ring)));
    }
    for (const Buffer& buffer : program.buffers)
      if (buffer.space != Space::GM && buffer.ring < 0) declare(program, buffer);
    write(program, program.statements);
    for (const Ring& ring : program.rings) located(kernel_.location, ring_name(ring) + ".drain();");
    if (message_bytes_ > 0)
      located(kernel_.location, program.core == CoreKind::Cube ? "to_vector.drain<PIPE_FIX>();"
                                                               : "to_cube.drain<PIPE_MTE3>();");
  }

  std::vector<std::string> each_parameter(
      const std::function<std::string(const Parameter&, const std::string&)>& spell) const {
    std::vector<std::string> parts;
    for (const Parameter& parameter : kernel_.parameters)
      parts.push_back(spell(parameter, parameter_name(parameter, kernel_)));
    return parts;
  }

  bool has_cube() const { return programs_.front().core == CoreKind::Cube; }

  void write_kernel() {
    std::vector<std::string> parameters =
        each_parameter([](const Parameter& parameter, const std::string& name) {
          return fmt::format("{} {}", scalar_type(parameter.value->type), name);
        });
    parameters.emplace_back("int32_t grid_x, int32_t grid_y, int32_t grid_z");
    if (workspace_bytes_ > 0) parameters.emplace_back("GM_ADDR workspace");
    const char* kind = programs_.size() == 1        ? (has_cube() ? "__cube__" : "__vector__")
                       : programs_.back().is_paired ? "__mix__(1, 2)"
                                                    : "__mix__(1, 1)";
    block(fmt::format("__global__ {} void {}({})", kind, kernel_name(kernel_), join(parameters)), [&] {
      line("using namespace AscendC;");
      located(kernel_.location, "InitSocState();");
      line("const int64_t saturation = GetCtrlSpr<48, 48>();");
      line("SetCtrlSpr<48, 48>(1);  // 16-bit floats keep their infinities and NaNs");
      if (workspace_bytes_ > 0) line("TILE_OBSERVE(set_workspace(workspace));");
      line("const tile::Grid grid{{grid_x, grid_y, grid_z}};");
      for (const Program& program : programs_) {
        if (programs_.size() == 1)
          write_program(program);
        else
          block(program.core == CoreKind::Cube ? "if ASCEND_IS_AIC" : "if ASCEND_IS_AIV",
                [&] { write_program(program); });
      }
      located(kernel_.location, "PipeBarrier<PIPE_ALL>();");
      line("SetCtrlSpr<48, 48>(saturation);");
    });
  }

  void require(const std::string& condition, const std::string& assumption) {
    line(fmt::format("if ({}) return {};", condition,
                     compiler::quoted(fmt::format("{} was compiled for {}", kernel_.name, assumption))));
  }

  void write_assumptions() {
    if (const auto& grid = kernel_.grid; kernel_.grid_fixed)
      require(fmt::format("grid_x != {} || grid_y != {} || grid_z != {}", (*grid)[0], (*grid)[1], (*grid)[2]),
              fmt::format("a grid of ({}, {}, {})", (*grid)[0], (*grid)[1], (*grid)[2]));
    for (const Parameter& parameter : kernel_.parameters) {
      const std::string name = parameter_name(parameter, kernel_);
      if (parameter.fixed)
        require(fmt::format("{} != int64_t({}ULL)", name, *parameter.given),
                fmt::format("{} = {}", parameter.value->name, *parameter.given));
      for (const Parameter* other = kernel_.parameters.data(); other != &parameter; ++other)
        if (parameter.value->type.pointer && other->value->type.pointer && other->array != parameter.array)
          require(fmt::format("{}.overlaps({})", name, parameter_name(*other, kernel_)),
                  fmt::format("{} and {} that do not overlap", other->value->name, parameter.value->name));
    }
  }

  void write_launcher() {
    std::vector<std::string> parameters = each_parameter([](const Parameter& parameter,
                                                            const std::string& name) {
      return fmt::format(
          "{} {}", parameter.value->type.pointer ? "tile::Array" : scalar_type(parameter.value->type), name);
    });
    parameters.insert(parameters.begin(), "void* stream, int32_t grid_x, int32_t grid_y, int32_t grid_z");
    std::vector<std::string> arguments =
        each_parameter([](const Parameter& parameter, const std::string& name) {
          const Type& type = parameter.value->type;
          return type.pointer ? fmt::format("static_cast<{}*>({}.pointer)", stored_type(type.element), name)
                              : name;
        });
    arguments.emplace_back("grid_x, grid_y, grid_z");
    if (workspace_bytes_ > 0) arguments.emplace_back("workspace.get()");

    block(fmt::format("extern \"C\" const char* {}({})", launcher_name(kernel_), join(parameters)), [&] {
      write_assumptions();
      line(fmt::format("const uint32_t blocks = tile::blocks_for(grid_x, grid_y, grid_z, {});",
                       cores_for(programs_, soc_)));
      line("if (blocks == 0) return nullptr;");
      if (workspace_bytes_ > 0) {
        line(fmt::format("const tile::Workspace workspace(blocks, {});", workspace_bytes_));
        line("if (workspace.get() == nullptr) return \"the device has no room for the workspace\";");
      }
      located(kernel_.location, fmt::format("::{}<<<{}blocks, nullptr, stream>>>({});", kernel_name(kernel_),
                                            programs_.front().is_paired ? "2 * " : "", join(arguments)));
      line("return aclrtSynchronizeStream(stream) == ACL_SUCCESS ? nullptr : \"the kernel failed\";");
    });
  }

  const Kernel& kernel_;
  const std::vector<Program>& programs_;
  const arch::Soc& soc_;
  int64_t message_bytes_ = 0, own_bytes_ = 0, workspace_bytes_ = 0;
  std::string out_, file_;
  size_t depth_ = 0;
};

}  // namespace

uint32_t cores_for(const std::vector<Program>& programs, const arch::Soc& soc) {
  if (std::ranges::any_of(programs, &Program::needs_one_core)) return 1;
  if (programs.front().is_paired) return soc.cube_cores;
  return programs.front().core == CoreKind::Cube ? soc.cube_cores : soc.vector_cores;
}

std::string launcher_name(const Kernel& kernel) { return "launch_" + identifier(kernel.name); }

std::string emit(const Kernel& kernel, const std::vector<Program>& programs, const arch::Soc& soc) {
  return Emitter(kernel, programs, soc).run();
}

}  // namespace jumar::compiler
