#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

namespace {

BEGIN_TILING_DATA_DEF(BlendTiling)
TILING_DATA_FIELD_DEF(int64_t, count);
TILING_DATA_FIELD_DEF(float, added);
END_TILING_DATA_DEF
REGISTER_TILING_DATA_CLASS(Blend, BlendTiling)

ge::graphStatus tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape.GetDimNum() != 2) return ge::GRAPH_FAILED;
  const gert::RuntimeAttrs& attributes = *context->GetAttrs();
  const int64_t* offsets = context->GetRequiredInputTensor(3)->GetData<int64_t>();
  const float added =
      *attributes.GetFloat(0) + static_cast<float>(offsets[attributes.GetListInt(1)->GetData()[0]]);
  BlendTiling tiling;
  tiling.set_count(shape.GetShapeSize());
  tiling.set_added(std::string(attributes.GetStr(2)) == "minus" ? -added : added);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->GetWorkspaceSizes(1)[0] = (16 << 20) + 64;
  return context->SetBlockDim(1);
}

struct Blend : ops::OpDef {
  explicit Blend(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).AutoContiguous();
    Input("bias").ParamType(ops::OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("scale").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).Scalar().To("x");
    Input("offsets").DataType({ge::DT_INT64}).Format({ge::FORMAT_ND}).ValueDepend(ops::REQUIRED);
    Input("others").ParamType(ops::DYNAMIC).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("total").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("total").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Attr("shift").Float();
    Attr("pick").AttrType(ops::OPTIONAL).ListInt({1});
    Attr("sign").AttrType(ops::OPTIONAL).String("plus").Version(1);
    AICore().SetTiling(tile).AddConfig("ascend910b");
  }
};
OP_ADD(Blend);

}  // namespace
