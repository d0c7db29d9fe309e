// The importer behind Import.h, open to the reader of users' files, which goes
// on where it stops.

#pragma once

#include "tosa/ir/Program.h"

#include "mlir/IR/Operation.h"

namespace tosafuzz {

/// Limits of what is imported, far above real use.
inline constexpr int64_t kMaxConstantElements = int64_t(1) << 27;
inline constexpr size_t kMaxOperations = 250'000;
inline constexpr size_t kMaxNesting = 64;

/// An error for IR that is wrong, as opposed to IR that we cannot handle.
class MalformedError
    : public llvm::ErrorInfo<MalformedError, llvm::StringError> {
public:
  explicit MalformedError(const llvm::Twine &message)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()) {}
  static inline char ID = 0; // NOLINT(readability-identifier-naming)
};

/// An error for IR that is past one of the limits above.
class LimitError : public llvm::ErrorInfo<LimitError, llvm::StringError> {
public:
  explicit LimitError(const llvm::Twine &message)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()) {}
  static inline char ID = 0; // NOLINT(readability-identifier-naming)
};

/// Whether it is a `dense_resource` without data.
bool isElided(mlir::Attribute attribute);
llvm::Error checkConstantSize(const Type &type);

/// Files give quantized values as signless or unsigned integers alike.
Tensor asStoredIn(const Type &type, const Tensor &tensor);

struct Importer {
  Program program;
  llvm::DenseMap<mlir::Value, ValueId> ids;
  /// If set, gives the values of an operation's elided constant.
  std::function<Tensor(mlir::Operation *, const Type &)> replaceElided;
  /// The operation that the last error is about.
  mlir::Operation *culprit = nullptr;
  /// The functions and regions being imported, outermost first.
  llvm::SmallVector<mlir::Region *> open;

  llvm::Expected<ValueId> define(mlir::Value value);
  llvm::Expected<ValueId> use(mlir::Value value);

  /// Appends the node of an operation, regions and called functions included.
  llvm::Error addOperation(mlir::Operation *operation, Graph &graph);
  llvm::Expected<Graph> importRegion(mlir::Region &region);
  llvm::Error addVariable(mlir::Operation *operation);

  /// Pushes a region onto `open`, and gives its one block.
  llvm::Expected<mlir::Block *> enter(mlir::Region &region);
  /// The body of the function that an operation calls.
  llvm::Expected<mlir::Region *> bodyCalledBy(mlir::Operation *call);

private:
  llvm::Expected<Tensor> constantOf(mlir::Operation *operation,
                                    mlir::Attribute attribute);
  llvm::Expected<AttrValue> valueOf(mlir::Operation *operation, Attr key,
                                    mlir::Attribute attribute);
  llvm::Error addAttributes(mlir::Operation *operation, Node &node);
  llvm::Error addRegions(mlir::Operation *operation, Node &node);
  llvm::Error fillGraph(mlir::Block &block, Graph &graph);

  size_t visited = 0;
};

} // namespace tosafuzz
