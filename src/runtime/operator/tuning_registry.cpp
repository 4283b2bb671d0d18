// Matrix products and convolutions register how their tuned tilings are stored. The libraries declare these
// classes themselves, and the vendor's toolkit defines them. Jumar has no bank of tuned tilings to look in,
// so it keeps nothing.
#include "jumar/operator/contexts.h"

#pragma GCC visibility push(default)
namespace tuningtiling {

class TuningTilingDef;

struct TuningTilingClassFactory {
  static void RegisterTilingData(const ge::AscendString&, std::shared_ptr<TuningTilingDef> (*)());
};
void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString&,
                                                  std::shared_ptr<TuningTilingDef> (*)()) {}

using Convert = std::function<bool(const gert::TilingContext*, std::shared_ptr<void>&, size_t&)>;
using Parse = std::function<bool(const std::shared_ptr<void>&, size_t, ge::AscendString&)>;
using Load = std::function<bool(std::shared_ptr<void>&, size_t&, const ge::AscendString&)>;

#define JUMAR_KEY_REGISTRY(Name)                              \
  struct Name {                                               \
    Name(const ge::AscendString&, const Convert&);            \
    Name(const ge::AscendString&, const Parse&, const Load&); \
  };                                                          \
  Name::Name(const ge::AscendString&, const Convert&) {}      \
  Name::Name(const ge::AscendString&, const Parse&, const Load&) {}
JUMAR_KEY_REGISTRY(OpBankKeyFuncRegistry)
JUMAR_KEY_REGISTRY(OpBankKeyFuncRegistryV2)

}  // namespace tuningtiling
#pragma GCC visibility pop
