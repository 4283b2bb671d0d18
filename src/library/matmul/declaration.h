// What the host said of a product when it made the tiling. The manual wants the kernel to agree, since the
// vendor's tiling sizes its buffers by it. It travels in fields of TCubeTiling that the manual reserves.
#pragma once

#include <optional>

#include "jumar/matmul/host_tiling.h"
#include "library/matmul/job.h"

namespace jumar::matmul {

struct Declaration {
  struct Matrix {
    uint16_t known : 1, space : 4, format : 2, type : 8, transposed : 1;
  };

  // Nothing, for a tiling that was filled in by hand.
  static std::optional<Declaration> of(const TCubeTiling& tiling);
  static Declaration of(const TilingRequest& request);
  void put_in(TCubeTiling& tiling) const;

  Matrix a, b, c, bias, scale_a, scale_b;
  uint16_t scaled : 1, caches_ub : 1, sparse : 1, three_by_three : 1;
  uint16_t quant_known : 1, quant_per_column : 1, template_known : 1, bulk_loads : 1;
  uint16_t fixed_bases : 4, fixed_shares : 4;  // a bit for each of m, n and k
  uint16_t mark;
};

// Opaque for a type that the cube has no use for.
DataType type_of(matmul_tiling::DataType type);
Space space_of(matmul_tiling::TPosition position);

}  // namespace jumar::matmul
