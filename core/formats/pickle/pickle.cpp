#include "core/formats/pickle/pickle.h"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <unordered_map>

#include "core/base/range.h"
#include "core/base/text.h"
#include "core/formats/pickle/pickle_input.h"
#include "core/io/byte_cursor.h"
#include "core/io/codecs/decompressed_source.h"
#include "core/tensor/sources/source_views.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {
namespace {

using Kind = PickleObject::Kind;

/// Of a little-endian integer in two's complement.
std::string decimalDigits(std::string_view bytes) {
  const bool isNegative = static_cast<signed char>(bytes.back()) < 0;
  std::string digits;  // the lowest first
  const auto multiplyAdd = [&](unsigned factor, unsigned carry) {
    for (std::size_t i = 0; i < digits.size() || carry > 0; ++i, carry /= 10) {
      if (i == digits.size()) digits += '0';
      carry += static_cast<unsigned>(digits[i] - '0') * factor;
      digits[i] = static_cast<char>('0' + carry % 10);
    }
  };
  for (std::size_t i = bytes.size(); i-- > 0;)
    multiplyAdd(256, static_cast<unsigned char>(isNegative ? ~bytes[i] : bytes[i]));
  if (isNegative) multiplyAdd(1, 1);
  return (isNegative ? "-" : "") + (digits.empty() ? "0" : std::string(digits.rbegin(), digits.rend()));
}

/// Longer bytes stay in the file.
constexpr std::uint64_t kShortBytes = 256;

}  // namespace

/// Pickle's stack machine, with every operation that would run code replaced by one that records it.
class Pickle::Machine {
 public:
  Machine(Pickle& pickle, PickleInput& input, std::size_t mostObjects)
      : m_pickle(pickle), m_input(input), m_mostObjects(mostObjects) {}

  const PickleObject* run() {
    while (true) {
      const char opcode = m_input.number<char>();
      if (opcode == '.') return pop();
      if (!pushAtom(opcode) && !shapeContainer(opcode) && !recordCall(opcode) && !keepBooks(opcode)) {
        throw corrupt(fmt::format("opcode 0x{:02x} is unknown", static_cast<unsigned char>(opcode)));
      }
      if (m_stack.size() + m_marks.size() + m_memo.size() > 2 * m_mostObjects) throw tooLarge();
    }
  }

 private:
  using Objects = std::vector<const PickleObject*>;

  static Error corrupt(const std::string& cause) { return {ErrorKind::Format, "the pickle is corrupt: " + cause}; }

  [[nodiscard]] Error tooLarge() const {
    return {ErrorKind::Refused,
            "the pickle is past the limit of " + formatCount(static_cast<std::int64_t>(m_mostObjects)) + " objects"};
  }

  PickleObject& push(Kind kind) {
    constexpr std::size_t kLargestBlock = 0x10000;
    auto& blocks = m_pickle.m_blocks;
    const std::size_t count = m_pickle.m_objects.size();
    if (count == m_mostObjects) throw tooLarge();
    if (blocks.empty() || blocks.back().size() == blocks.back().capacity())
      blocks.emplace_back().reserve(std::clamp<std::size_t>(count, 16, kLargestBlock));
    PickleObject& object = blocks.back().emplace_back();
    object.kind = kind;
    object.place = static_cast<std::uint32_t>(count);
    m_pickle.m_objects.push_back(&object);
    return *m_stack.emplace_back(&object);
  }

  /// joblib writes an array's bytes into the stream itself, right after the state of its stand-in.
  void takeJoblibArray() {
    PickleObject& array = top();
    const PickleObject* dtype = array.state->find("dtype");
    const PickleObject* shape = array.state->find("shape");
    if (dtype == nullptr || dtype->state == nullptr || shape == nullptr)
      throw corrupt("a joblib array lacks its dtype or shape");
    // In a dtype's state: the item's size, or -1 where the code has it, and the flags.
    constexpr std::size_t kItemSize = 5;
    constexpr std::size_t kFlags = 7;
    if ((dtype->state->at(kFlags).toInteger() & 1) != 0) {  // it holds objects, and so is a pickle of its own
      if (m_isInner) throw corrupt("joblib arrays lie within each other");
      Machine inner(m_pickle, m_input, m_mostObjects);
      inner.m_isInner = true;
      array.items = {inner.run()};
      return;
    }
    const std::string& code = dtype->at(0).text;
    std::int64_t itemSize = dtype->state->at(kItemSize).toInteger();
    if (itemSize < 0)
      itemSize = parseInteger(code.empty() ? code : code.substr(1), "the size in a joblib array's dtype");
    Shape sizes;
    for (const PickleObject* size : shape->items) sizes.push_back(size->toInteger());
    if (const PickleObject* alignment = array.state->find("numpy_array_alignment_bytes");
        alignment != nullptr && alignment->kind == Kind::Int)
      m_input.skip(m_input.number<std::uint8_t>());
    push(Kind::Bytes).stored = m_input.skip(static_cast<std::uint64_t>(checkedByteSize(sizes, itemSize)));
    array.items = {pop()};
  }

