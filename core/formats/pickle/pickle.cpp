#include "core/formats/pickle/pickle.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <unordered_map>

#include "core/base/memory.h"
#include "core/base/range.h"
#include "core/base/text.h"
#include "core/formats/byte_cursor.h"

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

/// Pickle's stack machine, with every operation that would run code replaced by one that records it.
class PickleMachine {
 public:
  PickleMachine(std::string_view bytes, std::vector<PickleObject>& objects)
      : m_input(bytes, "the pickle"), m_objects(objects) {
    constexpr std::size_t kMostObjectsOfOneByte = 3;
    m_objects.reserve(std::min(kMostObjectsOfOneByte * bytes.size(), Pickle::kMaxObjects));
    if (std::ssize(bytes) > kMiB) preferHugePages(m_objects.data(), m_objects.capacity() * sizeof(PickleObject));
  }

  const PickleObject* run() {
    while (true) {
      const char opcode = m_input.number<char>();
      if (opcode == '.') return pop();
      if (!pushAtom(opcode) && !shapeContainer(opcode) && !recordCall(opcode) && !keepBooks(opcode)) {
        throw corrupt(fmt::format("opcode 0x{:02x} is unknown", static_cast<unsigned char>(opcode)));
      }
      if (m_stack.size() + m_marks.size() + m_memo.size() > 2 * Pickle::kMaxObjects) throw tooLarge();
    }
  }

 private:
  using Objects = std::vector<const PickleObject*>;

  static Error corrupt(const std::string& cause) { return {ErrorKind::Format, "the pickle is corrupt: " + cause}; }

  static Error tooLarge() {
    return {ErrorKind::Refused, "the pickle is past the limit of " + formatCount(Pickle::kMaxObjects) + " objects"};
  }

  PickleObject& push(Kind kind) {
    if (m_objects.size() == m_objects.capacity()) throw tooLarge();
    PickleObject& object = m_objects.emplace_back();
    object.kind = kind;
    return *m_stack.emplace_back(&object);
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

  std::string_view line() {
    const std::string_view text = m_input.take(m_input.rest().find('\n'));
    m_input.take(1);
    return text;
  }

  template <typename Length>
  std::string_view counted() {
    return m_input.take(m_input.number<Length>());
  }

  void pushText(Kind kind, std::string_view text) { push(kind).text = text; }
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
      case 'S':
      case 'V': pushText(Kind::Text, line()); break;
      case 'U':
      case '\x8c': pushText(Kind::Text, counted<std::uint8_t>()); break;
      case 'T':
      case 'X': pushText(Kind::Text, counted<std::uint32_t>()); break;
      case '\x8d': pushText(Kind::Text, counted<std::uint64_t>()); break;
      case 'C': pushText(Kind::Bytes, counted<std::uint8_t>()); break;
      case 'B': pushText(Kind::Bytes, counted<std::uint32_t>()); break;
      case '\x8e':
      case '\x96': pushText(Kind::Bytes, counted<std::uint64_t>()); break;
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
    pushText(Kind::Name, fmt::format("{}.{}", module.substr(0, kLongestPart), name.substr(0, kLongestPart)));
  }

  void pushCall(const Objects& calleeAndArguments) {
    PickleObject& call = push(Kind::Call);
    call.callee = calleeAndArguments[0];
    call.arguments = calleeAndArguments[1];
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
        const std::string_view module = line();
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
        break;
      }
      case 'P': pushText(Kind::PersistentId, line()); break;
      case 'Q': pushItems(Kind::PersistentId, popLast(1)); break;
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

  ByteCursor m_input;
  std::vector<PickleObject>& m_objects;
  std::vector<PickleObject*> m_stack;
  std::vector<std::size_t> m_marks;
  std::unordered_map<std::int64_t, PickleObject*> m_memo;
};

}  // namespace

Pickle::Pickle(std::string_view bytes) : m_root(PickleMachine(bytes, m_objects).run()) {}

}  // namespace tdscope
