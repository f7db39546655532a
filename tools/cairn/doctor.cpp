#include "cairn/doctor.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "base/chip.h"
#include "base/cpu_info.h"
#include "base/settings.h"
#include "base/version.h"
#include "cairn/text.h"
#include "check/findings.h"
#include "devices/cpu/cpu_device.h"
#include "ts/device.h"

namespace cairn::cli {
namespace {

namespace fs = std::filesystem;

/// A variable, and a call of the very code that reads it, which throws on a bad value.
struct Setting {
  const char* name;
  void (*read)(DoctorReport& report);
};

void read_device(DoctorReport& report) {
  // Opening the device reads these two again, and their faults are reported already.
  if (!report.threads || report.selected_isa.empty() || ts::processor().own_memory() == nullptr)
    return;
  for (int id = 0; id < ts::device_count(); ++id)
    report.gpus.push_back(ts::processor(id).description());
}

void read_device_count(DoctorReport& /*report*/) {
  if (environment("CAIRN_DEVICE") != "cuda") ts::device_count();
}

constexpr auto kSettings = std::to_array<Setting>({
    {"CAIRN_SOC", [](DoctorReport& report) { report.chip = current_chip().name; }},
    {"CAIRN_ISA", [](DoctorReport& report) { report.selected_isa = cpu::selected_isa(); }},
    {"CAIRN_THREADS",
     [](DoctorReport& report) { report.threads = ThreadPool::shared().threads(); }},
    {"CAIRN_DEVICE", read_device},
    {"CAIRN_DEVICES", read_device_count},
    {"CAIRN_CHECK", [](DoctorReport& /*report*/) { check_mode(); }},
    {"CAIRN_CHECK_IGNORE",
     [](DoctorReport& /*report*/) { check::is_silenced(check::Rule::kLeak); }},
    {"CAIRN_CHECK_EXIT",
     [](DoctorReport& /*report*/) { check::fails_process(check::Kind::kHazard); }},
    {"CAIRN_KERNEL_TIMELINE", [](DoctorReport& /*report*/) {}},
    {"CAIRN_CHECK_REPORT", [](DoctorReport& /*report*/) { check::summary_path(); }},
});

void check_settings(DoctorReport& report) {
  for (const Setting& setting : kSettings) {
    const std::string value = environment(setting.name);
    if (!value.empty()) report.settings[setting.name] = value;
    try {
      setting.read(report);
    } catch (const Error& error) {
      report.problems.emplace_back(error.code(), fmt::format("{}. Correct it, or run `unset {}`",
                                                             error.what(), setting.name));
    }
  }
}

/// A misspelt name is otherwise ignored in silence.
void note_unknown_settings(DoctorReport& report) {
  std::vector<std::string> known;
  known.reserve(kSettings.size());
  for (const Setting& setting : kSettings) known.emplace_back(setting.name);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (name.starts_with("CAIRN_") && std::ranges::find(known, name) == known.end()) {
      report.notes.push_back(fmt::format("{} is set, but Cairn reads only {}", name, join(known)));
    }
  }
}

void explain_threads(DoctorReport& report) {
  cpu_set_t allowed;
  report.affinity_cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                              ? CPU_COUNT(&allowed)
                              : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  report.cgroup_cores = cgroup_core_limit();
  if (!report.threads) return;
  if (report.settings.contains("CAIRN_THREADS")) {
    report.threads_set_by = "CAIRN_THREADS";
  } else {
    report.threads_set_by = *report.threads < report.affinity_cores ? "cgroup" : "affinity";
  }
  if (const int cores = usable_cores(); *report.threads > cores) {
    report.notes.push_back(fmt::format("CAIRN_THREADS is {}, more than the {}; that is slower",
                                       *report.threads, counted(cores, "usable core")));
  }
}

/// The first `file` in the folders that `variable` lists, or "".
std::string find_on(const char* variable, const char* file) {
  std::istringstream folders(environment(variable));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path path = fs::path(folder) / file;
    if (std::error_code absent; fs::is_regular_file(path, absent)) return path;
  }
  return "";
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

void check_toolkit(DoctorReport& report) {
  std::error_code unknown;
  const fs::path root = fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path();
  Toolkit& toolkit = report.toolkit;
  toolkit.root = root;
  toolkit.atc = find_on("PATH", "atc");
  toolkit.ascendcl = find_on("LD_LIBRARY_PATH", "libascendcl.so");
  if (!fs::exists(root / "set_env.sh", unknown)) {
    report.notes.emplace_back("this program is not in a toolkit; `make toolkit` builds one");
    return;
  }
  toolkit.set_env = root / "set_env.sh";
  // The folder that was sourced may hold only links to this one's files, as a read-only wheel's
  // does.
  const fs::path home = environment("ASCEND_HOME_PATH");
  toolkit.sourced = !home.empty() && same_file(home / "bin/cairn", root / "bin/cairn");

  const auto advise = [&](std::string_view fault) {
    report.notes.push_back(fmt::format("{}; source '{}'", fault, toolkit.set_env));
  };
  if (!toolkit.sourced) {
    advise("this shell is not set up for the toolkit");
    return;
  }
  // The smaller packages have none.
  if (fs::exists(root / "bin/atc") && !same_file(toolkit.atc, root / "bin/atc"))
    advise("PATH does not lead to this toolkit's atc");
  if (!same_file(toolkit.ascendcl, root / "lib64/libascendcl.so")) {
    advise("LD_LIBRARY_PATH does not lead to this toolkit's libascendcl.so");
  }
}

std::string or_else(const std::string& text, const char* fallback) {
  return text.empty() ? fallback : text;
}

std::string threads_text(const DoctorReport& report) {
  return fmt::format(
      "{} (affinity: {}; cgroup quota: {})",
      report.threads ? fmt::format("{}, set by {}", *report.threads, report.threads_set_by) : "?",
      counted(report.affinity_cores, "core"),
      report.cgroup_cores ? counted(*report.cgroup_cores, "core") : "none");
}

}  // namespace

