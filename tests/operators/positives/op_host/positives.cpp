// The positive ones of eight numbers, and 100 plus their count.
#include "register/op_def_registry.h"

struct Positives : ops::OpDef {
  explicit Positives(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_INT32});
    Output("kept").Follow("x").OutputShapeDependOnCompute();
    Output("count").DataType({ge::DT_INT32}).InitValue({ops::ScalarType::INT32, 100});
    AICore()
        .SetTiling([](gert::TilingContext* context) {
          context->SetNeedAtomic(true);
          return context->SetBlockDim(1);
        })
        .AddConfig("ascend910b");
  }
};
OP_ADD(Positives);
