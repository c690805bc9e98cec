#pragma once
#include <memory>
#include <span>

#include "core/base/function_ref.h"
#include "core/operations/options.h"
#include "core/operations/table.h"
#include "core/remote/connections.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/selection.h"

namespace tdscope {

enum class ExitStatus : std::uint8_t { Done = 0, Findings = 1, Failed = 2 };

/// What an operation has found, in each form that a front end may want. Only one is made.
struct Answer {
  using Print = FunctionRef<void(std::string_view printable)>;

  std::function<Json()> fields = [] { return Json::Object(); };  ///< Of its JSON, besides the table.
  std::optional<Table> table;
  std::function<void(Print)> text;  ///< By default, the table in columns.
  std::optional<Snapshot> made;     ///< A new dataset.
  /// For Python, in place of "nodes" among the fields: most programs never look at them. It may be called at any time.
  std::function<Json()> laterNodes;
};

/// What an operation needs of the program that runs it.
class FrontEnd {
 public:
  enum class Form : std::uint8_t { Text, Csv, Json, Python };
  /// Python makes a warning of all but the first.
  enum class Message : std::uint8_t { Progress, Guess, Omission, Warning };

  virtual ~FrontEnd() = default;

  [[nodiscard]] virtual Form form() const = 0;
  virtual void present(const Answer& answer) = 0;
  virtual void tell(Message kind, const std::string& sentence) = 0;
  /// Reports an error that ends nothing: the answer is still worth having.
  virtual void tellError(const Error& error) = 0;
  /// For another stage of the work.
  [[nodiscard]] virtual Job job(std::string activity) = 0;

  [[nodiscard]] virtual Connections& connections() = 0;
  [[nodiscard]] virtual Route route() const = 0;
  // Both may log in, and throw Error and Cancelled.
  [[nodiscard]] Place locate(const std::string& path) { return connections().locate(path, route(), job("Uploading")); }
  /// This machine's, without a host.
  [[nodiscard]] ServicePtr serviceOn(const std::optional<std::string>& host) {
    return host ? connections().connect({parseHost(*host), route()}, job("Uploading")) : connections().local();
  }

  void tellAll(Message kind, const std::vector<std::string>& sentences) {
    for (const std::string& sentence : sentences) tell(kind, sentence);
  }
};

/// What an operation is run on. The command line opens it from paths, and Python has it open already.
struct Target {
  std::vector<Snapshot> datasets;
  Scope scope;                       ///< Within the first.
  std::vector<std::string> leftOut;  ///< Why some of several could not be opened.
  std::vector<bool> wereFound;       ///< For each of several, whether a folder merely holds it. Empty if none does.

  [[nodiscard]] const Snapshot& dataset() const { return datasets.at(0); }
};

/// One verb. An object holds the values of its options, for one run.
class Operation {
 public:
  virtual ~Operation() = default;

  virtual void declare(Options& /*options*/) {}
  /// Blocks. Throws Error if it cannot be done, and Cancelled.
  virtual ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) = 0;
};

/// What of a dataset an operation takes. Each brings its arguments on the command line.
enum class Takes : std::uint8_t {
  Nothing,
  Dataset,    ///< PATH
  Selection,  ///< PATH [KEY] --index
  Scope,      ///< PATH --key --index --select
  Two,        ///< A B
  Several,    ///< PATH...
};

/// A new operation is a file in verbs/ that defines such a constant, and its name in operation_list.cpp.
struct OperationInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view example;  ///< On the command line. With none, only Python has the operation.
  std::unique_ptr<Operation> (*make)();
  const char* activity = "Reading";  ///< The label of its progress.
  Takes takes = Takes::Dataset;
  RowChoice rows;             ///< Of a dataset that the command line opens, by default.
  bool opensAsSteps = false;  ///< Likewise.
  bool hasTable = false;      ///< It then takes --csv.
  bool scans = false;         ///< It then takes --slurm.

  /// Whether it takes --reuse.
  [[nodiscard]] bool reuses() const { return scans && name != "prepare"; }
};

template <typename Kind>
[[nodiscard]] std::unique_ptr<Operation> makeOperation() {
  return std::make_unique<Kind>();
}

[[nodiscard]] std::span<const OperationInfo* const> operations();
/// Throws std::out_of_range.
[[nodiscard]] const OperationInfo& operationNamed(std::string_view name);

}  // namespace tdscope
