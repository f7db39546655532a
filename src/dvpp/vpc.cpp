#include "dvpp/vpc.h"

#include <algorithm>
#include <string>
#include <vector>

#include "dvpp/border.h"
#include "dvpp/rules.h"

namespace cairn::dvpp {
namespace {

constexpr const char* kInput = "the input";
constexpr const char* kOutput = "the output";

Rect all_of(Size size) { return {0, 0, size.width, size.height}; }

void check_picture(const char* role, const PictureLayout& layout, const SizeLimits& limits,
                   Size alignment) {
  constexpr int64_t kLongestStride = 16384;
  layout.check(role);
  check_size(role, layout.size(), limits);
  if (format_info(layout.format).shift_y != 0) alignment.height = 2;
  check_strides(role, layout, alignment);
  if (layout.width_stride > kLongestStride || layout.height_stride > kLongestStride) {
    card_refuses("{} has strides of {}x{}, and neither may pass {}", role, layout.width_stride,
                 layout.height_stride, kLongestStride);
  }
}

/// As clients give it: both edges lie inside.
std::string describe(const char* role, const Rect& area) {
  return fmt::format("{} (left {}, right {}, top {}, bottom {})", role, area.left,
                     area.left + area.width - 1, area.top, area.top + area.height - 1);
}

void check_area(const char* role, const Rect& area, Size picture, const MediaRules& rules) {
  if (area.width < 1 || area.height < 1) {
    fail(code::kMediaArgument, "{} is empty", describe(role, area));
  }
  if (area.left < 0 || area.top < 0 || area.left + area.width > picture.width ||
      area.top + area.height > picture.height) {
    fail(code::kMediaArgument, "{} does not lie inside its picture of {}x{}", describe(role, area),
         picture.width, picture.height);
  }
  check_size(role, {area.width, area.height}, {rules.vpc_output.least, picture});
  if (rules.even_regions && ((area.left | area.top | area.width | area.height) & 1) != 0) {
    card_refuses("{} needs an even left and top, and an odd right and bottom",
                 describe(role, area));
  }
}

void check_interpolation(Interpolation interpolation, const Rect& from, const Rect& to,
                         const MediaRules& rules) {
  using enum Interpolation;
  const int number = static_cast<int>(interpolation);
  if (interpolation < kDefault || interpolation > kSmooth) {
    fail(code::kMediaArgument, "the interpolation is {}; it must be from 0 to 5", number);
  }
  const bool tensorflow =
      interpolation == kBilinearTensorFlow || interpolation == kNearestTensorFlow;
  if (tensorflow && !rules.has_tensorflow_resize) {
    card_refuses("it has no interpolation {}", number);
  }
  const auto in_range = [](int64_t a, int64_t b) { return a <= 32 * b && b <= 16 * a; };
  if (interpolation == kSmooth &&
      !(in_range(from.width, to.width) && in_range(from.height, to.height))) {
    card_refuses("interpolation 5 scales from 1/32 to 16, and not from {}x{} to {}x{}", from.width,
                 from.height, to.width, to.height);
  }
}

void check_border(const Border& border) {
  if (border.type < BorderType::kConstant || border.type > BorderType::kReflect101) {
    fail(code::kMediaArgument, "the border's type is {}; it must be from 0 to 3",
         static_cast<int>(border.type));
  }
}

void check_reflection(const Border& border, const Rect& inside, Size picture) {
  const int64_t widest =
      std::max({inside.left, inside.top, picture.width - inside.left - inside.width,
                picture.height - inside.top - inside.height});
  if (border.type >= BorderType::kReflect && widest > 2) {
    card_refuses("a reflected border is {} pixels wide, and may be at most 2", widest);
  }
}

/// The least area around `area` that cuts no chroma sample of the picture.
Rect whole_samples(const Rect& area, const Picture& picture) {
  const FormatInfo& info = format_info(picture.format);
  const int64_t left = area.left & ~int64_t{info.shift_x};
  const int64_t top = area.top & ~int64_t{info.shift_y};
  return {left, top,
          std::min(align_up(area.left + area.width, 1 << info.shift_x), picture.width) - left,
          std::min(align_up(area.top + area.height, 1 << info.shift_y), picture.height) - top};
}

/// A part of a picture with chroma for every pixel, so that it can be cut anywhere.
class Upsampled {
 public:
  Upsampled(const Picture& picture, const Rect& area)
      : area_(area),
        part_(picture.cropped(area)),
        copy_(PixelFormat::kYuvSemiplanar444, part_.size()) {
    convert(part_, copy_.view());
  }

  const Picture& view() const { return copy_.view(); }
  /// Where an area of the picture lies in the view.
  Rect locate(const Rect& area) const {
    return {area.left - area_.left, area.top - area_.top, area.width, area.height};
  }
  void write_back() const { convert(copy_.view(), part_); }

