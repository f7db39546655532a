#include "devices/cpu/cpu_device.h"

#include <unistd.h>

#include "base/error.h"
#include "base/pages.h"
#include "devices/cpu/cube/packing.h"
#include "devices/cpu/kernels.h"
#include "devices/cpu/narrow/packing.h"

namespace cairn::cpu {
namespace {

using task::Precision;

class HostKernel final : public task::Kernel {
 public:
  explicit HostKernel(task::HostCall work) : work_(std::move(work)) {}

  std::string_view name() const override { return "reference"; }

  void run(const task::Frame& frame) const override {
    work_.function(tensors(frame, work_.inputs), tensors(frame, work_.outputs));
  }

 private:
  static std::vector<Tensor> tensors(const task::Frame& frame,
                                     const std::vector<std::optional<task::View>>& views) {
    std::vector<Tensor> result(views.size());
    for (size_t index = 0; index < views.size(); ++index) {
      const std::optional<task::View>& view = views[index];
      if (!view) continue;
      std::byte* data = frame.base(view->buffer) + view->layout.offset * size_of(view->dtype);
      result[index] = Tensor::borrow(view->dtype, view->layout.shape, data);
    }
    return result;
  }

  task::HostCall work_;
};

KernelPtr make_kernel(const Machine& /*machine*/, const task::HostCall& work) {
  return std::make_unique<HostKernel>(work);
}

class KernelSequence final : public task::Sequence {
 public:
  KernelSequence(const Machine& machine, const task::TaskList& list) {
    kernels_.reserve(list.tasks.size());
    for (const task::Task& task : list.tasks) {
      kernels_.push_back(
          std::visit([&](const auto& work) { return make_kernel(machine, work); }, task.work));
    }
  }

  std::string_view kernel_name(size_t task) const override { return kernels_[task]->name(); }

  void run(const task::Frame& frame, size_t& current,
           const FunctionRef<void()>* ended) const override {
    for (current = 0; current < kernels_.size(); ++current) {
      kernels_[current]->run(frame);
      if (ended != nullptr) (*ended)();
    }
  }

 private:
  std::vector<KernelPtr> kernels_;
};

class CpuDevice final : public task::Device {
 public:
  CpuDevice(const Isa& isa, ThreadPool& pool, int64_t l2_bytes, size_t memory_bytes)
      : machine_{isa, pool, l2_bytes}, memory_size_(memory_bytes) {}

  std::string description() const override {
    const int threads = machine_.pool.threads();
    return fmt::format("cpu ({}, {} thread{})", machine_.isa.name, threads,
                       threads == 1 ? "" : "s");
  }

  int64_t channel_block() const override { return machine_.isa.cube.block; }

  bool has(Precision precision) const override {
    if (precision == Precision::kBFloat16) return machine_.isa.narrow.bfloat16 != nullptr;
    return precision == Precision::kFloat32 || precision == Precision::kInt8;
  }

  bool converts_freely() const override { return false; }

  bool gains_from(const task::Chain& chain) const override {
    return cpu::gains_from(machine_, chain);
  }

  size_t memory_size() const override { return memory_size_; }

  task::OwnMemory* own_memory() override { return nullptr; }

  std::shared_ptr<std::byte> allocate(size_t size) override { return allocate_pages(size); }

  size_t packed_size(const task::Filter& filter) const override {
    if (filter.precision != Precision::kFloat32) return NarrowPanels(machine_.isa, filter).bytes();
    return packed_floats(filter_panels(machine_.isa.cube, filter)) * sizeof(float);
  }

  void pack(const task::Filter& filter, const Tensor& weights, std::byte* target) override {
    if (filter.precision != Precision::kFloat32)
      return pack_narrow(machine_, filter, weights, false, target);
    pack_filter(machine_, filter, weights.as<float>().data(), reinterpret_cast<float*>(target));
  }

  size_t packed_matrix_size(const Shape& shape, Precision precision) const override {
    if (precision != Precision::kFloat32) return packed_size(as_filter(shape, precision));
    return packed_floats(matrix_panels(machine_.isa.cube, shape[0], shape[1])) * sizeof(float);
  }

  void pack_matrix(const Tensor& weights, Precision precision, std::byte* target) override {
    if (precision != Precision::kFloat32)
      return pack_narrow(machine_, as_filter(weights.shape(), precision), weights, true, target);
    const int64_t columns = weights.shape()[1];
    const std::vector<Panel> panels = matrix_panels(machine_.isa.cube, weights.shape()[0], columns);
    const MatrixSource source{weights.as<float>().data(), columns, 1};
    machine_.pool.parallel_for(std::ssize(panels), [&](int64_t index) {
      const Panel& panel = panels[index];
      pack_rows(machine_.isa, panel, source, 0, panel.rows,
                reinterpret_cast<float*>(target) + panel.offset);
    });
  }

  std::unique_ptr<task::Sequence> prepare(const task::TaskList& list) override {
    return std::make_unique<KernelSequence>(machine_, list);
  }

  void execute(FunctionRef<void()> kernels) override { machine_.pool.occupy(kernels); }

 private:
  Machine machine_;
  size_t memory_size_;
};

}  // namespace

std::unique_ptr<task::Device> make_device(std::string_view isa, ThreadPool& pool,
                                          int64_t l2_bytes) {
  return std::make_unique<CpuDevice>(find_isa(isa), pool, l2_bytes,
                                     sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

std::unique_ptr<task::Device> make_small_device(size_t memory_bytes) {
  return std::make_unique<CpuDevice>(find_isa(selected_isa()), ThreadPool::shared(), cache_size(2),
                                     memory_bytes);
}

task::Device& default_device() {
  // Never destroyed: a client's static destructors may still run models.
  static task::Device* device = make_device(selected_isa(), ThreadPool::shared()).release();
  return *device;
}

}  // namespace cairn::cpu
