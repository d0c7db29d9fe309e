#include "compiler/mlir/Tracer.h"

#include "compiler/diagnostics/PatternName.h"
#include "compiler/mlir/Dialect.h"
#include "compiler/mlir/IR.h"
#include "compiler/mlir/Import.h"
#include "support/Random.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/xxhash.h"

namespace tosafuzz {

/// Past this much text in one job, further rewrites have no snapshots.
static constexpr size_t kSnapshotBudget = size_t(128) << 20;

Tracer::Tracer(mlir::MLIRContext &context) {
  context.registerActionHandler([this](llvm::function_ref<void()> perform,
                                       const mlir::tracing::Action &action) {
    if (state && action.getTag() == "apply-pattern")
      onPattern(perform, action);
    else if (state && action.getTag() == "apply-conversion")
      onConversion(perform);
    else
      perform();
  });
}

void Tracer::watch(JobState *job) {
  state = job;
  lastText.reset();
  snapshotBytes = 0;
}

/// For an operation that may have been erased, and so must be looked for.
static uint64_t fingerprintIn(mlir::Block &block, mlir::Operation *operation) {
  for (mlir::Operation &candidate : block)
    if (&candidate == operation)
      return fingerprintOf(operation);
  return 0;
}

static uint64_t elementCode(mlir::TypeRange types) {
  auto shaped =
      types.empty() ? nullptr : llvm::dyn_cast<mlir::ShapedType>(types.front());
  std::optional<Element> element =
      shaped ? importElement(shaped.getElementType()) : std::nullopt;
  return element ? 1 + static_cast<uint64_t>(*element) : 0;
}

std::shared_ptr<const std::string> Tracer::snapshot(uint64_t fingerprint) {
  if (snapshotBytes > kSnapshotBudget)
    return nullptr;
  if (!lastText || fingerprint != lastFingerprint)
    lastText = std::make_shared<std::string>(genericText(*state->module));
  lastFingerprint = fingerprint;
  return lastText;
}

Rewrite &Tracer::record(const Attempt &attempt, size_t position) {
  Compilation &result = state->result;
  if (attempt.op.starts_with("tosa."))
    result.features.push_back(
        mixBits(mixBits(llvm::xxh3_64bits(attempt.pattern), attempt.types),
                llvm::xxh3_64bits(attempt.op)));
  return *result.rewrites.insert(
      result.rewrites.begin() + position,
      {result.pass, attempt.pattern.str(), attempt.op.str()});
}

void Tracer::applyAndRecord(mlir::Operation *operation,
                            llvm::function_ref<void()> apply) {
  // The action does not say whether the pattern matched, so the IR has to.
  bool trace = state->job.trace;
  mlir::Block *block = operation->getBlock();
  uint64_t before =
      trace ? fingerprintOfAll(*state->module) : fingerprintOf(operation);
  std::shared_ptr<const std::string> textBefore =
      trace ? snapshot(before) : nullptr;
  size_t position = state->result.rewrites.size();
  current.types = elementCode(operation->getOperandTypes()) << 8 |
                  elementCode(operation->getResultTypes());

  apply();

  uint64_t after = trace ? fingerprintOfAll(*state->module)
                         : fingerprintIn(*block, operation);
  if (after == before) {
    if (converting)
      unseen[operation] = current;
    return;
  }
  if (auto *earlier = unseen.find(operation); earlier != unseen.end())
    earlier->second = {};
  Rewrite &rewrite = record(current, position);
  if (auto textAfter = textBefore ? snapshot(after) : nullptr) {
    rewrite.before = *textBefore;
    rewrite.after = *textAfter;
    snapshotBytes += textBefore->size() + textAfter->size();
  }
}

void Tracer::attempt(llvm::StringRef pattern, mlir::Operation *operation,
                     llvm::function_ref<void()> apply) {
  if (llvm::is_contained(state->job.disabledPatterns, pattern))
    return;
  Compilation &result = state->result;
  if (state->job.listPatterns &&
      result.pass + 1 == int(state->job.passes.size())) {
    if (isTosa(operation))
      result.rewrites.push_back(
          {result.pass, pattern.str(), nameOf(operation).str()});
    return;
  }
  if (std::optional<Op> op = parseOp(nameOf(operation));
      op && !llvm::is_contained(result.triedOps, *op))
    result.triedOps.push_back(*op);
  Attempt outer = std::exchange(current, {pattern, nameOf(operation)});
  state->breadcrumbs.enterPattern(current.pattern, current.op);
  // Only a terminator's pattern is likely to erase the block around it.
  if (!state->isFinishing() &&
      (state->job.trace ||
       ((isTosa(operation) || pattern.contains("Tosa")) &&
        operation->getBlock() &&
        !operation->hasTrait<mlir::OpTrait::IsTerminator>())))
    applyAndRecord(operation, apply);
  else
    apply();
  current = outer;
  state->breadcrumbs.enterPattern(current.pattern, current.op);
}

llvm::StringRef Tracer::patternOf(const mlir::tracing::Action &action,
                                  llvm::StringRef op) {
  llvm::SmallString<192> text;
  llvm::raw_svector_ostream stream(text);
  action.print(stream);
  llvm::StringRef type = text.str().split("pattern: ").second;
  auto [entry, isNew] =
      names.try_emplace(isCanonicalizeMethod(type) ? op : type);
  if (isNew)
    entry->second = shortPatternName(type, op);
  return entry->second;
}

void Tracer::onPattern(llvm::function_ref<void()> apply,
                       const mlir::tracing::Action &action) {
  auto *operation =
      llvm::cast<mlir::Operation *>(action.getContextIRUnits().front());
  attempt(patternOf(action, nameOf(operation)), operation, apply);
}

/// A conversion puts replacements off until its end, so a pattern that only
/// forwards an operand shows no change. It was the last one tried on an
/// operation that is then gone.
void Tracer::onConversion(llvm::function_ref<void()> convert) {
  llvm::SaveAndRestore inside(converting, true);
  convert();
  if (unseen.empty())
    return;
  state->module->walk([&](mlir::Operation *operation) {
    if (auto *kept = unseen.find(operation); kept != unseen.end())
      kept->second = {};
  });
  for (const auto &[operation, attempt] : unseen)
    if (!attempt.pattern.empty())
      record(attempt, state->result.rewrites.size());
  unseen.clear();
}

static bool isConstant(mlir::Operation *operation) {
  return operation && operation->hasTrait<mlir::OpTrait::ConstantLike>();
}

/// Like MLIR's drivers, it trusts the type of what a fold gives.
static void fold(mlir::Operation *operation) {
  llvm::SmallVector<mlir::OpFoldResult> folded;
  if (mlir::failed(operation->fold(folded)) || folded.empty())
    return;

  llvm::SmallSetVector<mlir::Operation *, 8> constants;
  llvm::SmallVector<mlir::Value> values;
  mlir::OpBuilder builder(operation);
  for (auto [result, type] : llvm::zip(folded, operation->getResultTypes())) {
    if (auto value = llvm::dyn_cast<mlir::Value>(result)) {
      values.push_back(value);
    } else if (mlir::Operation *constant =
                   operation->getDialect()->materializeConstant(
                       builder, llvm::cast<mlir::Attribute>(result), type,
                       operation->getLoc())) {
      constants.insert(constant);
      values.push_back(constant->getResult(0));
    }
  }
  if (values.size() == operation->getNumResults()) {
    for (mlir::Value operand : operation->getOperands())
      if (isConstant(operand.getDefiningOp()))
        constants.insert(operand.getDefiningOp());
    operation->replaceAllUsesWith(values);
    operation->erase();
  }
  for (mlir::Operation *constant : constants)
    if (constant->use_empty())
      constant->erase();
}

/// As the drivers do, which lets a fold see that two operands are the same.
static void mergeEqualConstants(mlir::Block *block) {
  llvm::SmallDenseMap<
      std::tuple<mlir::OperationName, mlir::Attribute, mlir::Type>, mlir::Value>
      first;
  for (mlir::Operation &operation : llvm::make_early_inc_range(*block)) {
    if (!isConstant(&operation))
      continue;
    mlir::Value value = operation.getResult(0);
    auto [known, isNew] = first.try_emplace(
        {operation.getName(), operation.getAttrDictionary(), value.getType()},
        value);
    if (!isNew) {
      value.replaceAllUsesWith(known->second);
      operation.erase();
    }
  }
}

void Tracer::foldAll() {
  // Folds in place could undo one another for ever.
  constexpr int kMaxRounds = 64;
  bool changed = true;
  for (int round = 0; changed && round < kMaxRounds; ++round) {
    state->module->walk(mergeEqualConstants);
    // Inner operations come first, so none is listed after what holds it.
    llvm::SmallVector<mlir::Operation *> operations;
    state->module->walk([&](mlir::Operation *operation) {
      if (operation->getNumResults() != 0 && !isConstant(operation))
        operations.push_back(operation);
    });
    uint64_t before = fingerprintOfAll(*state->module);
    for (mlir::Operation *operation : operations)
      attempt("fold", operation, [&] { fold(operation); });
    changed = fingerprintOfAll(*state->module) != before;
  }
}

} // namespace tosafuzz
