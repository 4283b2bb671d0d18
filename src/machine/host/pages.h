// What the operating system knows of this process's pages. It tells what the host has touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace jumar::machine {

// The bits of an entry of /proc/self/pagemap.
inline constexpr uint64_t kPagePresent = uint64_t{1} << 63, kPageSwapped = uint64_t{1} << 62,
                          kPageOfFile = uint64_t{1} << 61;

size_t page_bytes();

// An entry for each page, or none on failure.
std::vector<uint64_t> read_page_map(uintptr_t begin, size_t pages);

}  // namespace jumar::machine
