// A loan starts with the range of its terms, which follow its slots in the wire's format. It is never stored.

#include "core/service/handlers/lending.h"

#include "core/formats/open.h"
#include "core/lending/loan.h"
#include "core/platform/files.h"
#include "core/service/connections.h"
#include "core/service/handlers/opening.h"
#include "core/service/wire/archive.h"

namespace tdscope {
namespace {

class HandlesOfLoan final : public HandleTable {
 public:
  void noteSent(const Handle& /*handle*/) override { throw Handle::notHeld(); }
  Handle received(std::uint64_t /*id*/) override { throw Handle::notHeld(); }
};

LoanTerms readTerms(const File& loan) {
  const auto refuse = [] { return Error(ErrorKind::Format, "was not lent by this version of tdscope"); };
  Range place;
  if (!loan.readAt(0, std::as_writable_bytes(std::span(&place, 1))) || place.begin < 0 || place.empty() ||
      place.end != loan.status().byteSize)
    throw refuse();
  std::string bytes(static_cast<std::size_t>(place.size()), '\0');
  if (!loan.readAt(place.begin, std::as_writable_bytes(std::span(bytes)))) throw refuse();
  HandlesOfLoan handles;
  WireReader reader(std::move(bytes), handles);
  if (reader.read<std::string>() != buildName()) throw refuse();
  return reader.read<LoanTerms>();
}

}  // namespace

Loan lendTree(const LendRequest& request) {
  LoanTerms terms = drawUpLoan(request);
  HandlesOfLoan handles;
  WireWriter writer(handles);
  writer.write(std::string(buildName()));
  writer.write(terms);
  const std::string bytes = writer.finish();

  const auto loan = std::make_shared<const File>(File::createInPrivateMemory());
  const Range place = Range{0, std::ssize(bytes)}.shifted(std::min(terms.endOfSlots, kMaxTensorBytes));
  loan->writeAt(0, std::as_bytes(std::span(&place, 1)));
  loan->writeAt(place.begin, bytes);
  return {Handle(loan), platform::pathOfDescriptorForOthers(loan->descriptor()), std::move(terms.slots)};
}

Opened openLoan(const OpenLoanRequest& request) {
  try {
    File loan = File::openToRead(request.path);
    const LoanTerms terms = readTerms(loan);
    return handOver(
        readLent(std::make_shared<const Dataset>(borrowedDataset(terms, std::move(loan))), request.options));
  } catch (const Error& error) {
    throw error.inFile(request.path);
  }
}

}  // namespace tdscope
