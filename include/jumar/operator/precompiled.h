// What the driver reads ahead of each of an operator's host files.
#include <cinttypes>
#include <mutex>

#include "jumar/language/standard.h"
#include "jumar/operator/definition.h"
#include "jumar/operator/tiling_data.h"

namespace jumar::operators {

// GCC lets a program add to a `void*`. The driver makes `p + n` into `p + InBytes{} + n`.
struct InBytes {
  friend char* operator+(void* pointer, InBytes) { return static_cast<char*>(pointer); }
  friend const char* operator+(const void* pointer, InBytes) { return static_cast<const char*>(pointer); }
};

}  // namespace jumar::operators