 private:
  Rect area_;
  Picture part_;
  OwnedPicture copy_;
};

void draw(const VpcJob& job, const Picture& from, const Picture& to, const Rect& area) {
  resize(from, to.cropped(area), job.interpolation, job.matrix);
  if (job.border) draw_border(to, area, *job.border);
}

void paste(const VpcJob& job, const Picture& from, const Picture& to) {
  const Rect area = job.paste.value_or(all_of(to.size()));
  const Rect whole = whole_samples(area, to);
  if (whole.width == area.width && whole.height == area.height) return draw(job, from, to, area);
  const Upsampled target(to, job.border ? all_of(to.size()) : whole);
  draw(job, from, target.view(), target.locate(area));
  target.write_back();
}

}  // namespace

void check_vpc_input(const PictureLayout& layout) {
  constexpr int64_t kLongestOrdinarySide = 4096;
  const MediaRules& rules = media_rules();
  check_picture(kInput, layout, rules.vpc_input, rules.vpc_input_alignment);
  // Huawei's samples scale a picture of 1024x683 on a 310, and round its sides only for a 310P.
  if (rules.generation != Generation::k310) check_whole_chroma(kInput, layout);
  const FormatInfo& info = format_info(layout.format);
  const bool is_420 = info.shift_x != 0 && info.shift_y != 0;
  if (rules.generation == Generation::k310 && !is_420 &&
      std::max(layout.width, layout.height) > kLongestOrdinarySide) {
    card_refuses("the input is {}x{} in {}, and only NV12 and NV21 may pass 4096", layout.width,
                 layout.height, info.name);
  }
  if (info.shift_y > info.shift_x && layout.width > kLongestOrdinarySide) {
    card_refuses("the input is {} wide, and {} may be at most 4096", layout.width, info.name);
  }
}

void check_vpc_output(const PictureLayout& layout) {
  const MediaRules& rules = media_rules();
  check_picture(kOutput, layout, rules.vpc_output, rules.vpc_output_alignment);
  check_whole_chroma(kOutput, layout);
  if (rules.generation == Generation::k310 && layout.format != PixelFormat::kNv12 &&
      layout.format != PixelFormat::kNv21) {
    card_refuses("the output is {}, and must be NV12 or NV21", format_info(layout.format).name);
  }
}

void check(const VpcJob& job) {
  const MediaRules& rules = media_rules();
  check_vpc_input(job.input);
  check_vpc_output(job.output);
  if (job.crop) check_area("the crop area", *job.crop, job.input.size(), rules);
  if (job.paste) check_area("the paste area", *job.paste, job.output.size(), rules);
  const Rect area = job.paste.value_or(all_of(job.output.size()));
  if (job.border) {
    check_border(*job.border);
    check_reflection(*job.border, area, job.output.size());
  } else if (area.left % rules.paste_left_alignment != 0) {
    card_refuses("the paste area's left edge is {}, and must be a multiple of {}", area.left,
                 rules.paste_left_alignment);
  }
  check_interpolation(job.interpolation, job.crop.value_or(all_of(job.input.size())), area, rules);
  if (job.matrix < ColourMatrix::kBt601Wide || job.matrix > ColourMatrix::kBt2020Narrow) {
    fail(code::kMediaArgument, "the colour matrix is {}; it must be from 0 to 5",
         static_cast<int>(job.matrix));
  }
}

void run(const VpcJob& job, const void* input, void* output) {
  const auto* source = static_cast<const std::byte*>(input);
  const auto* target = static_cast<const std::byte*>(output);
  std::vector<std::byte> copy;
  if (std::less()(source, target + job.output.bytes()) &&
      std::less()(target, source + job.input.bytes())) {
    copy.assign(source, source + job.input.bytes());
    source = copy.data();
  }
  const Picture from = Picture::of(job.input, source);
  const Picture to = Picture::of(job.output, output);
  const Rect area = job.crop.value_or(all_of(from.size()));
  const Rect whole = whole_samples(area, from);
  if (whole.left == area.left && whole.top == area.top) return paste(job, from.cropped(area), to);
  const Upsampled upsampled(from, whole);
  paste(job, upsampled.view().cropped(upsampled.locate(area)), to);
}

void check_pyramid_down(const PictureLayout& input, const PictureLayout& output,
                        const PyramidFilter& filter) {
  check_vpc_input(input);
  check_vpc_output(output);
  if (input.format != output.format) {
    fail(code::kMediaFormat, "the input is {} and the output {}; a pyramid keeps its format",
         format_info(input.format).name, format_info(output.format).name);
  }
  if (std::abs(input.width - 2 * output.width) > 1 ||
      std::abs(input.height - 2 * output.height) > 1) {
    fail(code::kMediaArgument, "the output is {}x{}, and must be half of the input's {}x{}",
         output.width, output.height, input.width, input.height);
  }
  if (filter.divisor < 1) {
    fail(code::kMediaArgument, "the filter's divisor is {}; it must be above 0", filter.divisor);
  }
  check_border(filter.border);
}

void check_remap(const PictureLayout& input, const PictureLayout& output) {
  check_vpc_input(input);
  check_vpc_output(output);
  if (input.size() != output.size()) {
    fail(code::kMediaArgument, "the output is {}x{}, and must have the input's size of {}x{}",
         output.width, output.height, input.width, input.height);
  }
}

}  // namespace cairn::dvpp
