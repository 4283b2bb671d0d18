// Users' files, and the paths by which reports name them.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace jumar::base {

// Relative to the working directory if the file is below it; otherwise as it is.
std::string short_path(const std::string& path);
std::string absolute_path(const std::filesystem::path& path);

std::optional<std::string> read_file(const std::filesystem::path& path);

// Without a byte-order mark, and with no line that ends in a bare CR. Throws InputError.
std::string read_text(const std::filesystem::path& path);

// Replaces a regular file in one step, so that no reader sees half of it and a full disk leaves the old one.
// Makes its folder if need be. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view content);

// A file that cannot be read or written must not cost the user the rest of the report. If `step` throws
// InputError, this says why and returns false.
bool attempt(const std::function<void()>& step);

}  // namespace jumar::base
