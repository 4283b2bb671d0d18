// The ways in which a process can end, each of which must first make the report.
#pragma once

namespace jumar::runtime {

// Returns the status that the findings call for, or 0. After an abrupt end any lock may be held for good.
using LastWords = int (*)(bool abrupt);

// Calls it on exit, _exit, _Exit, quick_exit, and the fatal signals that the program does not handle.
void before_any_ending(LastWords last_words);

// With no report.
[[noreturn]] void end_at_once(int status);

}  // namespace jumar::runtime
