#pragma once
#include <algorithm>
#include <compare>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <new>
#include <stdexcept>
#include <utility>

namespace tdscope {

/// The parts of std::vector that we use, with room for `Inline` items inside itself, so that shapes and views cost no
/// allocation. Boost's small_vector would do, but our public headers include no Boost.
// NOLINTBEGIN(readability-identifier-naming): the standard's names
template <typename T, std::size_t Inline>
class SmallVector {
 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  SmallVector() {}  // NOLINT(*-use-equals-default): which would have value-initialisation clear the inline room
  explicit SmallVector(std::size_t count) { resize(count); }
  SmallVector(std::size_t count, const T& value) { insert(end(), count, value); }
  SmallVector(std::initializer_list<T> items) { append(items.begin(), items.end()); }
  template <std::forward_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    append(first, last);
  }
  SmallVector(const SmallVector& other) { append(other.begin(), other.end()); }
  SmallVector(SmallVector&& other) noexcept { takeFrom(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this == &other) return *this;
    clear();
    append(other.begin(), other.end());
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this == &other) return *this;
    release();
    m_items = inlineItems();
    m_capacity = Inline;
    takeFrom(other);
    return *this;
  }
  ~SmallVector() { release(); }

  [[nodiscard]] std::size_t size() const { return m_size; }
  [[nodiscard]] bool empty() const { return m_size == 0; }
  [[nodiscard]] T* data() { return m_items; }
  [[nodiscard]] const T* data() const { return m_items; }
  [[nodiscard]] T* begin() { return m_items; }
  [[nodiscard]] const T* begin() const { return m_items; }
  [[nodiscard]] T* end() { return m_items + m_size; }
  [[nodiscard]] const T* end() const { return m_items + m_size; }
  [[nodiscard]] T& operator[](std::size_t place) { return m_items[place]; }
  [[nodiscard]] const T& operator[](std::size_t place) const { return m_items[place]; }
  [[nodiscard]] const T& at(std::size_t place) const {
    if (place >= m_size) throw std::out_of_range("no such dimension");
    return m_items[place];
  }
  [[nodiscard]] T& front() { return *begin(); }
  [[nodiscard]] const T& front() const { return *begin(); }
  [[nodiscard]] T& back() { return end()[-1]; }
  [[nodiscard]] const T& back() const { return end()[-1]; }

  void reserve(std::size_t count) {
    if (count > m_capacity) [[unlikely]]
      grow(count);
  }
  template <typename... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    if (m_size == m_capacity) [[unlikely]]
      return growAndAdd(T{std::forward<Arguments>(arguments)...});
    T* item = new (end()) T{std::forward<Arguments>(arguments)...};
    ++m_size;
    return *item;
  }
  /// Adds what `make` returns, with no move. It must not touch this vector.
  template <typename Make>
  T& emplaceMade(const Make& make) {
    reserve(m_size + 1);
    T* item = new (end()) T(make());
    ++m_size;
    return *item;
  }
  void push_back(const T& item) { emplace_back(item); }
  void push_back(T&& item) { emplace_back(std::move(item)); }
  void pop_back() { std::destroy_at(m_items + --m_size); }
  void clear() {
    std::destroy(begin(), end());
    m_size = 0;
  }
  void resize(std::size_t count) {
    reserve(count);
    while (m_size > count) pop_back();
    while (m_size < count) emplace_back();
  }
  void insert(const T* place, T item) { insert(place, 1, std::move(item)); }
  void insert(const T* place, std::size_t count, T item) {
    if (count == 0) return;
    const std::ptrdiff_t at = place - begin();
    for (std::size_t i = 0; i < count; ++i) push_back(item);
    std::move_backward(begin() + at, end() - count, end());
    std::fill_n(begin() + at, count, item);
  }
  void erase(const T* place) { erase(place, place + 1); }
  void erase(const T* first, const T* last) {
    if (first == last) return;
    for (const T* kept = std::move(begin() + (last - begin()), end(), begin() + (first - begin())); end() != kept;)
      pop_back();
  }
  /// The items may not be this vector's own.
  template <typename Iterator>
  void append(Iterator first, Iterator last) {
    reserve(m_size + static_cast<std::size_t>(std::distance(first, last)));
    // Item by item: for a few numbers, that beats a call to memmove.
    T* next = end();
    for (; first != last; ++first, ++next) {
      new (next) T(*first);
      if constexpr (!std::is_nothrow_constructible_v<T, decltype(*first)>) ++m_size;
    }
    m_size = static_cast<std::uint32_t>(next - m_items);
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::equal_to<>());
  }
  friend bool operator<(const SmallVector& a, const SmallVector& b) {
    return std::ranges::lexicographical_compare(a, b);
  }

 private:
  T* inlineItems() { return reinterpret_cast<T*>(m_room); }

  void release() {
    clear();
    if (m_capacity > Inline) std::allocator<T>().deallocate(m_items, m_capacity);
  }
  void takeFrom(SmallVector& other) {
    if (other.m_capacity > Inline) {
      m_items = std::exchange(other.m_items, other.inlineItems());
      m_capacity = std::exchange(other.m_capacity, Inline);
      m_size = std::exchange(other.m_size, 0);
      return;
    }
    T* next = m_items;
    for (T& item : other) new (next++) T(std::move(item));
    m_size = other.m_size;
    other.clear();
  }
  [[gnu::noinline]] void grow(std::size_t count) {
    const std::size_t capacity = std::max<std::size_t>(count, 2 * std::size_t{m_capacity});
    if (capacity > UINT32_MAX) throw std::length_error("too many items");
    T* items = std::allocator<T>().allocate(capacity);
    std::uninitialized_move(begin(), end(), items);
    const std::uint32_t size = m_size;
    release();
    m_items = items;
    m_size = size;
    m_capacity = static_cast<std::uint32_t>(capacity);
  }
  /// The item is made before growing, since it may be made from one that is about to move.
  [[gnu::noinline]] T& growAndAdd(T&& item) {
    grow(m_size + 1);
    return *new (m_items + m_size++) T(std::move(item));
  }

  T* m_items = inlineItems();
  std::uint32_t m_size = 0;
  std::uint32_t m_capacity = Inline;
  alignas(T) std::byte m_room[Inline * sizeof(T)];  // NOLINT(*-avoid-c-arrays,bugprone-sizeof-expression)
};
// NOLINTEND(readability-identifier-naming)

}  // namespace tdscope
