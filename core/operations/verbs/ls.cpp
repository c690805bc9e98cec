#include "core/operations/listing.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {

namespace {

class LsOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("keys", m_keysOnly, "Print only each whole key, one to a line");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& /*job*/) override {
    const Selection& selection = target.scope.selection;
    if (!m_keysOnly || frontEnd.form() != FrontEnd::Form::Text)
      return presentListing(frontEnd, target.dataset(), selection);
    const Catalog catalog = target.dataset().ask(CatalogRequest{selection});
    const auto text = [&](Answer::Print print) {
      for (std::size_t place = 0; place < catalog.entries.size(); ++place) {
        if (const Key key = joinKeys(selection.key, catalog.keyOf(place)); !key.empty()) print(formatKey(key) + "\n");
      }
    };
    frontEnd.present({.text = text});
    return ExitStatus::Done;
  }

 private:
  bool m_keysOnly = false;
};

}  // namespace

extern const OperationInfo kLsOperation{.name = "ls",
                                        .summary = "List keys, shapes, dtypes and storage",
                                        .example = "ls buffer next",
                                        .make = makeOperation<LsOperation>,
                                        .takes = Takes::Selection,
                                        .rows = kWholeCapacity};

}  // namespace tdscope
