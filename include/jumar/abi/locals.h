// The local variables of device code that Jumar watches. See jumar/language/locals.h.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi {

// What a load of a variable's unwritten bytes means.
enum class Contents : uint8_t {
  Initialised,
  Numbers,  // it is a fault
  Fields,   // it may only set a bit-field
  Padded,   // the same; or it may be part of a copy, with the padding
};

// It lives beside its variable, and only the library touches it.
struct Local {
  uintptr_t begin;
  size_t bytes;        // 0 if the variable is not watched after all
  uint8_t* unwritten;  // a flag for each byte, or null
  const Local* outer;
  const char* name;
  const void* declaration;  // a return address
  Contents contents;
  bool has_moved;
  uint8_t few_flags[32];
};

// Watches a variable where it is. Unless it is initialised, this fills it with a pattern.
JUMAR_ENTRY void enter_variable(Local& local, void* variable, size_t bytes, Contents contents,
                                const char* name);
// The same for an array, which moves to a place with nothing on either side. Returns that place.
JUMAR_ENTRY void* enter_array(Local& local, void* array, size_t bytes, Contents contents, const char* name);
JUMAR_ENTRY void leave_local(Local& local);

// Reports that an array's index equals its length, and ends the launch.
[[noreturn]] JUMAR_ENTRY void index_past_end(size_t length);

// The variables of this source file, and of its headers, are not watched.
JUMAR_ENTRY void note_unwatched_locals(const char* file);

// Called as a function that returns an object, it leaves the object's memory as it is.
JUMAR_ENTRY void construct_nothing();

}  // namespace jumar::abi