  PickleObject& top() {
    if (m_stack.size() <= (m_marks.empty() ? 0 : m_marks.back())) throw corrupt("its stack is empty");
    return *m_stack.back();
  }

  PickleObject* pop() {
    PickleObject* object = &top();
    m_stack.pop_back();
    return object;
  }

  Objects popLast(std::size_t count) {
    Objects objects(count);
    while (count > 0) objects[--count] = pop();
    return objects;
  }

  Objects popToMark() {
    if (m_marks.empty()) throw corrupt("a mark is missing");
    Objects objects = popLast(m_stack.size() - m_marks.back());
    m_marks.pop_back();
    return objects;
  }

  std::string_view line() { return m_input.line(); }

  template <typename Length>
  std::string_view counted() {
    const auto length = m_input.number<Length>();
    countText(length);
    return m_input.take(length);
  }

  void countText(std::uint64_t byteSize) {
    constexpr std::uint64_t kMostTextBytes = kGiB;
    m_textBytes += std::min(byteSize, kMostTextBytes + 1);
    if (m_textBytes > kMostTextBytes)
      throw Error(ErrorKind::Refused, "the pickle's text is past the limit of " + formatBytes(kMostTextBytes));
  }

  void pushText(Kind kind, std::string_view text) { push(kind).text = text; }

  /// Reads it unless it is longer than `mostRead`, and then it is Bytes.
  template <typename Length>
  void pushStored(Kind kind, std::uint64_t mostRead) {
    const auto length = m_input.number<Length>();
    const std::int64_t first = m_input.offset();
    PickleObject& object = push(length > mostRead ? Kind::Bytes : kind);
    if (length > mostRead) {
      object.isStoredAsUtf8 = kind == Kind::Text && mostRead == kShortBytes;
      m_input.skip(length);
    } else {
      countText(length);
      object.text = m_input.take(length);
    }
    object.stored = {first, m_input.offset()};
  }

  /// Before protocol 3, bytes are written as a call that encodes text.
  template <typename Length>
  void pushUnicode() {
    const bool isEncoded =
        !m_stack.empty() && m_stack.back()->kind == Kind::Name && m_stack.back()->text == "_codecs.encode";
    pushStored<Length>(Kind::Text, isEncoded ? kShortBytes : ~std::uint64_t{0});
  }

  void pushInteger(std::int64_t value, Kind kind = Kind::Int) { push(kind).integer = value; }

  void pushWideInteger(std::string_view bytes) {
    constexpr std::size_t kLongestInteger = 64;  // the digits take quadratic time
    if (bytes.size() > kLongestInteger) return pushText(Kind::Bytes, bytes);
    if (bytes.size() > sizeof(std::int64_t)) return pushText(Kind::LongInt, decimalDigits(bytes));
    std::string extended(bytes);
    extended.resize(sizeof(std::int64_t), !bytes.empty() && static_cast<signed char>(bytes.back()) < 0 ? '\xFF' : '\0');
    pushInteger(ByteCursor(extended, "an integer").number<std::int64_t>());
  }

  void pushWrittenNumber(char opcode, std::string_view text) {
    if (opcode == 'I' && (text == "00" || text == "01")) return pushInteger(text == "01" ? 1 : 0, Kind::Bool);
    PickleObject& number = push(opcode == 'F' ? Kind::Float : Kind::Int);
    const char* end = text.data() + text.size();
    const auto outcome = opcode == 'F' ? std::from_chars(text.data(), end, number.real)
                                       : std::from_chars(text.data(), end, number.integer);
    if (outcome.ec != std::errc()) number = {.kind = Kind::Bytes, .text = std::string(text)};
  }

