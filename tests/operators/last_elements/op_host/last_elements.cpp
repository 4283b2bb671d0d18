// For each tensor of a list: its number of elements, then its last one.
#include "register/op_def_registry.h"

struct LastElements : ops::OpDef {
  explicit LastElements(const char* name) : OpDef(name) {
    Input("tensors").ParamType(ops::DYNAMIC).DataType({ge::DT_INT32});
    Output("summary").DataType({ge::DT_INT64});
    AICore()
        .SetTiling([](gert::TilingContext* context) { return context->SetBlockDim(1); })
        .AddConfig("ascend910b");
  }
};
OP_ADD(LastElements);
