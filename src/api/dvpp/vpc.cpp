#include "dvpp/vpc.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "api/dvpp/channel.h"
#include "api/dvpp/objects.h"
#include "api/dvpp/picture_desc.h"
#include "api/dvpp/vpc_configs.h"
#include "dvpp/rules.h"

using namespace cairn;
using namespace cairn::acl;
using dvpp::VpcJob;

namespace {

/// Fills in what a call asks for, in a job that has its layouts. The number is its place in a
/// batch.
using Configure = FunctionRef<void(VpcJob&, size_t)>;

struct Pictures {
  const acldvppPicDesc* input;
  const acldvppPicDesc* output;
};

dvpp::Rect area_of(const acldvppRoiConfig* config) {
  const RoiConfig roi = *object_of<RoiConfig>(config);
  return {roi.left, roi.top, roi.right - roi.left + 1, roi.bottom - roi.top + 1};
}

dvpp::Rect area_of(acldvppRoiConfig* const* configs, size_t index) {
  return area_of(required(configs, "the list of areas")[index]);
}

dvpp::Interpolation interpolation_of(const acldvppResizeConfig* config) {
  return object_of<ResizeConfig>(config)->interpolation;
}

/// Leaves the job to paste inside the border.
void add_border(VpcJob& job, const acldvppBorderConfig* borderConfig) {
  const BorderConfig config = *object_of<BorderConfig>(borderConfig);
  job.paste = {config.left, config.top, job.output.width - config.left - config.right,
               job.output.height - config.top - config.bottom};
  job.border = {static_cast<dvpp::BorderType>(config.type)};
  std::ranges::transform(config.values, job.border->value.begin(),
                         [](double value) { return std::lround(std::clamp(value, 0.0, 255.0)); });
}

/// Nothing is queued unless every job is sound.
void queue_jobs(const char* call, const acldvppChannelDesc* channel,
                const std::vector<Pictures>& pictures, aclrtStream stream, Configure configure) {
  const dvpp::ColourMatrix matrix = use_channel(channel, DVPP_CHNMODE_VPC);
  std::vector<VpcJob> jobs;
  std::vector<ts::Range> memory;  // Each job's input, and then its output.
  const auto add = [&] {
    const size_t index = jobs.size();
    const auto input = picture_desc(pictures[index].input);
    const auto output = picture_desc(pictures[index].output);
    VpcJob job{.input = input->layout(), .output = output->layout(), .matrix = matrix};
    configure(job, index);
    dvpp::check(job);
    memory.push_back(input->resolve("the input", job.input));
    memory.push_back(output->resolve("the output", job.output));
    jobs.push_back(job);
  };
  if (pictures.size() == 1) add();
  while (jobs.size() < pictures.size()) {
    with_context([&] { return fmt::format("output {} of the batch", jobs.size()); }, add);
  }
  // In order, since a batch may paste many areas into one picture.
  const auto run_all = [jobs, memory] {
    for (size_t i = 0; i < jobs.size(); ++i) {
      dvpp::run(jobs[i], memory[2 * i].data, memory[2 * i + 1].data);
    }
  };
  const bool leaves_the_rest =
      std::ranges::any_of(jobs, [](const VpcJob& job) { return job.paste && !job.border; });
  queue_picture_work(call, stream, memory, run_all,
                     leaves_the_rest ? ts::Touch::kShare : ts::Touch::kWrite);
}

aclError run_one(const char* call, const acldvppChannelDesc* channel, Pictures pictures,
                 aclrtStream stream, FunctionRef<void(VpcJob&)> configure) {
  return guard(call, [&] {
    queue_jobs(call, channel, {pictures}, stream, [&](VpcJob& job, size_t) { configure(job); });
  });
}

struct Batch {
  const acldvppBatchPicDesc* inputs;
  const uint32_t* counts;  ///< Of the outputs that each input makes.
  uint32_t size;
  const acldvppBatchPicDesc* outputs;
};

std::vector<Pictures> pictures_of(const Batch& batch) {
  constexpr size_t kMostOutputs = 256;
  const auto inputs = object_of<PictureBatch>(batch.inputs);
  const auto outputs = object_of<PictureBatch>(batch.outputs);
  if (batch.size < 1 || batch.size > inputs->descs.size()) {
    fail(code::kInvalidArgument, "size is {}, but the batch has {} inputs", batch.size,
         inputs->descs.size());
  }
  const std::span counts(required(batch.counts, "roiNums"), batch.size);
  const size_t total = std::accumulate(counts.begin(), counts.end(), size_t{0});
  if (total < 1 || total > outputs->descs.size()) {
    fail(code::kInvalidArgument, "roiNums sums to {}, but the batch has {} outputs", total,
         outputs->descs.size());
  }
  if (total > kMostOutputs) {
    dvpp::card_refuses("a batch has {} outputs, and may have at most {}", total, kMostOutputs);
  }
  std::vector<Pictures> pictures;
  for (size_t i = 0; i < counts.size(); ++i) {
    for (uint32_t n = 0; n < counts[i]; ++n) {
      pictures.push_back({inputs->descs[i], outputs->descs[pictures.size()]});
    }
  }
  return pictures;
}

aclError run_batch(const char* call, const acldvppChannelDesc* channel, const Batch& batch,
                   aclrtStream stream, Configure configure) {
  return guard(call, [&] { queue_jobs(call, channel, pictures_of(batch), stream, configure); });
}

using Check = void (*)(const dvpp::PictureLayout&, const dvpp::PictureLayout&);
using Filter = std::function<void(const dvpp::Picture&, const dvpp::Picture&)>;

void queue_filter(const char* call, Pictures pictures, aclrtStream stream, Check check,
                  const Filter& filter) {
  const auto input = picture_desc(pictures.input);
  const auto output = picture_desc(pictures.output);
  const dvpp::PictureLayout from = input->layout();
  const dvpp::PictureLayout to = output->layout();
  check(from, to);
  const ts::Range source = input->resolve("the input", from);
  const ts::Range target = output->resolve("the output", to);
  queue_picture_work(call, stream, {source, target}, [=] {
    filter(dvpp::Picture::of(from, source.data), dvpp::Picture::of(to, target.data));
  });
}

void check_reserved(const void* reserve) {
  if (reserve != nullptr) dvpp::card_refuses("the argument `reserve` is not null");
}

}  // namespace

