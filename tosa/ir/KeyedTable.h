// Tables with one row per enumerator, which code indexes by the enumerator.

#pragma once

#include <cstddef>

namespace tosafuzz {

/// Whether each row stands at the index of its `key`. Under a static_assert it
/// turns a forgotten or misplaced row into a compile error.
template <typename Row, size_t Count>
constexpr bool isIndexedByKey(const Row (&rows)[Count]) {
  for (size_t i = 0; i < Count; ++i)
    if (static_cast<size_t>(rows[i].key) != i)
      return false;
  return true;
}

} // namespace tosafuzz
