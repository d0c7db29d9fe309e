#include "compiler/opt/Versions.h"

#include "compiler/opt/Booleans.h"
#include "compiler/opt/GenericText.h"
#include "passes/Catalog.h"

#include "llvm/ADT/StringExtras.h"

#include <optional>

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kEnumerationProbe = R"(
"func.func"() <{function_type = (tensor<2xf32>) -> (), sym_name = "main"}> ({
^bb0(%x: tensor<2xf32>):
  %0 = "tosa.maximum"(%x, %x) <{nan_mode = #tosa.nan_mode<IGNORE>}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  "func.return"() : () -> ()
}) : () -> ())";

constexpr llvm::StringLiteral kVariableProbe = R"(
"tosa.variable"() <{sym_name = "v", type = f32, var_shape = dense<2> : tensor<1xindex>}> : () -> ())";

constexpr llvm::StringLiteral kBooleanProbe = R"(
%0 = "tosa.const"() <{values = dense<"0x5501"> : tensor<9xi1>}> : () -> tensor<9xi1>)";

constexpr llvm::StringLiteral kDraftProbe = R"(
"func.func"() <{function_type = (tensor<1x1x1xf32>, tensor<1xf32>) -> (), sym_name = "main"}> ({
^bb0(%x: tensor<1x1x1xf32>, %z: tensor<1xf32>):
  %0 = "tosa.matmul_t"(%x, %x, %z, %z) : (tensor<1x1x1xf32>, tensor<1x1x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1xf32>
  "func.return"() : () -> ()
}) : () -> ())";

constexpr Difference kDifferences[] = {
    // MLIR 21.
    {"tosa.*", "nan_mode = #tosa.nan_mode<*>", R"(nan_mode = "*")",
     kEnumerationProbe},
    {"tosa.*", "rounding_mode = #tosa.rounding_mode<*>",
     R"(rounding_mode = "*")", kEnumerationProbe},
    {"tosa.resize", "mode = #tosa.resize_mode<*>", R"(mode = "*")",
     kEnumerationProbe},
    {"tosa.variable", "sym_name = *", "name = *", kVariableProbe},
    // LLVM's main branch, since llvm/llvm-project#215838.
    {"tosa.cast", "", "input_unsigned = false", ""},
    {"llvm.mlir.global", "", "tls_mode = 0 : i64", ""},
    {"memref.load", "", "invariant = false", ""},
    {"vector.multi_reduction", "", "fastmath = #arith.fastmath<none>", ""},
    {"llvm.fpext", "", "fastmathFlags = #llvm.fastmath<none>", ""},
    {"llvm.fptrunc", "", "fastmathFlags = #llvm.fastmath<none>", ""},
    // Since llvm/llvm-project#180397.
    {"", "", "", kBooleanProbe, unpackBooleans, packBooleans},
};

/// What the `*` of `pattern` stands for, if `text` matches it.
std::optional<llvm::StringRef> match(llvm::StringRef pattern,
                                     llvm::StringRef text) {
  auto [prefix, suffix] = pattern.split('*');
  if (text.consume_front(prefix) && text.consume_back(suffix) &&
      (text.empty() || pattern.contains('*')))
    return text;
  return std::nullopt;
}

std::string respell(llvm::StringRef text,
                    llvm::ArrayRef<Difference> differences,
                    llvm::StringLiteral Difference::*from,
                    llvm::StringLiteral Difference::*to) {
  if (llvm::none_of(differences, [&](const Difference &difference) {
        return !difference.op.empty() &&
               text.contains(difference.op.split('*').first) &&
               text.contains((difference.*from).split('*').first);
      }))
    return text.str();
  return respellEntries(text, [&](llvm::StringRef op, Entry entry) {
    std::string spelling = toString(entry);
    for (const Difference &difference : differences)
      if (auto middle = match(difference.*from, spelling);
          middle && match(difference.op, op)) {
        auto [prefix, suffix] = (difference.*to).split('*');
        return (prefix + *middle + suffix).str();
      }
    return spelling;
  });
}

} // namespace

llvm::StringRef draftProbe() { return kDraftProbe; }

llvm::ArrayRef<Difference> allDifferences() { return kDifferences; }

std::string toOurSpelling(llvm::StringRef text) {
  std::string ours =
      respell(text, kDifferences, &Difference::theirs, &Difference::ours);
  for (const Difference &difference : kDifferences)
    if (difference.toOurs)
      ours = difference.toOurs(ours);
  return ours;
}

std::string toTheirSpelling(llvm::StringRef text,
                            llvm::ArrayRef<Difference> differences) {
  std::string theirs =
      respell(text, differences, &Difference::ours, &Difference::theirs);
  for (const Difference &difference : differences)
    if (difference.toTheirs)
      theirs = difference.toTheirs(theirs);
  return theirs;
}

Passes withTargetAsOptions(llvm::ArrayRef<Pass> passes) {
  Passes result = passes.vec();
  std::vector<std::string> target;
  for (Pass &pass : result) {
    if (pass.name() == stock::kValidate) {
      std::vector<std::string> options = pass.options();
      options.insert(options.begin(), target.rbegin(), target.rend());
      pass = pass.withOptions(options);
    } else if (pass.name() == stock::kAttachTarget) {
      target.clear();
      for (llvm::StringRef option : pass.options()) {
        auto [name, value] = option.split('=');
        // There it is `profile` and `extension`.
        name.consume_back("s");
        if (name != "specification_version" && !value.empty())
          target.push_back((name + "=" + value).str());
      }
      pass = Pass();
    }
  }
  return result;
}

} // namespace tosafuzz
