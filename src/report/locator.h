// Turns this process's sites into the user's lines. Making one costs nothing until it is asked.
#pragma once

#include <span>

#include "report/debug_info.h"
#include "report/source.h"

namespace jumar::report {

class Locator {
 public:
  // Leaves out the frames of libjumar, of Jumar's headers and of the system's.
  const Call& call_of(diag::Site site);

  // A kernel that lies in a header is a library's, and the user's own line is then the launch.
  void note_launch(diag::Site in_kernel, diag::Site launch) { launches_.try_emplace(in_kernel, launch); }

  // `gains` has an entry for each finding.
  std::vector<Finding> resolve(const std::vector<diag::Finding>& findings,
                               std::span<const std::optional<double>> gains);

  // Fills kernel.lines, and merges the shares of the critical path that turn out to be one line's.
  void resolve_profile(Kernel& kernel);

  // Judges the files that any site so far lies in.
  Coverage coverage();

 private:
  // A library is code that Jumar installs and that is written on the API, as a user's is.
  enum class Owner : uint8_t { User, Api, Library, System };

  Owner owner_of(const std::string& file);
  Finding resolve(const diag::Finding& found);
  void add_launch(diag::Site site, Call& call);
  void name_cause(const diag::Finding& found, Finding& finding);
  void weigh_evidence(std::vector<Finding>& findings);
  void note_callers();
  bool is_shared(const Call& call) const;

  DebugInfo debug_info_;
  Sources sources_;
  std::map<std::string, Owner> owners_;
  std::map<diag::Site, Call> calls_;
  std::map<diag::Site, diag::Site> launches_;
  std::set<diag::Site> in_library_;  // of the sites in calls_, those where a library calls the API
  // Where each function, known by its file and name, has been called from.
  std::map<std::pair<std::string, std::string>, std::set<Position>> callers_;
  size_t calls_noted_ = 0;
};

}  // namespace jumar::report
