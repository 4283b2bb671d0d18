#include "driver/system/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/text.h"
#include "driver/system/error.h"
#include "driver/system/files.h"

namespace jumar::driver {
namespace {

// `output` takes both of the child's streams, unless it is negative.
pid_t start(const Strings& command, int output) {
  if (!environment("JUMAR_VERBOSE").empty()) {
    Strings words;
    for (const std::string& word : command) words.push_back(base::shell_quote(word));
    fmt::print(stderr, "+ {}\n", join(words, " "));
  }
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output >= 0)
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_adddup2(&actions, output, stream);
  pid_t child = 0;
  const int cause = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) fail("cannot run {}: {}", command[0], std::strerror(cause));
  return child;
}

// `among` is the child, or -1 to bury the orphans that end meanwhile as well.
ProcessResult wait_for(pid_t child, pid_t among) {
  int status = 0;
  for (pid_t ended = 0; ended != child && (ended >= 0 || errno == EINTR);) ended = waitpid(among, &status, 0);
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

volatile std::sig_atomic_t attached_child = 0;

// The terminal sends its signals to the child as well; those sent to this process alone are passed on.
void pass_on(int signal, siginfo_t* info, void*) {
  if (attached_child > 0 && info->si_code == SI_USER) kill(attached_child, signal);
}

}  // namespace

ProcessResult run_captured(const Strings& command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail("cannot run {}: {}", command[0], std::strerror(errno));
  const pid_t child = start(command, ends[1]);
  close(ends[1]);
  std::string output;
  char block[4096];
  for (ssize_t count = 0; (count = read(ends[0], block, sizeof(block))) > 0;) output.append(block, count);
  close(ends[0]);
  ProcessResult result = wait_for(child, child);
  result.output = std::move(output);
  return result;
}

ProcessResult run_attached(const Strings& command) {
  std::fflush(nullptr);
  attached_child = start(command, -1);
  constexpr int kSignals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
  struct sigaction handler{};
  struct sigaction previous[std::size(kSignals)]{};
  handler.sa_sigaction = pass_on;
  handler.sa_flags = SA_SIGINFO;
  for (size_t i = 0; i < std::size(kSignals); ++i) sigaction(kSignals[i], &handler, &previous[i]);
  ProcessResult result = wait_for(attached_child, -1);
  attached_child = 0;
  for (size_t i = 0; i < std::size(kSignals); ++i) sigaction(kSignals[i], &previous[i], nullptr);
  return result;
}

std::string environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::optional<std::string> find_program(const std::string& name) {
  Strings candidates;
  if (contains(name, "/")) {
    candidates.push_back(name);
  } else {
    for (const std::string& folder : split(environment("PATH"), ':'))
      candidates.push_back((folder.empty() ? "." : folder) + "/" + name);
  }
  for (const std::string& path : candidates)
    if (is_file(path) && access(path.c_str(), X_OK) == 0) return absolute_path(path);
  return std::nullopt;
}

}  // namespace jumar::driver