aclError acldvppVpcResizeAsync(acldvppChannelDesc* channelDesc, acldvppPicDesc* inputDesc,
                               acldvppPicDesc* outputDesc, acldvppResizeConfig* resizeConfig,
                               aclrtStream stream) {
  return run_one(__func__, channelDesc, {inputDesc, outputDesc}, stream,
                 [&](VpcJob& job) { job.interpolation = interpolation_of(resizeConfig); });
}

aclError acldvppVpcCropAsync(acldvppChannelDesc* channelDesc, acldvppPicDesc* inputDesc,
                             acldvppPicDesc* outputDesc, acldvppRoiConfig* cropArea,
                             aclrtStream stream) {
  return run_one(__func__, channelDesc, {inputDesc, outputDesc}, stream,
                 [&](VpcJob& job) { job.crop = area_of(cropArea); });
}

aclError acldvppVpcCropResizeAsync(acldvppChannelDesc* channelDesc, acldvppPicDesc* inputDesc,
                                   acldvppPicDesc* outputDesc, acldvppRoiConfig* cropArea,
                                   acldvppResizeConfig* resizeConfig, aclrtStream stream) {
  return run_one(__func__, channelDesc, {inputDesc, outputDesc}, stream, [&](VpcJob& job) {
    job.crop = area_of(cropArea);
    job.interpolation = interpolation_of(resizeConfig);
  });
}

