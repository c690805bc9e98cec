#pragma once
#include "app/python/native/calls.h"
#include "core/cluster/shards.h"

namespace tdscope::python {

/// How one call's scans run, from a `Scan` of tdscope/_shards.py. Make and destroy it with the GIL.
class ChosenScan final : public ShardRunner {
 public:
  explicit ChosenScan(nb::handle scan);

  [[nodiscard]] Job applyTo(const Job& job);
  [[nodiscard]] std::map<std::size_t, std::string> run(const ShardRound& round, const Job& job) override;

 private:
  nb::handle m_scan;
  ScanOptions m_options;
  bool m_hasExecutor;
};

void bindScans(nb::module_& module);

}  // namespace tdscope::python
