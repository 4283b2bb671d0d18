// y = x * factors[0] * factors[1] ... + offset, where the offset is optional.
#include "register/op_def_registry.h"

namespace ops {

class ScaleRows : public OpDef {
 public:
  explicit ScaleRows(const char* name) : OpDef(name) {
    Input("offset").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).ValueDepend(OPTIONAL);
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
    Attr("factors").AttrType(OPTIONAL).ListInt({2});
    AICore().AddConfig("ascend910b");
  }
};
OP_ADD(ScaleRows);

static ge::graphStatus infer_shape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetRequiredInputShape(1);
  return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(ScaleRows).InferShape(infer_shape);

}  // namespace ops
