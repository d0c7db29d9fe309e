#include "reports/render/Diff.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace tosafuzz {

using Lines = llvm::ArrayRef<llvm::StringRef>;

static void emit(char mark, Lines lines, std::vector<std::string> &out) {
  for (llvm::StringRef line : lines)
    out.push_back(mark + line.str());
}

/// Aligns on a longest common subsequence, unless its table would be too large.
static void align(Lines from, Lines to, std::vector<std::string> &out) {
  constexpr size_t kMaxCells = size_t(1) << 22;
  size_t i = 0, j = 0, width = to.size() + 1;
  if ((from.size() + 1) * width <= kMaxCells) {
    std::vector<uint32_t> common((from.size() + 1) * width);
    auto at = [&](size_t row, size_t column) -> uint32_t & {
      return common[row * width + column];
    };
    for (size_t row = from.size(); row-- > 0;)
      for (size_t column = to.size(); column-- > 0;)
        at(row, column) =
            from[row] == to[column]
                ? at(row + 1, column + 1) + 1
                : std::max(at(row + 1, column), at(row, column + 1));
    while (i < from.size() && j < to.size()) {
      if (from[i] == to[j]) {
        emit(' ', from[i++], out);
        ++j;
      } else if (at(i + 1, j) >= at(i, j + 1)) {
        emit('-', from[i++], out);
      } else {
        emit('+', to[j++], out);
      }
    }
  }
  emit('-', from.drop_front(i), out);
  emit('+', to.drop_front(j), out);
}

std::vector<std::string> diffLines(llvm::StringRef before,
                                   llvm::StringRef after, size_t context) {
  llvm::SmallVector<llvm::StringRef> from, to;
  before.split(from, '\n', -1, /*KeepEmpty=*/false);
  after.split(to, '\n', -1, /*KeepEmpty=*/false);
  if (from == to)
    return {};
  std::vector<std::string> all;
  align(from, to, all);

  std::vector<bool> shown(all.size());
  for (size_t i = 0; i < all.size(); ++i)
    if (all[i].front() != ' ')
      std::fill(shown.begin() + (i - std::min(i, context)),
                shown.begin() + std::min(all.size(), i + context + 1), true);
  std::vector<std::string> lines;
  for (size_t i = 0; i < all.size(); ++i) {
    if (shown[i])
      lines.push_back(std::move(all[i]));
    else if (lines.empty() || lines.back() != "@@")
      lines.emplace_back("@@");
  }
  return lines;
}

} // namespace tosafuzz
