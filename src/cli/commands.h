// One function for each command, in a file of its name; main.cpp lists them. Each gets the words after the
// command's name and returns the exit status.
#pragma once

#include "driver/system/text.h"

namespace jumar::cli {

using driver::Strings;

int run_command(const Strings& words);
int profile_command(const Strings& words);
int test_command(const Strings& words);
int fuzz_command(const Strings& words);
int tune_command(const Strings& words);
int compile_command(const Strings& words);
int cc_command(const Strings& words);
int package_command(const Strings& words);
int unittest_command(const Strings& words);
int env_command(const Strings& words);
int doctor_command(const Strings& words);
int explain_command(const Strings& words);
int report_command(const Strings& words);
int diff_command(const Strings& words);
int demo_command(const Strings& words);
int msprof_command(const Strings& words);
int msopgen_command(const Strings& words);
int npu_smi_command(const Strings& words);

}  // namespace jumar::cli
