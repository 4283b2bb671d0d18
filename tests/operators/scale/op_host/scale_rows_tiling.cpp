#include "../op_kernel/scale_rows_key.h"
#include "log/log.h"
#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Line)
TILING_DATA_FIELD_DEF_ARR(float, 2, terms);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(LineOp, Line)

// The first field leaves a gap before the struct.
BEGIN_TILING_DATA_DEF(ScaleRowsTiling)
TILING_DATA_FIELD_DEF(uint16_t, rows);
TILING_DATA_FIELD_DEF_STRUCT(Line, line);
TILING_DATA_FIELD_DEF(uint32_t, columns);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ScaleRows, ScaleRowsTiling)

struct Chip {
  uint32_t cores;
};

static ge::graphStatus prepare(gert::TilingParseContext* context) {
  context->GetCompiledInfo<Chip>()->cores =
      platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetRequiredInputShape(1)->GetStorageShape();
  OP_CHECK_IF(shape.GetDimNum() != 2, OP_LOGE(context, "x has rank %zu", shape.GetDimNum()),
              return ge::GRAPH_FAILED);
  const gert::Tensor* offset = context->GetOptionalInputTensor(0);
  const auto* factors = context->GetAttrs()->GetListInt(0);
  float terms[] = {1, offset ? *offset->GetData<float>() : 0};
  for (size_t i = 0; i < factors->GetSize(); ++i) terms[0] *= static_cast<float>(factors->GetData()[i]);

  ScaleRowsTiling tiling;
  tiling.set_rows(shape[0]);
  tiling.set_columns(shape[1]);
  tiling.line.set_terms(terms);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(std::min<int64_t>(shape[0], context->GetCompileInfo<Chip>()->cores));
  ASCENDC_TPL_SEL_PARAM(context, context->GetRequiredInputDesc(1)->GetDataType(), offset != nullptr);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(ScaleRows).Tiling(tile).TilingParse<Chip>(prepare);

}  // namespace optiling