DoctorReport doctor() {
  DoctorReport report;
  report.processor = processor_name();
  for (const std::string_view isa : cpu::available_isas()) report.available_isas.emplace_back(isa);
  report.l1_bytes = cache_size(1);
  report.l2_bytes = cache_size(2);
  check_settings(report);
  note_unknown_settings(report);
  explain_threads(report);
  check_toolkit(report);
  return report;
}

std::string to_text(const DoctorReport& report) {
  const Toolkit& toolkit = report.toolkit;
  std::vector<std::string> settings;
  for (const auto& [name, value] : report.settings) settings.push_back(name + '=' + value);

  Table table("<<");
  table.add({"Cairn", fmt::format("{}, following CANN {}", cairn_version(), cann_version())});
  table.add({"Chip", or_else(report.chip, "?")});
  table.add({"Processor", report.processor});
  for (const std::string& gpu : report.gpus) table.add({"GPU", gpu});
  table.add({"Instruction set", fmt::format("{} (present: {})", or_else(report.selected_isa, "?"),
                                            join(report.available_isas))});
  table.add({"Caches",
             fmt::format("L1 {}, L2 {}", size_text(report.l1_bytes), size_text(report.l2_bytes))});
  table.add({"Threads", threads_text(report)});
  table.add({"Settings", or_else(join(settings), "none")});
  table.add({"Toolkit", toolkit.root});
  table.add({"set_env.sh", toolkit.sourced ? "sourced" : "not sourced"});
  table.add({"atc", or_else(toolkit.atc, "not on PATH")});
  table.add({"libascendcl.so", or_else(toolkit.ascendcl, "not on LD_LIBRARY_PATH")});

  std::string text = table.text() + '\n';
  for (const Error& problem : report.problems) {
    text += fmt::format("{}: {}\n", problem.code().tag, printable(problem.what()));
  }
  return report.problems.empty() ? text + "No setting is wrong.\n" : text;
}

}  // namespace cairn::cli
