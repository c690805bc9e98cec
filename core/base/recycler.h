#pragma once
#include <cstddef>
#include <memory>
#include <utility>

namespace tdscope {

/// An allocator that keeps each thread's last freed objects of a type for its next ones. Small dicts and tensors come
/// and go by the hundred, which is more than malloc's own cache holds, and it would return their pages to the kernel
/// each time.
template <typename T>
class Recycler {
 public:
  using value_type = T;  // NOLINT(readability-identifier-naming)

  Recycler() = default;
  template <typename Other>
  Recycler(const Recycler<Other>& /*other*/) {}

  [[nodiscard]] T* allocate(std::size_t count) {
    Shelf& own = shelf();
    if (count != 1 || own.first == nullptr) return std::allocator<T>().allocate(count);
    ++own.room;
    return reinterpret_cast<T*>(std::exchange(own.first, own.first->next));
  }

  void deallocate(T* object, std::size_t count) {
    Shelf& own = shelf();
    if (!own.isOpen) [[unlikely]]
      open();
    if (count != 1 || own.room == 0) return std::allocator<T>().deallocate(object, count);
    --own.room;
    own.first = new (object) Spare{own.first};
  }

  bool operator==(const Recycler&) const = default;

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t kShelfBytes = 0;  // or it could not see a use after free
#else
  static constexpr std::size_t kShelfBytes = std::size_t{512} * 1024;
#endif
  struct Spare {
    Spare* next;
  };
  struct Shelf {
    Spare* first = nullptr;
    std::size_t room = 0;
    bool isOpen = false;
  };

  static Shelf& shelf() {
    [[gnu::tls_model("initial-exec")]] constinit thread_local Shelf own;
    return own;
  }

  [[gnu::noinline]] static void open() {
    // Objects that outlive it, as statics do, find no room and go straight back.
    struct Closer {
      ~Closer() {
        Shelf& own = shelf();
        own.room = 0;
        while (own.first != nullptr)
          std::allocator<T>().deallocate(reinterpret_cast<T*>(std::exchange(own.first, own.first->next)), 1);
      }
    };
    thread_local const Closer closer;
    shelf() = {nullptr, kShelfBytes / sizeof(T), true};
  }
};

template <typename T, typename... Arguments>
[[nodiscard]] std::shared_ptr<T> makeRecycled(Arguments&&... arguments) {
  return std::allocate_shared<T>(Recycler<T>(), std::forward<Arguments>(arguments)...);
}

}  // namespace tdscope
