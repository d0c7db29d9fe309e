#include "passes/Options.h"

#include "llvm/ADT/StringExtras.h"

#include <numeric>

namespace tosafuzz {

static void drawEntry(llvm::StringRef entry, unsigned loops, Random &random,
                      std::vector<std::string> &drawn) {
  if (entry == "order") {
    std::vector<unsigned> order(loops);
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(order);
    for (unsigned loop : order)
      drawn.push_back(std::to_string(loop));
    return;
  }
  unsigned count = entry.consume_back("*") ? loops : 1;
  llvm::SmallVector<llvm::StringRef> choices;
  entry.split(choices, '|');
  for (; count > 0; --count) {
    llvm::StringRef choice = random.pick(choices);
    auto [first, last] = choice.split("..");
    int64_t low = 0, high = 0;
    bool isRange = llvm::to_integer(first, low) && llvm::to_integer(last, high);
    drawn.push_back(isRange ? std::to_string(random.between(low, high))
                            : choice.str());
  }
}

Pass drawOptions(const PassInfo &pass, double chance, unsigned loops,
                 Random &random) {
  Pass spelled = pass.spell([&] { return random.chance(chance); });
  std::vector<std::string> options = spelled.options();
  for (std::string &option : options) {
    auto [key, value] = llvm::StringRef(option).split('=');
    std::vector<std::string> drawn;
    for (llvm::StringRef entry : llvm::split(value, ','))
      drawEntry(entry, loops, random, drawn);
    option = key.str() + "=" + llvm::join(drawn, ",");
  }
  return spelled.withOptions(options);
}

} // namespace tosafuzz
