// Edits of attributes, values and the pipeline.

#include "passes/Catalog.h"
#include "passes/Pipeline.h"
#include "passes/Schedules.h"
#include "tosa/spec/Legality.h"
#include "triage/reduce/Edits.h"

#include "llvm/ADT/STLExtras.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include <cmath>
#include <numeric>

namespace tosafuzz {
namespace {

/// Past this many elements, values are changed in runs and not one by one.
constexpr int64_t kMaxRuns = 8;

/// Lists that are nearer to `neutral`, the nearest first.
std::vector<Shape> simplerLists(llvm::ArrayRef<int64_t> list, int64_t neutral) {
  std::vector<Shape> lists{Shape(list.size(), neutral)};
  for (auto [index, entry] : llvm::enumerate(list))
    for (int64_t nearer : {neutral, std::midpoint(neutral, entry)})
      if (nearer != entry)
        lists.emplace_back(list)[index] = nearer;
  return lists;
}

std::vector<AttrValue> simplerValues(const Attribute &entry) {
  const AttrInfo &info = infoOf(entry.key);
  if (info.kind == AttrKind::Flag)
    return {false};
  if (info.kind == AttrKind::Int)
    return {int64_t(0)};
  if (!info.keywords.empty())
    return {info.keywords.front().str()};
  const auto *list = std::get_if<Shape>(&entry.value);
  if (!list || entry.key == Attr::Perms)
    return {};
  std::vector<Shape> lists = simplerLists(
      *list, entry.key == Attr::Pad || entry.key == Attr::OutPad ? 0 : 1);
  return {lists.begin(), lists.end()};
}

/// The length of the multiplier and of the shift goes with `per_channel`.
void followRescaleFlags(Case &testCase, const Node &node) {
  for (size_t index = 1; index < 3 && index < node.operands.size(); ++index) {
    const Tensor *leaf = leafOf(testCase, node.operands[index]);
    if (leaf && !node.attrs.flag(Attr::PerChannel) && leaf->size() > 1)
      setLeaf(testCase, node.operands[index],
              Tensor::ofWords(leaf->element(), {1}, {leaf->intAt(0)}));
  }
}

int64_t wordFor(Element element, int value) {
  return isFloat(element) ? std::bit_cast<int64_t>(double(value)) : value;
}

Edit fillEdit(ValueId id, int64_t start, int64_t end, int value) {
  return [=](Case &c) {
    Tensor tensor = *leafOf(c, id);
    std::vector<int64_t> words = tensor.expandedWords();
    bool changed = false;
    for (int64_t i = start; i < std::min(end, tensor.size()); ++i)
      // Zero is plainer than one, so a zero stays.
      if (words[i] != 0 && words[i] != wordFor(tensor.element(), value)) {
        words[i] = wordFor(tensor.element(), value);
        changed = true;
      }
    setLeaf(
        c, id,
        Tensor::ofWords(tensor.element(), tensor.shape(), std::move(words)));
    return changed;
  };
}

/// The pass's options with one fewer, or with one number smaller. Only in a
/// schedule are the numbers below 2 sure to mean something.
std::vector<std::vector<std::string>> simplerOptions(const Pass &pass) {
  std::vector<std::string> options = pass.options();
  std::vector<std::vector<std::string>> simpler;
  for (const std::string &chosen : chosenOptionsOf(pass))
    llvm::erase(simpler.emplace_back(options), chosen);
  if (!findOptimizerPass(pass.name()))
    return simpler;
  for (auto [index, option] : llvm::enumerate(options)) {
    auto [key, value] = llvm::StringRef(option).split('=');
    if (!key.contains("size") && !key.contains("factor"))
      continue;
    llvm::SmallVector<llvm::StringRef> entries;
    value.split(entries, ',');
    auto add = [&](llvm::ArrayRef<llvm::StringRef> changed) {
      simpler.emplace_back(options)[index] =
          key.str() + "=" + llvm::join(changed, ",");
    };
    bool isTiling = isSchedule(pass) && key == "sizes";
    if (isTiling && entries.size() > 1)
      add(llvm::ArrayRef(entries).drop_back());
    for (llvm::StringRef &entry : entries)
      for (llvm::StringRef smaller : {"0", "1", "2"})
        if (int number = 0; llvm::to_integer(entry, number) &&
                            number > smaller[0] - '0' &&
                            (isTiling || smaller == "2")) {
          llvm::SaveAndRestore changed(entry, smaller);
          add(entries);
        }
  }
  return simpler;
}

} // namespace

Edits attributeEdits(const Case &testCase) {
  Edits edits;
  forEachNode(testCase, [&](size_t position, const Node &node) {
    for (const Attribute &entry : node.attrs.entries)
      for (const AttrValue &value : simplerValues(entry))
        // `scale32` is the usual setting, and cannot change on its own.
        if (value != entry.value && entry.key != Attr::Scale32)
          edits.emplace_back([=, key = entry.key](Case &c) {
            Node &edited = nodeAt(c, position);
            edited.attrs.set(key, value);
            if (edited.op == Op::Rescale)
              followRescaleFlags(c, edited);
            return followShapes(c);
          });
    const Tensor *shape = node.attrs.tensor(Attr::Values);
    if (node.op != Op::ConstShape || !shape || shape->size() > 2 * kMaxRuns)
      return;
    for (int64_t neutral : {0, 1})
      for (const Shape &list : simplerLists(shape->expandedWords(), neutral))
        if (llvm::equal(
                list, shape->expandedWords(),
                [](int64_t now, int64_t was) { return was != 0 || now == 0; }))
          edits.emplace_back([=, sizes = shape->shape()](Case &c) {
            nodeAt(c, position)
                .attrs.set(Attr::Values,
                           Tensor::ofWords(Element::Index, sizes,
                                           {list.begin(), list.end()}));
            return followShapes(c);
          });
  });
  return edits;
}

Edits infinityEdits(const Case &testCase) {
  Edits edits;
  for (ValueId id : leavesOf(testCase)) {
    const Tensor &leaf = *leafOf(testCase, id);
    if (!isFloat(leaf.element()))
      continue;
    auto add = [&](llvm::function_ref<double(double)> plainer) {
      std::vector<int64_t> words = leaf.words();
      for (int64_t &word : words)
        word = std::bit_cast<int64_t>(
            roundTo(leaf.element(), plainer(std::bit_cast<double>(word))));
      Tensor changed =
          Tensor::ofWords(leaf.element(), leaf.shape(), std::move(words));
      if (changed != leaf)
        edits.emplace_back([=](Case &each) {
          setLeaf(each, id, changed);
          return true;
        });
    };
    for (double infinity : {HUGE_VAL, -HUGE_VAL})
      add([&](double value) { return std::isnan(value) ? infinity : value; });
    // Beside a NaN, an extreme value may fail for a reason of its own.
    bool hasNaN = llvm::any_of(leaf.words(), [](int64_t word) {
      return std::isnan(std::bit_cast<double>(word));
    });
    double largest = llvm::APFloat::getLargest(semanticsOf(leaf.element()))
                         .convertToDouble();
    add([&](double value) {
      return std::isinf(value) ? std::copysign(hasNaN ? 1 : largest, value)
                               : value;
    });
  }
  return edits;
}

Case withOrdinaryValues(Case testCase) {
  // Every float type holds these exactly.
  constexpr int kCycle[] = {2, 3, 4, 5, 6, 7};
  size_t count = 0;
  for (ValueId id : leavesOf(testCase)) {
    Tensor leaf = *leafOf(testCase, id);
    auto isFinite = [](int64_t word) {
      return std::isfinite(std::bit_cast<double>(word));
    };
    if (!isFloat(leaf.element()) ||
        (!llvm::is_contained(testCase.program.body.arguments, id) &&
         llvm::all_of(leaf.words(), isFinite)))
      continue;
    std::vector<int64_t> words(leaf.size());
    for (int64_t &word : words)
      word = wordFor(leaf.element(), kCycle[count++ % std::size(kCycle)]);
    setLeaf(testCase, id,
            Tensor::ofWords(leaf.element(), leaf.shape(), std::move(words)));
  }
  return testCase;
}

Edits valueEdits(const Case &testCase) {
  Edits edits;
  for (auto [index, variable] : llvm::enumerate(testCase.program.variables))
    for (int value : {0, 1}) {
      if (!variable.initial)
        break;
      Element element = variable.initial->element();
      Tensor plain = Tensor::ofWords(element, variable.initial->shape(),
                                     {wordFor(element, value)});
      if (plain == *variable.initial)
        break;
      edits.emplace_back([=, index = index](Case &each) {
        each.program.variables[index].initial = plain;
        return true;
      });
    }
  if (testCase.oracle == Oracle::Verifier)
    return edits;
  for (ValueId id : leavesOf(testCase)) {
    int64_t size = leafOf(testCase, id)->size();
    for (int value : {0, 1})
      edits.push_back(fillEdit(id, 0, size, value));
    // One special value is plainer than two.
    for (int64_t index : {int64_t(0), size - 1})
      edits.emplace_back([=](Case &c) {
        Tensor tensor = *leafOf(c, id);
        setLeaf(c, id,
                Tensor::ofWords(tensor.element(), tensor.shape(),
                                {tensor.intAt(index)}));
        return !tensor.isSplat();
      });
    int64_t run = (size + kMaxRuns - 1) / kMaxRuns;
    for (int64_t start = 0; start < size && size > 1; start += run)
      edits.push_back(fillEdit(id, start, start + run, 0));
  }
  return edits;
}

Edits pipelineEdits(const Case &testCase) {
  Edits edits;
  for (auto [index, pass] : llvm::enumerate(testCase.passes)) {
    if (testCase.passes.size() > 1)
      edits.emplace_back([index = index](Case &c) {
        c.passes.erase(c.passes.begin() + index);
        return true;
      });
    for (const std::vector<std::string> &options : simplerOptions(pass))
      edits.emplace_back([=, index = index](Case &c) {
        c.passes[index] = c.passes[index].withOptions(options);
        return true;
      });
  }
  edits.emplace_back([](Case &c) { return std::exchange(c.optLevel, 0) != 0; });
  for (const std::string &option : testCase.options)
    edits.emplace_back(
        [=](Case &c) { return std::erase(c.options, option) != 0; });
  edits.emplace_back([](Case &c) { return std::exchange(c.reparse, false); });
  edits.emplace_back([](Case &c) {
    // A program of a later version would be beyond the default one.
    auto isBeyond = [&](const Target &target) {
      return checkProgram(c.program, target).conformance ==
             Conformance::BeyondSpec;
    };
    auto firstFault = [&](const Target &target) {
      Legality legality = checkProgram(c.program, target);
      return legality.isLegal() ? nullptr : legality.violations.front().rule;
    };
    return (isBeyond(c.target) || !isBeyond(Target())) &&
           (c.target.version == kSpec1_0 ||
            firstFault(c.target) == firstFault(Target())) &&
           std::exchange(c.target, {}) != Target();
  });
  return edits;
}

} // namespace tosafuzz
