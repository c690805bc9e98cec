#include "app/python/native/scans.h"

namespace tdscope::python {

ChosenScan::ChosenScan(nb::handle scan)
    : m_scan(scan),
      m_options{nb::cast<bool>(scan.attr("reuse")), nb::cast<std::int64_t>(scan.attr("shards")),
                nb::cast<std::string>(scan.attr("slurm_args"))},
      m_hasExecutor(!scan.attr("executor").is_none()) {}

Job ChosenScan::applyTo(const Job& job) {
  return job.with({.options = m_options, .runner = m_hasExecutor ? this : nullptr});
}

std::map<std::size_t, std::string> ChosenScan::run(const ShardRound& round, const Job& job) {
  std::map<std::size_t, std::string> causes;
  const auto keep = [&](std::size_t shard, const nb::bytes& result) {
    round.keep(shard, {result.c_str(), result.size()});
    job.advance(1, std::ssize(round.shards));
  };
  const auto fail = [&](std::size_t shard, const std::string& cause) { causes[shard] = cause; };
  const auto isStopped = [&] { return job.stopToken().stop_requested(); };
  callPython([&] {
    m_scan.attr("run")(nb::bytes(round.order.data(), round.order.size()), round.shards, nb::cpp_function(keep),
                       nb::cpp_function(fail), nb::cpp_function(isStopped));
  });
  job.checkpoint();
  return causes;
}

void bindScans(nb::module_& module) {
  module.def("run_shard", [](const nb::bytes& order, std::size_t shard) {
    const std::string_view bytes(order.c_str(), order.size());
    std::string result;
    runBriefly([&] { result = runShard(bytes, shard, {}); });  // nobody watches a worker
    return nb::bytes(result.data(), result.size());
  });
}

}  // namespace tdscope::python