  bool pushAtom(char opcode) {
    switch (opcode) {
      case 'N': push(Kind::None); break;
      case '\x88': pushInteger(1, Kind::Bool); break;
      case '\x89': pushInteger(0, Kind::Bool); break;
      case 'K': pushInteger(m_input.number<std::uint8_t>()); break;
      case 'M': pushInteger(m_input.number<std::uint16_t>()); break;
      case 'J': pushInteger(m_input.number<std::int32_t>()); break;
      case '\x8a': pushWideInteger(counted<std::uint8_t>()); break;
      case '\x8b': pushWideInteger(counted<std::uint32_t>()); break;
      case 'G':
        push(Kind::Float).real = std::bit_cast<double>(__builtin_bswap64(m_input.number<std::uint64_t>()));
        break;
      case 'I':
      case 'L':
      case 'F': pushWrittenNumber(opcode, line()); break;
      case 'S': pushText(Kind::Text, unescapedBytes(line())); break;
      case 'V': pushText(Kind::Text, unescapedText(line())); break;
      // Python 2 has one type for text and for the data of an array.
      case 'U': pushStored<std::uint8_t>(Kind::Text, 4 * kKiB); break;
      case 'T': pushStored<std::uint32_t>(Kind::Text, 4 * kKiB); break;
      case '\x8c': pushUnicode<std::uint8_t>(); break;
      case 'X': pushUnicode<std::uint32_t>(); break;
      case '\x8d': pushUnicode<std::uint64_t>(); break;
      case 'C': pushStored<std::uint8_t>(Kind::Bytes, kShortBytes); break;
      case 'B': pushStored<std::uint32_t>(Kind::Bytes, kShortBytes); break;
      case '\x8e':
      case '\x96': pushStored<std::uint64_t>(Kind::Bytes, kShortBytes); break;
      default: return false;
    }
    return true;
  }

  void pushItems(Kind kind, Objects items) { push(kind).items = std::move(items); }

  void append(const Objects& items) {
    if (top().kind != Kind::List && top().kind != Kind::Call)
      throw corrupt("items are added to a " + top().className());
    top().items.insert(top().items.end(), items.begin(), items.end());
  }

  void setEntries(const Objects& pairs) {
    if (pairs.size() % 2 != 0 || (top().kind != Kind::Dict && top().kind != Kind::Call))
      throw corrupt("entries are set wrongly");
    for (std::size_t i = 0; i < pairs.size(); i += 2) top().entries.emplace_back(pairs[i], pairs[i + 1]);
  }

  bool shapeContainer(char opcode) {
    switch (opcode) {
      case ']':
      case '\x8f': push(Kind::List); break;  // a set is read as a list
      case ')': push(Kind::Tuple); break;
      case '}': push(Kind::Dict); break;
      case 'l':
      case '\x91': pushItems(Kind::List, popToMark()); break;
      case 't': pushItems(Kind::Tuple, popToMark()); break;
      case '\x85': pushItems(Kind::Tuple, popLast(1)); break;
      case '\x86': pushItems(Kind::Tuple, popLast(2)); break;
      case '\x87': pushItems(Kind::Tuple, popLast(3)); break;
      case 'a': append(popLast(1)); break;
      case 'e':
      case '\x90': append(popToMark()); break;
      case 's': setEntries(popLast(2)); break;
      case 'u': setEntries(popToMark()); break;
      case 'd': {
        const Objects pairs = popToMark();
        push(Kind::Dict);
        setEntries(pairs);
        break;
      }
      default: return false;
    }
    return true;
  }

  void pushName(std::string_view module, std::string_view name) {
    constexpr std::size_t kLongestPart = 1000;  // one long string, fetched from the memo again and again, would add up
    if (module == "__builtin__") module = "builtins";
    pushText(Kind::Name, fmt::format("{}.{}", module.substr(0, kLongestPart), name.substr(0, kLongestPart)));
  }

  /// What `source` holds, which is Bytes or their Latin-1 reading.
  void pushBytes(const PickleObject& source) {
    countText(source.text.size());
    PickleObject& bytes = push(Kind::Bytes);
    if (source.kind == Kind::Bytes) {
      bytes.text = source.text;
      bytes.stored = source.stored;
      bytes.isStoredAsUtf8 = source.isStoredAsUtf8;
      return;
    }
    for (const char32_t code : boost::locale::conv::utf_to_utf<char32_t>(source.text))
      bytes.text += static_cast<char>(code);
  }

  /// The callee, its arguments, and maybe a dict of those that have names.
  void pushCall(const Objects& parts) {
    const std::string_view name = parts[0]->kind == Kind::Name ? parts[0]->text : std::string_view();
    const Objects& arguments = parts[1]->items;
    if (name == "_codecs.encode" || name == "builtins.bytes" || name == "builtins.bytearray") {
      if (arguments.empty()) return pushText(Kind::Bytes, "");
      if (arguments[0]->kind == Kind::Text || arguments[0]->kind == Kind::Bytes) return pushBytes(*arguments[0]);
    }
    PickleObject& call = push(Kind::Call);
    call.callee = parts[0];
    call.arguments = parts[1];
    if (parts.size() > 2) call.entries = parts[2]->entries;
    if (name == "collections.OrderedDict" && arguments.size() == 1) {
      for (const PickleObject* pair : arguments[0]->items) call.entries.emplace_back(&pair->at(0), &pair->at(1));
    }
    countText(call.entries.size() * sizeof call.entries.front());
  }

