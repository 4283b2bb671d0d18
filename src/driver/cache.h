// Build products, kept under a hash of what made them.
//
// Inputs that are too many to hash on every run, such as the system's headers, are listed in the entry's
// manifest with their sizes and times. The manifest also has the product's hash, and is written last: an
// entry that was damaged, or whose maker was killed, is simply made again.
#pragma once

#include <functional>
#include <string>

#include "driver/system/files.h"

namespace jumar::driver {

struct Product {
  std::string path;
  Strings inputs;        // files that it depends on, beyond those in its key; some must stay absent
  std::string messages;  // the compiler's warnings
};

// JUMAR_CACHE_DIR, or `jumar` in the user's cache folder.
const std::string& cache_folder();

// On the cache's file system, so that a product can be moved into the cache.
TemporaryFolder draft_folder();

// `make` writes the product somewhere in the folder that it is given. Others that want it meanwhile wait.
Product cached(const Strings& key, std::string_view extension,
               const std::function<Product(const TemporaryFolder&)>& make);

// Precompiled headers are too large to hash at each use, so call this when a build fails. Returns whether
// one that this process used was damaged, and so whether to build again.
bool discard_damaged_entries();

}  // namespace jumar::driver
