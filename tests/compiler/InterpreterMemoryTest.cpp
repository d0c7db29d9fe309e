// The interpreter runs buffers, loops and vectors, and reports each misuse of
// memory. Every faulty body stands beside a sound one that differs in one
// place.

#include "tests/compiler/Programs.h"

#include "llvm/Support/FormatVariadic.h"

namespace tosafuzz::testing {
namespace {

/// Runs a body that leaves its result in `%out`, which starts as 0, 0, 0.
/// `%in` is the constant 10, 20, 30.
std::string outcomeOf(llvm::StringRef body) {
  std::string text = llvm::formatv(R"(
    !b = memref<3xi32>
    memref.global "private" constant @ramp : !b = dense<[10, 20, 30]>
    func.func @main() -> !b {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %zero = arith.constant 0 : i32
      %in = memref.get_global @ramp : !b
      %out = memref.alloc() : !b
      linalg.fill ins(%zero : i32) outs(%out : !b)
      {0}
      return %out : !b
    })",
                                   body);
  Compilation result =
      linked().run({.text = text, .finish = Finish::Interpret});
  if (result.status == Status::Done)
    return toString(result.results->front());
  return (result.status == Status::Undefined ? "undefined: " : "not run: ") +
         result.message;
}

/// `body` has one `$`, for which the two texts stand in turn.
void expectFault(llvm::StringRef body, llvm::StringRef sound,
                 llvm::StringRef result, llvm::StringRef faulty,
                 llvm::StringRef fault) {
  auto [before, after] = body.split('$');
  std::string outcome = outcomeOf((before + sound + after).str());
  EXPECT_TRUE(mentions(outcome, result)) << outcome;
  outcome = outcomeOf((before + faulty + after).str());
  EXPECT_TRUE(mentions(outcome, "undefined: ") && mentions(outcome, fault))
      << outcome;
}

TEST(InterpreterMemory, ReportsAReadOfWhatWasNeverWritten) {
  expectFault("%t = memref.alloc() : !b\n $ \n memref.copy %t, %out : !b to !b",
              "memref.copy %in, %t : !b to !b", "[10, 20, 30]", "",
              "uninitialised");
}

TEST(InterpreterMemory, ReportsAUseAfterFreeAndADoubleFree) {
  std::string filled = "%t = memref.alloc() : !b\n"
                       "memref.copy %in, %t : !b to !b\n";
  std::string copy = "memref.copy %t, %out : !b to !b\n";
  std::string free = "memref.dealloc %t : !b\n";
  expectFault(filled + "$", copy + free, "[10, 20, 30]", free + copy,
              "memory is used after it is freed");
  expectFault(filled + free + "$", "", "[0, 0, 0]", free,
              "memory is freed twice");
}

TEST(InterpreterMemory, ReportsAWriteToAConstant) {
  expectFault("memref.copy $ : !b to !b", "%in, %out", "[10, 20, 30]",
              "%out, %in", "a constant is written");
}

TEST(InterpreterMemory, ReportsAnAccessOutOfBounds) {
  expectFault(R"(affine.for %i = 0 to $ {
      %x = affine.load %in[%i + 1] : !b
      affine.store %x, %out[%i] : !b
    })",
              "2", "[20, 30, 0]", "3", "out of bounds");
}

TEST(InterpreterMemory, AViewHasItsOwnBounds) {
  expectFault(R"(
      %v = memref.subview %in[0] [1] [2] : !b to memref<1xi32, strided<[2]>>
      %x = memref.load %v[$] : memref<1xi32, strided<[2]>>
      memref.store %x, %out[%c1] : !b)",
              "%c0", "[0, 10, 0]", "%c1", "out of bounds");
}

TEST(InterpreterMemory, ReportsIterationsThatConflict) {
  expectFault(R"(scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
      %x = memref.load %in[%i] : !b
      memref.store %x, %out[$] : !b
    })",
              "%i", "[10, 20, 30]", "%c0", "two iterations conflict");
  expectFault(R"(affine.parallel (%i) = (0) to (2) {
      %x = affine.load $[%i] : !b
      affine.store %x, %out[%i + 1] : !b
    })",
              "%in", "[0, 10, 20]", "%out", "two iterations conflict");
}

TEST(InterpreterMemory, PadsATransferUnlessItClaimsToBeInBounds) {
  expectFault(R"(
      %v = vector.transfer_read %in[%c1], %zero {in_bounds = [$]} : !b, vector<3xi32>
      vector.transfer_write %v, %out[%c0] : vector<3xi32>, !b)",
              "false", "[20, 30, 0]", "true", "out of bounds");
}

TEST(InterpreterMemory, ALaneThatIsMaskedOffIsNotRead) {
  expectFault(R"(
      %m = vector.constant_mask [$] : vector<3xi1>
      %p = arith.constant dense<7> : vector<3xi32>
      %v = vector.maskedload %in[%c1], %m, %p : !b, vector<3xi1>, vector<3xi32> into vector<3xi32>
      vector.store %v, %out[%c0] : !b, vector<3xi32>)",
              "2", "[20, 30, 7]", "3", "outside its allocation");
}

TEST(InterpreterMemory, FollowsBranches) {
  std::string outcome = outcomeOf(R"(
      cf.br ^head(%c1 : index)
    ^head(%i: index):
      %more = arith.cmpi ult, %i, %c3 : index
      cf.cond_br %more, ^body, ^end
    ^body:
      %x = memref.load %in[%i] : !b
      memref.store %x, %out[%i] : !b
      %next = arith.addi %i, %c1 : index
      cf.br ^head(%next : index)
    ^end:)");
  EXPECT_TRUE(mentions(outcome, "[0, 20, 30]")) << outcome;
}

} // namespace
} // namespace tosafuzz::testing
