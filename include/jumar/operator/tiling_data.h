// Tiling structs that are defined on the host only. Each is laid out as the kernel reads it, and tells
// libjumar its fields, from which the kernel's build gets a plain struct of the same name.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

// Tilings use this namespace after including nothing but this header.
namespace AscendC {}

namespace optiling {
class TilingDef;
}

#pragma GCC visibility push(default)
namespace jumar::operators::tiling {

struct Field {
  const char *owner, *type, *name;
  size_t count;  // 0 unless it is an array
  bool is_listed = true;
};

// The manual leaves out bool too, but the vendor's operators have many such fields.
template <class T>
inline constexpr bool kIsListed = std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, float> ||
                                  std::is_convertible_v<T&, optiling::TilingDef&>;

// These two return true, so that they can initialise a variable.
bool declare(const Field& field);
bool register_type(const char* operator_type, const char* tiling_type, size_t bytes);
std::vector<Field>& declared_fields();
std::map<std::string, std::string>& registered_types();
// Warns of a struct that the vendor's build could not find. Call it once every initialiser has run.
void check_registered_types();

// Ends the program with a message if the buffer is too small.
void save(void* buffer, size_t capacity, const void* tiling, size_t bytes);
optiling::TilingDef& view_of(const void* tiling, size_t bytes);

// A nested struct is a view of its parent's buffer, and so is each copy of it. `type` tells apart a struct
// and its first member.
void mark_nested(void* tiling, const void* type);
void mark_copy(void* copy, const void* source, const void* type);
// From now on, what is set in the struct goes to the buffer too.
void redirect(void* tiling, size_t bytes, const void* type, void* buffer);
void unmark(void* tiling, const void* type);
// The nested struct that this one is a copy of, or else null.
void* original_of(const void* tiling, const void* type);

// An empty first member, which follows the copies of its struct.
template <class Tiling>
struct Copies {
  static constexpr char kType = 0;

  Copies() = default;
  Copies(const Copies& source) { mark_copy(this, &source, &kType); }
  Copies& operator=(const Copies& source) {
    if (this != &source) mark_copy(this, &source, &kType);
    return *this;
  }
  ~Copies() { unmark(this, &kType); }

  Tiling* original() const { return static_cast<Tiling*>(original_of(this, &kType)); }
};

// An empty member that follows each nested struct.
template <class Tag>
struct Nested {
  template <class Tiling>
  explicit Nested(Tiling& tiling) {
    mark_nested(&tiling, &Copies<Tiling>::kType);
  }
};

}  // namespace jumar::operators::tiling
#pragma GCC visibility pop

// Stands for any tiling struct. A base class would change their layout, so they convert to this instead.
class optiling::TilingDef {
 public:
  TilingDef(const void* tiling, size_t bytes) : tiling_(tiling), bytes_(bytes) {}

  size_t GetDataSize() const { return bytes_; }
  void SaveToBuffer(void* buffer, size_t capacity) const {
    jumar::operators::tiling::save(buffer, capacity, tiling_, bytes_);
  }

 private:
  const void* tiling_;
  size_t bytes_;
};

#define BEGIN_TILING_DATA_DEF(Name)                                                                     \
  class alignas(8) Name {                                                                               \
    static constexpr const char* jumar_name = #Name;                                                    \
    [[no_unique_address]] ::jumar::operators::tiling::Copies<Name> jumar_copies;                        \
                                                                                                        \
   public:                                                                                              \
    size_t GetDataSize() const { return sizeof(Name); }                                                 \
    void SaveToBuffer(void* buffer, size_t capacity) const {                                            \
      ::jumar::operators::tiling::save(buffer, capacity, this, sizeof(Name));                           \
    }                                                                                                   \
    void SetDataPtr(void* buffer) {                                                                     \
      ::jumar::operators::tiling::redirect(this, sizeof(Name), &decltype(jumar_copies)::kType, buffer); \
    }                                                                                                   \
    operator ::optiling::TilingDef&() const {                                                           \
      return ::jumar::operators::tiling::view_of(this, sizeof(Name));                                   \
    }

#define JUMAR_TILING_FIELD(Type, name, count)                                           \
  static inline const bool jumar_declared_##name = ::jumar::operators::tiling::declare( \
      {jumar_name, #Type, #name, count, ::jumar::operators::tiling::kIsListed<Type>});

#define TILING_DATA_FIELD_DEF(Type, name)                                                \
  JUMAR_TILING_FIELD(Type, name, 0)                                                      \
  Type name##_{};                                                                        \
  void set_##name(Type value) {                                                          \
    name##_ = value;                                                                     \
    if (auto* jumar_original = jumar_copies.original()) jumar_original->name##_ = value; \
  }                                                                                      \
  Type get_##name() const { return name##_; }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                        \
  JUMAR_TILING_FIELD(Type, name, count)                                                     \
  Type name##_[count]{};                                                                    \
  void set_##name(const Type* values) {                                                     \
    std::memmove(name##_, values, sizeof(name##_));                                         \
    if (auto* jumar_original = jumar_copies.original()) jumar_original->set_##name(values); \
  }                                                                                         \
  Type* get_##name() {                                                                      \
    auto* jumar_original = jumar_copies.original();                                         \
    return (jumar_original ? jumar_original : this)->name##_;                               \
  }

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name)                      \
  JUMAR_TILING_FIELD(Type, name, 0)                                   \
  static_assert(std::is_convertible_v<Type&, ::optiling::TilingDef&>, \
                #Type " must be made by BEGIN_TILING_DATA_DEF");      \
  Type name;                                                          \
  struct JumarTag_##name;                                             \
  [[no_unique_address]] ::jumar::operators::tiling::Nested<JumarTag_##name> jumar_nested_##name{name};

#define END_TILING_DATA_DEF \
  }                         \
  ;

#define REGISTER_TILING_DATA_CLASS(Operator, Type) \
  inline const bool jumar_tiling_of_##Operator =   \
      ::jumar::operators::tiling::register_type(#Operator, #Type, sizeof(Type));