  /// torch.save once wrote the class of a module as a reference, with its source beside it.
  void pushReference() {
    const PickleObject* id = pop();
    if (id->items.size() > 1 && id->items[0]->text == "module" && id->items[1]->kind == Kind::Name)
      return pushText(Kind::Name, id->items[1]->text);
    pushItems(Kind::PersistentId, {id});
  }

  /// The class comes first after the mark, and its arguments follow.
  void pushInstance(Objects parts) {
    if (parts.empty()) throw corrupt("an instance has no class");
    pushItems(Kind::Tuple, {parts.begin() + 1, parts.end()});
    pushCall({parts.front(), pop()});
  }

  bool recordCall(char opcode) {
    switch (opcode) {
      case 'c':
      case 'i': {
        const std::string module(line());
        pushName(module, line());
        if (opcode == 'c') break;
        Objects parts = popToMark();
        std::rotate(parts.begin(), parts.end() - 1, parts.end());
        pushInstance(std::move(parts));
        break;
      }
      case '\x93': {
        const Objects parts = popLast(2);
        pushName(parts[0]->text, parts[1]->text);
        break;
      }
      case 'o': pushInstance(popToMark()); break;
      case 'R':
      case '\x81': pushCall(popLast(2)); break;
      case '\x92': pushCall(popLast(3)); break;
      case 'b': {
        const PickleObject* state = pop();
        top().state = state;
        if (top().isJoblibArray()) takeJoblibArray();
        break;
      }
      case 'P': pushText(Kind::PersistentId, line()); break;
      case 'Q': pushReference(); break;
      default: return false;
    }
    return true;
  }

  void remember(std::int64_t slot) { m_memo[slot] = &top(); }

  void recall(std::int64_t slot) {
    const auto found = m_memo.find(slot);
    if (found == m_memo.end()) throw corrupt("it refers to an object that it never stored");
    m_stack.push_back(found->second);
  }

  bool keepBooks(char opcode) {
    switch (opcode) {
      case '\x80': m_input.take(1); break;  // protocol
      case '\x95': m_input.take(8); break;  // frame
      case '\x98': break;                   // a buffer is read-only
      case '(': m_marks.push_back(m_stack.size()); break;
      case '0': pop(); break;
      case '1': popToMark(); break;
      case '2': m_stack.push_back(&top()); break;
      case 'p': remember(parseInteger(line(), "a memo slot")); break;
      case 'q': remember(m_input.number<std::uint8_t>()); break;
      case 'r': remember(m_input.number<std::uint32_t>()); break;
      case '\x94': remember(std::ssize(m_memo)); break;
      case 'g': recall(parseInteger(line(), "a memo slot")); break;
      case 'h': recall(m_input.number<std::uint8_t>()); break;
      case 'j': recall(m_input.number<std::uint32_t>()); break;
      default: return false;
    }
    return true;
  }

  Pickle& m_pickle;
  PickleInput& m_input;
  std::size_t m_mostObjects;
  bool m_isInner = false;
  std::uint64_t m_textBytes = 0;
  std::vector<PickleObject*> m_stack;
  std::vector<std::size_t> m_marks;
  std::unordered_map<std::int64_t, PickleObject*> m_memo;
};

Pickle::Pickle(SourcePtr file, std::int64_t byteOffset, const Job& job, std::size_t mostObjects)
    : m_file(std::move(file)) {
  PickleInput input(m_file, byteOffset, job);
  m_root = Machine(*this, input, mostObjects).run();
  m_end = input.offset();
}

SourcePtr Pickle::bytesOf(const PickleObject& object, std::optional<std::int64_t> byteSize) const {
  if (object.kind != Kind::Bytes && object.kind != Kind::Text)
    throw Error(ErrorKind::Format, "the pickle has a " + object.className() + " where bytes belong");
  if (object.stored.empty())
    return Tensor::copyOf(std::as_bytes(std::span(object.text)), DType::UInt8, {std::ssize(object.text)}).source();
  SourcePtr stored = sliceSource(m_file, object.stored.begin, object.stored.size());
  if (!object.isStoredAsUtf8) return stored;
  PackedStream stream{stored, Compression::Latin1AsUtf8, m_file->storage().file,
                      "written as text by pickle protocol 2"};
  if (byteSize && *byteSize <= stored->byteSize()) return decompressedSource(std::move(stream), *byteSize);
  return measuredSource(std::move(stream), kMaxTensorBytes);
}

}  // namespace tdscope
