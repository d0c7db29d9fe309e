#include "tools/commands/ProgressBar.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <utility>

using namespace std::chrono_literals;

namespace tosafuzz {

static constexpr llvm::StringLiteral kEraseLine = "\r\x1b[K";
static constexpr int kWidth = 30;

ProgressBar::ProgressBar()
    : nextDraw(llvm::errs().is_displayed()
                   ? std::chrono::steady_clock::now() + 500ms
                   : std::chrono::steady_clock::time_point::max()) {}

ProgressBar::~ProgressBar() {
  if (drawn)
    llvm::errs() << kEraseLine;
}

void ProgressBar::announce(llvm::StringRef line) {
  llvm::errs() << (std::exchange(drawn, false) ? kEraseLine.data() : "") << line
               << '\n';
}

void ProgressBar::update(llvm::StringRef activity, double share) {
  auto now = std::chrono::steady_clock::now();
  if (now < nextDraw)
    return;
  nextDraw = now + 100ms;
  drawn = true;
  int filled = std::clamp(static_cast<int>(share * kWidth), 0, kWidth);
  llvm::errs() << llvm::formatv("{0}[{1}{2}] {3,4:P0} {4}", kEraseLine,
                                std::string(filled, '#'),
                                std::string(kWidth - filled, '.'), share,
                                activity)
                      .str();
}

} // namespace tosafuzz
