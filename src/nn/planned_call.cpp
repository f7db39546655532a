#include "nn/planned_call.h"

#include <boost/container/small_vector.hpp>

#include "check/findings.h"
#include "nn/overlap.h"
#include "nn/status.h"
#include "ts/poison.h"

namespace cairn::nn {
namespace {

/// What a stream runs. It keeps its memory alive, and may run many times.
struct Launch {
  std::shared_ptr<const Plan> plan;
  // In one allocation, as a rule: what one thread allocates and another frees is slow for both.
  boost::container::small_vector<uint64_t, 2> numbers;
  boost::container::small_vector<std::byte*, 6> addresses;
  boost::container::small_vector<std::shared_ptr<const void>, 6> owners;
  std::vector<Shape> shapes;  ///< Of the outputs, once it has run, where they depend on data.

  void run() {
    std::vector<Shape> found =
        with_context([&] { return plan->signature.name; },
                     [&] {
                       return plan->operation.run({addresses.data(), addresses.size()},
                                                  {plan->signature.name, plan->operand_of});
                     });
    // Otherwise nothing here changes, so replays on several streams may share it.
    if (!found.empty()) shapes = std::move(found);
  }

  ts::Operation describe() const {
    ts::Operation operation{plan->signature.name};
    for (size_t at = 0; at < addresses.size(); ++at) {
      if (plan->operand_of[at] == Plan::kNumber) continue;
      const Port& port = plan->ports[at];
      (at < plan->input_count ? operation.inputs : operation.outputs)
          .push_back({port.dtype, port.layout.shape, addresses[at]});
    }
    return operation;
  }
};

/// Whether the view leaves no gaps, in whatever order its axes lie.
bool fills_its_reach(const Layout& layout) {
  int64_t elements = 1;
  int64_t reach = 1;
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.strides[axis] != 0) elements *= layout.shape[axis];
    reach += (layout.shape[axis] - 1) * layout.strides[axis];
  }
  return elements == reach;
}

ts::Touch touch_of(const Plan& plan, size_t port, const Operand& operand) {
  if (plan.signature.parameters[operand.argument].picked) return ts::Touch::kShare;
  return port < plan.input_count ? ts::Touch::kRead : ts::Touch::kWrite;
}

void report_overlap(const Plan& plan, std::span<std::byte* const> addresses) {
  if (plan.overlap_reported) return;
  const std::optional<std::string> overlap = find_overlap(plan, addresses);
  if (overlap && !plan.overlap_reported.exchange(true))
    check::report(check::Rule::kOverlap, check::InCall::current(), *overlap, *overlap);
}

}  // namespace

ts::Range PlannedCall::resolve(size_t port) const {
  const size_t size = plan->operation.reach(port);
  if (size == 0) return {};
  const Operand& operand = operands[plan->operand_of[port]];
  const std::string_view name = plan->signature.parameters[operand.argument].name;
  ts::Range range = resolve_operand(operand, size, name);
  // The CPU does not mind, but it would end all work on a GPU for the rest of the process.
  const DType dtype = plan->ports[port].dtype;
  if (range.mirror != nullptr && reinterpret_cast<uintptr_t>(range.data) % size_of(dtype) != 0)
    fail(code::kInvalidOperand, "{} is not aligned for {}", name, name_of(dtype));
  return range;
}

void PlannedCall::check_memory() const {
  for (size_t port = 0; port < plan->ports.size(); ++port) {
    const int32_t operand = plan->operand_of[port];
    if (operand != Plan::kNumber && operands[operand].data != nullptr) resolve(port);
  }
}

void PlannedCall::launch(void* /*workspace*/, uint64_t /*workspace_size*/,
                         ts::Stream& stream) const {
  const auto work = std::make_shared<Launch>();
  work->plan = plan;
  work->numbers.assign(numbers.begin(), numbers.end());
  const size_t count = plan->ports.size();
  bool must_wait = plan->operation.has_open_shapes();
  std::vector<ts::Use> uses;
  uint64_t* number = work->numbers.data();
  for (size_t port = 0; port < count; ++port) {
    if (plan->operand_of[port] == Plan::kNumber) {
      work->addresses.push_back(reinterpret_cast<std::byte*>(number++));
      continue;
    }
    ts::Range range = resolve(port);
    must_wait |= range.data != nullptr && range.borrowed();
    if (check::is_on()) {
      ts::add_use(uses, range, touch_of(*plan, port, operands[plan->operand_of[port]]),
                  fills_its_reach(plan->ports[port].layout));
    }
    work->addresses.push_back(range.for_tasks());
    work->owners.push_back(std::move(range.owner));
  }
  if (check::is_on()) report_overlap(*plan, {work->addresses.data(), count});

  ts::Task task{.run = [work] { work->run(); },
                .describe = [launch = work.get()] { return launch->describe(); },
                .uses = std::move(uses)};
  if (!must_wait) return stream.submit_paced(std::move(task), plan->operation.is_brief());
  stream.submit_and_wait(std::move(task));
  for (size_t output = 0; output < work->shapes.size(); ++output) {
    const size_t port = plan->input_count + output;
    if (check::is_on()) ts::count_as_written(resolve(port));
    View* view = Objects<View>::find(operands[plan->operand_of[port]].descriptor);
    if (view == nullptr) continue;
    const Shape& shape = work->shapes[output];
    const Layout& given = plan->ports[port].layout;
    view->layout.strides = shape == given.shape ? given.strides : Layout::dense(shape).strides;
    view->layout.shape = shape;
  }
}

}  // namespace cairn::nn
