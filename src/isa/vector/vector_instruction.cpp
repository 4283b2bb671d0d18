#include "isa/vector/vector_instruction.h"

#include <algorithm>
#include <cstring>

#include "numeric/convert.h"

namespace jumar::isa::vector {
namespace {

// Folds a series of byte runs into few regions: runs that touch are joined, and then equal runs at equal
// distances become a stride. So a mask of alternate lanes is one region, not 64.
template <class Emit>
class RunFolder {
 public:
  explicit RunFolder(Emit emit) : emit_(emit) {}

  void add(int64_t begin, uint64_t bytes) {
    if (open_bytes_ > 0 && begin >= open_begin_ && begin <= open_begin_ + static_cast<int64_t>(open_bytes_)) {
      open_bytes_ = std::max(open_bytes_, begin - open_begin_ + bytes);
      return;
    }
    close_run();
    open_begin_ = begin;
    open_bytes_ = bytes;
  }

  void finish() {
    close_run();
    close_series();
  }

 private:
  void close_run() {
    if (open_bytes_ == 0) return;
    if (series_.count == 1) series_.step = open_begin_ - series_begin_;
    if (open_bytes_ != series_bytes_ ||
        open_begin_ != series_begin_ + static_cast<int64_t>(series_.count) * series_.step) {
      close_series();
      series_begin_ = open_begin_;
      series_bytes_ = open_bytes_;
    }
    ++series_.count;
  }

  void close_series() {
    if (series_.count > 0) emit_(series_begin_, series_bytes_, series_);
    series_ = {0, 0};
  }

  Emit emit_;
  int64_t open_begin_ = 0, series_begin_ = 0;
  uint64_t open_bytes_ = 0, series_bytes_ = 0;
  Stride series_{0, 0};
};

}  // namespace

bool writes_what_it_reads(const Footprint& footprint) {
  return std::ranges::any_of(footprint, [&](const Access& write) {
    return write.writes() && std::ranges::any_of(footprint, [&](const Access& read) {
             return read.reads() && write.region.overlaps(read.region);
           });
  });
}

VectorInstruction::VectorInstruction(const char* api, Opcode what, DataType type, uint64_t repeats)
    : Instruction(api, what, Pipe::V) {
  work.type = type;
  work.repeats = repeats;
}

Access& VectorInstruction::cover(const Layout& layout, AccessKind kind, const Region& region) {
  return footprint.emplace_back(Access{layout.name, kind, layout.place, region,
                                       static_cast<uint16_t>(layout.bytes(1)), layout.alignment,
                                       layout.rounding});
}

void VectorInstruction::cover(const Layout& layout, AccessKind kind, const Lanes& lanes) {
  if (lanes.empty()) return;
  if (layout.contiguous(lanes)) {
    cover(layout, kind, Region(layout.place.address, layout.bytes(lanes.span(0, lanes.repeats))));
    return;
  }
  // The timing model needs the block strides to find bank conflicts, and a region may not show them.
  if (layout.block_step > kBlockBytes && lanes.end > 4 * layout.block_lanes)
    (kind == AccessKind::Read ? work.src_block_stride : work.dst_block_stride) =
        layout.block_step / kBlockBytes;
  const auto cover_alike = [&](uint64_t first, uint64_t count) {
    RunFolder folder([&](int64_t begin, uint64_t bytes, Stride series) {
      cover(layout, kind, Region(layout.place.address + begin, bytes, {series, {count, layout.repeat_step}}));
    });
    layout.for_each_piece(lanes, first, [&](uint32_t lane, uint32_t length) {
      folder.add(layout.offset(first, lane), layout.bytes(length));
    });
    folder.finish();
  };
  const bool has_tail = lanes.last_end != lanes.end;
  cover_alike(0, lanes.repeats - has_tail);
  if (has_tail) cover_alike(lanes.repeats - 1, 1);
}

void VectorInstruction::cover(const Source& source, const Lanes& lanes) {
  if (source.is_vector()) cover(source.layout, AccessKind::Read, lanes);
  if (source.form != Form::Element || lanes.empty()) return;
  const uint64_t bytes = source.layout.bytes(1);
  cover(source.layout, AccessKind::Read, Region(source.layout.place.address, bytes)).alignment = bytes;
}

void VectorInstruction::cover_scratch(const Place& place, uint64_t bytes) {
  if (bytes > 0) add("sharedTmpBuffer", AccessKind::Write, place, bytes).junk = true;
}

void VectorInstruction::spoil_scratch() const {
  for (const Access& access : footprint)
    if (access.junk) std::memset(access.place.data(), 0xff, access.region.bytes());
}

void VectorInstruction::cover_scattered(const Layout& layout, AccessKind kind,
                                        std::span<const uint32_t> offsets, uint32_t size) {
  std::vector<uint32_t> sorted(offsets.begin(), offsets.end());
  std::sort(sorted.begin(), sorted.end());
  RunFolder folder([&](int64_t begin, uint64_t bytes, Stride series) {
    cover(layout, kind, Region(layout.place.address + begin, bytes, {series}));
  });
  for (const uint32_t offset : sorted) folder.add(offset, size);
  folder.finish();

  // The machine checks where an access starts, so an offset that is not a multiple of `size` gets its own.
  const auto stray =
      std::find_if(sorted.begin(), sorted.end(), [&](uint32_t offset) { return offset % size != 0; });
  if (stray == sorted.end()) return;
  Layout element = layout;
  element.place = layout.place + *stray;
  element.alignment = size;
  cover(element, kind, Region(element.place.address, size));
}

Generate::Generate(const char* api, Opcode what, const Layout& dst, const Lanes& lanes, Function function)
    : VectorInstruction(api, what, dst.type, lanes.repeats),
      dst_(dst),
      lanes_(lanes),
      function_(std::move(function)) {
  cover(dst, AccessKind::Write, lanes);
}

void Generate::execute() const {
  Tile results;
  for_each_window(lanes_, 1, lanes_.width, [&](const Tile::Window& window) {
    lanes_.for_each_run(window.first, [&](uint32_t lane, uint32_t end) {
      for (; lane < end; ++lane)
        numeric::store(dst_.type, results.bytes, lane, function_(window.first, lane));
    });
    results.store(dst_, lanes_, window);
  });
}

}  // namespace jumar::isa::vector
