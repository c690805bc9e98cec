#pragma once

namespace tdscope {

class ArchiveReader;
class ArchiveWriter;

/// Specialise this, beside the type, for one that is not a plain struct or is worth a layout of its own. Give it
/// `static void write(ArchiveWriter&, const Value&)` and `static void read(ArchiveReader&, Value&)`.
template <typename Value>
struct Encoding {};

}  // namespace tdscope
