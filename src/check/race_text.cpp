#include "check/race_text.h"

#include "machine/launch.h"
#include "machine/memory/bounds.h"
#include "machine/memory/buffer_table.h"

namespace jumar::check {
namespace {

const char* verb(const machine::PastAccess& access) {
  return access.kind == isa::AccessKind::Read ? "read" : "write";
}

}  // namespace

std::string actor(const machine::PastAccess& access) {
  return access.pipe == Pipe::S ? fmt::format("a {}", access.name) : fmt::format("`{}`", access.name);
}

std::string race_headline(const machine::PastAccess& first, const machine::PastAccess& second, Space space,
                          std::string_view where) {
  return fmt::format("{} may {} {} before {}{} has finished {} it", actor(second),
                     second.kind == isa::AccessKind::Read ? "read" : "overwrite", space, actor(first), where,
                     first.kind == isa::AccessKind::Read ? "reading" : "writing");
}

void label_race(diag::FindingDraft& draft, const machine::Launch& launch,
                const machine::Dependence& dependence, const machine::PastAccess& first,
                const machine::PastAccess& second) {
  const auto& cores = launch.cores();
  draft->labels.front() = {second.site, fmt::format("pipe {} {}s the same bytes", second.pipe, verb(second)),
                           second.pipe, cores[second.core]->name()};
  draft.label({first.site,
               fmt::format("pipe {} {}s {} here", first.pipe, verb(first),
                           machine::describe_bytes(dependence.space, dependence.begin, dependence.end)),
               first.pipe, cores[first.core]->name()});
  for (const machine::PastAccess* access : {&second, &first})
    if (access->call != access->site && (access == &second || first.call != second.call))
      draft.label({access->call, "the function is called here", access->pipe, cores[access->core]->name()});
  if (dependence.space != Space::GM) draft.buffer(cores[second.core]->buffers()[second.buffer].site);
}

}  // namespace jumar::check
