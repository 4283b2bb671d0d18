// Loads through the image preprocessor, and its registers.
#include "isa/copy/image.h"

#include "api/copy/call.h"

namespace jumar::abi {
namespace {

using api::MoveCall;

struct Registers {
  std::optional<ImageSettings> settings;
};

// Returns whether the crop describes a load at all.
bool check(MoveCall& call, const ImageSettings& settings, const ImageCrop& crop) {
  constexpr int64_t kMaxExtent = 4095, kMaxPadding = 32;
  call.range("horizSize", crop.width, 2, kMaxExtent);
  if (!settings.one_row) call.range("vertSize", crop.height, 2, kMaxExtent);
  call.range("srcHorizSize", crop.src_width, 2, kMaxExtent);
  call.range("horizStartPos", crop.left, 0, kMaxExtent);
  call.range("vertStartPos", crop.top, 0, kMaxExtent);
  const bool copies_blocks = settings.border >= ImageBorder::Block;
  const int64_t across = copies_blocks ? std::min(crop.width, kMaxPadding) : kMaxPadding;
  const int64_t down = settings.border == ImageBorder::Constant ? 0
                       : copies_blocks                          ? std::min(crop.height, kMaxPadding)
                                                                : kMaxPadding;
  call.range("leftPadSize", crop.pad_left, 0, across);
  call.range("rightPadSize", crop.pad_right, 0, across);
  call.range("topPadSize", crop.pad_top, 0, down);
  call.range("botPadSize", crop.pad_bottom, 0, down);
  bool even = call.multiple("horizStartPos", crop.left, 2);
  if (settings.format == ImageFormat::Yuv420)
    even = call.multiple("vertStartPos", crop.top, 2) && call.multiple("srcHorizSize", crop.src_width, 2) &&
           even;
  return even && crop.width > 0 && crop.height > 0;
}

}  // namespace

void set_image(const ImageSettings& settings) {
  machine::Core& core = machine::Core::current();
  if (settings.converts_colours) core.unsupported("the conversion of colour spaces in `SetAippFunctions`");
  core.check_range("SetAippFunctions", "paddingMode", index_of(settings.border), 0, 3);
  const bool planes = settings.format == ImageFormat::Yuv420;
  const uint64_t unit = planes ? 2 : settings.format == ImageFormat::Xrgb ? 4 : 1;
  if ((settings.pixels.address | (planes ? settings.chroma.address : 0)) % unit != 0)
    core.error(FindingKind::Misaligned, "an image of this format must start at a multiple of {} bytes", unit);
  if (planes && settings.chroma.address == 0) {
    core.error(FindingKind::BadParameter,
               "a YUV420SP image needs the form of `SetAippFunctions` with two tensors");
    return;
  }
  core.block_state<Registers>().settings = settings;
}

void load_image(const Transfer& transfer, const ImageCrop& given) {
  const std::optional<ImageSettings>& settings = machine::Core::current().block_state<Registers>().settings;
  Transfer fed = transfer;
  if (settings) fed.src = settings->pixels;
  MoveCall call(fed);
  if (!call.between({Space::GM}, {call.has("image_to_ub") ? Space::UB : Space::L1})) return;
  call.takes("copy.LoadImage");
  if (!settings || settings->type != transfer.type) {
    call.core().error(FindingKind::BadParameter,
                      "`{}` needs a `SetAippFunctions` before it, with AippParams<{}>", transfer.api,
                      transfer.type);
    return;
  }
  ImageCrop crop = given;
  if (settings->one_row) crop.height = 1;
  if (check(call, *settings, crop))
    call.issue(isa::ImageLoad(call.endpoints(), call.core().resolve(settings->chroma), *settings, crop));
}

}  // namespace jumar::abi
