#include "app/cli/node_output.h"

#include "app/answers/listing.h"

namespace tdscope::cli {

ExitStatus printListing(Console& console, const Snapshot& dataset, const Selection& selection) {
  const Catalog catalog =
      dataset.ask(CatalogRequest{selection, {.withAllocatedBytes = true, .withContent = console.wantsJson()}});
  if (console.wantsJson()) {
    console.printJson(listingJson(dataset, selection.key, catalog));
  } else {
    console.print(listingText(dataset, selection.key, catalog));
  }
  return catalog.totalsOf(0).damaged > 0 ? ExitStatus::Findings : ExitStatus::Done;
}

}  // namespace tdscope::cli