aclError acldvppVpcCropAndPasteAsync(acldvppChannelDesc* channelDesc, acldvppPicDesc* inputDesc,
                                     acldvppPicDesc* outputDesc, acldvppRoiConfig* cropArea,
                                     acldvppRoiConfig* pasteArea, aclrtStream stream) {
  return run_one(__func__, channelDesc, {inputDesc, outputDesc}, stream, [&](VpcJob& job) {
    job.crop = area_of(cropArea);
    job.paste = area_of(pasteArea);
  });
}

aclError acldvppVpcCropResizePasteAsync(acldvppChannelDesc* channelDesc, acldvppPicDesc* inputDesc,
                                        acldvppPicDesc* outputDesc, acldvppRoiConfig* cropArea,
                                        acldvppRoiConfig* pasteArea,
                                        acldvppResizeConfig* resizeConfig, aclrtStream stream) {
  return run_one(__func__, channelDesc, {inputDesc, outputDesc}, stream, [&](VpcJob& job) {
    job.crop = area_of(cropArea);
    job.paste = area_of(pasteArea);
    job.interpolation = interpolation_of(resizeConfig);
  });
}

aclError acldvppVpcConvertColorAsync(acldvppChannelDesc* channelDesc, acldvppPicDesc* inputDesc,
                                     acldvppPicDesc* outputDesc, aclrtStream stream) {
  return run_one(__func__, channelDesc, {inputDesc, outputDesc}, stream,
                 [](VpcJob& job) { dvpp::check_remap(job.input, job.output); });
}

aclError acldvppVpcMakeBorderAsync(const acldvppChannelDesc* channelDesc,
                                   const acldvppPicDesc* inputDesc, acldvppPicDesc* outputDesc,
                                   const acldvppBorderConfig* borderConfig, aclrtStream stream) {
  return run_one(__func__, channelDesc, {inputDesc, outputDesc}, stream, [&](VpcJob& job) {
    add_border(job, borderConfig);
    if (job.paste->width != job.input.width || job.paste->height != job.input.height) {
      fail(code::kInvalidArgument,
           "the border leaves {}x{} of the output, which must be the input's size of {}x{}",
           job.paste->width, job.paste->height, job.input.width, job.input.height);
    }
  });
}

aclError acldvppVpcPyrDownAsync(acldvppChannelDesc* channelDesc, acldvppPicDesc* inputDesc,
                                acldvppPicDesc* outputDesc, void* reserve, aclrtStream stream) {
  return guard(__func__, [&, call = __func__] {
    use_channel(channelDesc, DVPP_CHNMODE_VPC);
    check_reserved(reserve);
    queue_filter(
        call, {inputDesc, outputDesc}, stream,
        [](const auto& from, const auto& to) { dvpp::check_pyramid_down(from, to); },
        [](const auto& from, const auto& to) { dvpp::pyramid_down(from, to); });
  });
}

aclError acldvppVpcEqualizeHistAsync(const acldvppChannelDesc* channelDesc,
                                     const acldvppPicDesc* inputDesc, acldvppPicDesc* outputDesc,
                                     const acldvppLutMap* lutMap, aclrtStream stream) {
  return guard(__func__, [&, call = __func__] {
    const dvpp::ColourMatrix matrix = use_channel(channelDesc, DVPP_CHNMODE_VPC);
    const dvpp::LookupTables tables = object_of<LutMap>(lutMap)->tables;
    queue_filter(call, {inputDesc, outputDesc}, stream, dvpp::check_remap,
                 [=](const auto& from, const auto& to) { dvpp::remap(from, to, tables, matrix); });
  });
}

aclError acldvppVpcCalcHistAsync(acldvppChannelDesc* channelDesc, acldvppPicDesc* srcPicDesc,
                                 acldvppHist* hist, void* reserve, aclrtStream stream) {
  return guard(__func__, [&, call = __func__] {
    use_channel(channelDesc, DVPP_CHNMODE_VPC);
    check_reserved(reserve);
    const auto input = picture_desc(srcPicDesc);
    const auto result = object_of<Hist>(hist);
    const dvpp::PictureLayout layout = input->layout();
    dvpp::check_vpc_input(layout);
    const ts::Range source = input->resolve("the input", layout);
    queue_picture_work(call, stream, {source}, [=] {
      result->counts = dvpp::histogram(dvpp::Picture::of(layout, source.data));
    });
  });
}

aclError acldvppVpcBatchCropAsync(acldvppChannelDesc* channelDesc,
                                  acldvppBatchPicDesc* srcBatchPicDescs, uint32_t* roiNums,
                                  uint32_t size, acldvppBatchPicDesc* dstBatchPicDescs,
                                  acldvppRoiConfig* cropAreas[], aclrtStream stream) {
  return run_batch(__func__, channelDesc, {srcBatchPicDescs, roiNums, size, dstBatchPicDescs},
                   stream, [&](VpcJob& job, size_t i) { job.crop = area_of(cropAreas, i); });
}

aclError acldvppVpcBatchCropResizeAsync(acldvppChannelDesc* channelDesc,
                                        acldvppBatchPicDesc* srcBatchPicDescs, uint32_t* roiNums,
                                        uint32_t size, acldvppBatchPicDesc* dstBatchPicDescs,
                                        acldvppRoiConfig* cropAreas[],
                                        acldvppResizeConfig* resizeConfig, aclrtStream stream) {
  return run_batch(__func__, channelDesc, {srcBatchPicDescs, roiNums, size, dstBatchPicDescs},
                   stream, [&](VpcJob& job, size_t i) {
                     job.crop = area_of(cropAreas, i);
                     job.interpolation = interpolation_of(resizeConfig);
                   });
}

aclError acldvppVpcBatchCropAndPasteAsync(acldvppChannelDesc* channelDesc,
                                          acldvppBatchPicDesc* srcBatchPicDescs, uint32_t* roiNums,
                                          uint32_t size, acldvppBatchPicDesc* dstBatchPicDescs,
                                          acldvppRoiConfig* cropAreas[],
                                          acldvppRoiConfig* pasteAreas[], aclrtStream stream) {
  return run_batch(__func__, channelDesc, {srcBatchPicDescs, roiNums, size, dstBatchPicDescs},
                   stream, [&](VpcJob& job, size_t i) {
                     job.crop = area_of(cropAreas, i);
                     job.paste = area_of(pasteAreas, i);
                   });
}

aclError acldvppVpcBatchCropResizePasteAsync(
    acldvppChannelDesc* channelDesc, acldvppBatchPicDesc* srcBatchPicDescs, uint32_t* roiNums,
    uint32_t size, acldvppBatchPicDesc* dstBatchPicDescs, acldvppRoiConfig* cropAreas[],
    acldvppRoiConfig* pasteAreas[], acldvppResizeConfig* resizeConfig, aclrtStream stream) {
  return run_batch(__func__, channelDesc, {srcBatchPicDescs, roiNums, size, dstBatchPicDescs},
                   stream, [&](VpcJob& job, size_t i) {
                     job.crop = area_of(cropAreas, i);
                     job.paste = area_of(pasteAreas, i);
                     job.interpolation = interpolation_of(resizeConfig);
                   });
}

aclError acldvppVpcBatchCropResizeMakeBorderAsync(
    acldvppChannelDesc* channelDesc, acldvppBatchPicDesc* srcBatchPicDescs, uint32_t* roiNums,
    uint32_t size, acldvppBatchPicDesc* dstBatchPicDescs, acldvppRoiConfig* cropAreas[],
    acldvppBorderConfig* borderCfgs[], acldvppResizeConfig* resizeConfig, aclrtStream stream) {
  return run_batch(__func__, channelDesc, {srcBatchPicDescs, roiNums, size, dstBatchPicDescs},
                   stream, [&](VpcJob& job, size_t i) {
                     job.crop = area_of(cropAreas, i);
                     add_border(job, required(borderCfgs, "borderCfgs")[i]);
                     job.interpolation = interpolation_of(resizeConfig);
                   });
}
